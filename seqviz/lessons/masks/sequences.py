"""Which sequences get a figure of their own, and the rows in which the others wait."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from seqviz.draw.fitting import NAME, Spacing
from seqviz.draw.grid import Grid
from seqviz.draw.layout import PANEL_GAP, Panel
from seqviz.draw.marks import Box, Mark
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import picture
from seqviz.draw.svg import Node, group
from seqviz.draw.timeline import State, Timeline, View
from seqviz.draw.touch import changes_setting
from seqviz.draw.window import overview
from seqviz.figures.tokens import Tokens
from seqviz.messages import Message, msg

OTHERS = "others"
# A batch within these limits has all its sequences open, side by side.
FEW_ROWS, FEW_STEPS, FEW_LETTERS = 3, 5, 6


@dataclass(frozen=True)
class Sequences:
    tokens: Tokens
    opened: list[int]

    @classmethod
    def of(cls, tokens: Tokens, wanted: int | None) -> "Sequences":
        window = tokens.window
        is_short = all(len(tokens.text(b, t)) <= FEW_LETTERS for b, t in tokens.places())
        if len(window.rows) <= FEW_ROWS and len(window.steps) <= FEW_STEPS and is_short:
            return cls(tokens, list(window.rows))
        if wanted is not None and wanted in window.rows:
            return cls(tokens, [wanted])
        # One with both tokens and padding to look at.
        return cls(
            tokens, [min(window.rows, key=lambda b: abs(2 * window.length(b) - len(window.steps)))]
        )

    @property
    def waiting(self) -> list[int]:
        return [b for b in self.tokens.window.rows if b not in self.opened]

    def width(self, screen: Screen) -> float:
        """For each open sequence."""
        count = 1 if screen.is_narrow else len(self.opened)
        return (screen.width - PANEL_GAP[0] * (count - 1)) // count

    def height(self, screen: Screen) -> float:
        """Likewise, above the rows of the others."""
        return screen.height - 14 - (22 * len(self.waiting) + 26 if self.waiting else 0)

    def details(self) -> dict[str, Message]:
        return {f"open {b}": msg("Click to open b = {b}.", b=b) for b in self.waiting}

    def draw(
        self,
        timeline: Timeline[State],
        figure: Callable[[int, View[State]], Panel],
        is_wrong: Callable[[int, State], bool | None],
    ) -> None:
        timeline.scene.add(overview(self.tokens.window))
        for b in self.opened:
            timeline.draw(partial(figure, b))
        if self.waiting:
            timeline.draw(partial(self._others, is_wrong))

    def _others(self, is_wrong: Callable[[int, State], bool | None], view: View[State]) -> Panel:
        tokens, spacing = self.tokens, Spacing((2, 3), widest_step=50, height=0)
        grid = Grid(view, self.waiting, tokens.window.steps, after=["verdict"], spacing=spacing)
        grid.editable(tokens.window.lengths)
        for b in self.waiting:
            grid.put(b, NAME, Mark(partial(_name_button, b), room=40))
            for t in tokens.window.steps:
                grid.cell(b, t, tokens.typed(tokens.cell(b, t), b, t))
            grid.verdict(b, "verdict", partial(is_wrong, b))
        return picture(OTHERS, grid.block())


def opens(node: Node, b: int) -> Node:
    node.attributes["data-key"] = f"open {b}"
    return changes_setting(node, open_row=b)


def _name_button(b: int, box: Box) -> Node:
    return opens(group([box.rect("box plain", 8), box.label(f"b={b}", "name middle")]), b)
