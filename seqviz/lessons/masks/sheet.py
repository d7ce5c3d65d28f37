"""What the pictures of masks share: a column of parts under each drawn sequence's tokens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import ClassVar, Generic, TypeVar

from torch import Tensor

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import GAP, SMALL_FONT, Cell, Size, colour, draw_cell, number, picture
from seqviz.draw.svg import Node, Span, during, group, label, shortened, text_width
from seqviz.draw.touch import new_row_place, touchable_rows, touchable_token
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, key, quoted, rows_named
from seqviz.lessons.masks.run import Comparison
from seqviz.messages import Message, joined, msg

Moment = TypeVar("Moment")
Look = TypeVar("Look", bound=Hashable)

TITLE = msg("Masks: for layers that cannot take packed data")
PANEL = "sheet"
TOKEN, TOP, BETWEEN = 28, 20, 16
NARROWEST = 42  # of a column
HEADING = 140  # room for a sequence's name and its verdict
DESK_WIDTH, WIDEST, PHONE_WIDTH = 980, 1270, 348
UNMASKED, MASKED, ALONE = msg("Unmasked"), msg("Masked"), msg("Alone")
WHICH = msg("Which sequences go wrong without a mask?")


def box(x: float, y: float, width: float, height: float) -> str:
    """A rectangle as a path, which the player can move and stretch."""
    return f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"


def keyed(node: Node, name: str) -> Node:
    node.attributes["data-key"] = name
    return node


@dataclass(frozen=True)
class Sheet(ABC, Generic[Moment]):
    """One drawing for all steps, with a `Moment` for each."""

    result: Comparison
    window: Window
    moments: Sequence[Moment]
    is_narrow: bool = False

    margins: ClassVar[tuple[int, int]]  # left and right of a sequence's tokens

    @property
    @abstractmethod
    def height(self) -> float:
        """Of one sequence's parts."""

    @abstractmethod
    def parts(self, b: int) -> list[Node]: ...

    @abstractmethod
    def is_alone(self, moment: Moment) -> bool: ...

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.result.padding.batch, self.window)

    @property
    def columns(self) -> int:
        return len(self.window.steps)

    @property
    def room(self) -> float:
        return DESK_WIDTH / min(len(self.window.rows), 4) - BETWEEN

    @cached_property
    def pitch(self) -> int:
        room = (PHONE_WIDTH if self.is_narrow else self.room) - sum(self.margins)
        texts = [self.tokens.text(b, t) for b, t in self.tokens.places() if not self.is_narrow]
        needed = max((text_width(text, SMALL_FONT) + 8 for text in texts), default=0)
        wanted = ceil(max(NARROWEST, min(needed, 124), min(room // self.columns, 84)))
        return min(wanted, self.widest_pitch)

    @property
    def widest_pitch(self) -> int:
        """Long words are shortened if that saves a line of sequences, which a projector lacks."""
        count = len(self.window.rows)
        rooms = (WIDEST // ceil(count / lines) - BETWEEN for lines in range(1, count + 1))
        pitches = ((room - sum(self.margins)) // self.columns for room in rooms)
        return next((pitch for pitch in pitches if pitch >= NARROWEST), NARROWEST)

    @property
    def width(self) -> float:
        return self.margins[0] + max(HEADING, self.columns * self.pitch + self.margins[1])

    @property
    def across(self) -> int:
        count = len(self.window.rows)
        most = 1 if self.is_narrow else max(1, int(WIDEST // (self.width + BETWEEN)))
        return ceil(count / ceil(count / most))

    def left(self, t: float) -> float:
        return self.margins[0] + (t - self.window.steps.start) * self.pitch

    def middle(self, t: float) -> float:
        return self.left(t) + (self.pitch - GAP) / 2

    def cell(self, cell: Cell, t: float, y: float, height: float = TOKEN) -> Node:
        if cell.sequence is None or "pad" in cell.style:  # or it would take its sequence's colour
            cell = replace(cell, style=f"{cell.style} neutral")
        return draw_cell(cell, self.left(t), y, Size(self.pitch, height + GAP))

    def figure(self, x: float, y: float, text: str, style: str = "") -> Node:
        """A number that must not run into the next column."""
        if text_width(text, 13) <= self.pitch - 2:
            return label(x, y, text, f"medium {style}")
        return label(x, y, shortened(text, SMALL_FONT, self.pitch - 2), f"small {style}")

    def when(self, name: str, test: Callable[[Moment], object]) -> tuple[Span, ...]:
        return during(name, map(test, self.moments))

    def showing(self, look: Callable[[Moment], Look | None], draw: Callable[[Look], Node]) -> Node:
        """Draws each look once, and shows it at the steps that have it."""
        looks = [look(moment) for moment in self.moments]
        nodes = []
        for each in dict.fromkeys(looks):
            if each is not None:
                nodes.append(draw(each))
                nodes[-1].spans += during("gone", [other != each for other in looks])
        return group(nodes)

    def verdict(self, y: float, is_wrong: Callable[[Moment], bool | None]) -> Node:
        def draw(is_wrong: bool) -> Node:
            text = msg("✗ not as alone") if is_wrong else msg("✓ same as alone")
            x = self.margins[0] + max(HEADING, self.columns * self.pitch - GAP)
            return label(x, y, text, "reading end" + " bad" * is_wrong)

        return self.showing(is_wrong, draw)

    def pad_cell(self, b: int, t: int) -> Node:
        return self.cell(self.tokens.cell(b, t, self.when("gone", self.is_alone)), t, TOP)

    def beside(self, width: float, height: float) -> tuple[list[Node], float, float]:
        """What is drawn outside the sequences, and the size of the whole."""
        return [], width, height

    def panel(self) -> Panel:
        window, nodes = self.window, []
        for place, b in enumerate(window.rows):
            row = [
                touchable_token(group([self.cell(self.tokens.cell(b, t), t, TOP)]), b, t)
                if self.tokens.is_real(b, t)
                else self.pad_cell(b, t)
                for t in window.steps
            ]
            line, column = divmod(place, self.across)
            x, y = column * (self.width + BETWEEN), line * self.height
            name = label(self.margins[0], TOP - 6, f"b={b}", "reading")
            at = {"transform": f"translate({x:g} {y:g})", "color": colour(b)}
            nodes.append(Node("g", dict(at), [*self.parts(b), name, *row]))
        width = self.across * (self.width + BETWEEN) - BETWEEN
        height = ceil(len(window.rows) / self.across) * self.height
        nodes.append(new_row_place(9, height))
        more, width, height = self.beside(width, height + 10)
        rows = touchable_rows(group([*nodes, *more]), window.lengths, (self.pitch, 0))
        return picture(PANEL, rows, width, height)

    def scene(self, steps: Iterable[Step], code: Mapping[str, str], *notes: Message) -> Scene:
        scene = Scene(TITLE, code, steps=list(steps), is_story=True)
        scene.opens_on = [step.name for step in scene.steps].index("unmasked")
        scene.add(overview(self.window))
        scene.add(self.panel())
        scene.for_phone.append(replace(self, is_narrow=True).panel)
        if self.window.is_needed:
            notes = (
                msg("The numbers come from the whole batch, of which a part is drawn."),
                *notes,
            )
        if empty := [b for b, length in enumerate(self.window.lengths) if not length]:
            notes += (msg("Empty, so with no result alone: b = {rows}.", rows=rows_named(empty)),)
        scene.notes = notes
        scene.details = token_details(self.result, self.window)
        return scene


def with_legend(scene: Scene, legend: Message) -> Scene:
    """`legend` is read under the picture while nothing is pointed at."""
    scene.details["legend"] = legend
    scene.steps = [replace(step, detail="legend") for step in scene.steps]
    return scene


def said(*sentences: Message) -> Message:
    return joined(sentences, " ")


def pad_count(result: Comparison) -> Message:
    padding = result.padding
    return msg(
        "Padding fills {pads} of the batch's {cells} positions.",
        pads=padding.pad_cells,
        cells=padding.cells,
    )


def outcome(result: Comparison, values: Tensor, alone: Tensor | None = None) -> Message:
    """How `values` compare with each sequence alone."""
    alone = result.alone if alone is None else alone
    wrong = result.wrong(values, alone)
    if not result.padding.pad_cells and not wrong.any():
        return msg("This batch has no padding, so there is nothing to mask.")
    if not wrong.any():
        return msg("Every sequence gets what it gets alone.")
    return msg(
        "Wrong: {wrong} of {size} sequences, by up to {error:.2g}.",
        wrong=int(wrong.flatten(1).any(dim=1).sum()),
        size=len(values),
        error=float((values - alone)[wrong].abs().max()),
    )


def asking(step: Step, question: Message, has_answer: object, mark: str = "bad") -> Step:
    return replace(step, question=question, answer_marks=(mark,)) if has_answer else step


def most_harmed(result: Comparison) -> int:
    """The feature that padding changes in most places."""
    return int(result.wrong(result.unmasked).sum(dim=(0, 1)).argmax())


def three_ways(
    result: Comparison, b: int, t: int, f: int, written: Callable[[float], str] = number
) -> Message:
    return msg(
        "output feature {f}: unmasked {unmasked} · masked {masked} · alone {alone}",
        f=f,
        unmasked=written(float(result.unmasked[b, t, f])),
        masked=written(float(result.masked[b, t, f])),
        alone=written(float(result.alone[b, t, f])),
    )


def named(result: Comparison, b: int, t: int) -> Message:
    batch = result.padding.batch
    return quoted(batch, b, t) if t < batch.lengths[b] else msg("padding")


def token_details(result: Comparison, window: Window) -> dict[str, Message]:
    """Each token, with the output that is centred on it."""
    details, feature = {}, most_harmed(result)
    for b in window.rows:
        for t in window.steps:
            parts = [msg("{token} at b = {b}, t = {t}", token=named(result, b, t), b=b, t=t)]
            at, rest = divmod(t, result.stride)
            if result.case in ("attention", "conv") and not rest and at < result.lengths[b]:
                parts.append(three_ways(result, b, at, feature))
            details[key(b, t)] = joined(parts)
    return details
