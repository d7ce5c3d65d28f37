"""Labels under the tokens, and their losses as bars that are as wide as their share of the mean."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, partial

from seqviz.draw.fitting import Spacing, Track
from seqviz.draw.grid import TOKENS, BoxAt, Grid
from seqviz.draw.layout import Block, Panel
from seqviz.draw.marks import Box, line
from seqviz.draw.shapes import Cell, colour, number, picture
from seqviz.draw.svg import Node, group, kind, label, path
from seqviz.draw.timeline import View
from seqviz.figures.tokens import Tokens
from seqviz.messages import Message, msg

END_TEXT = "<eos>"
SHORT = 6  # steps, up to which the chart stands beside the tokens
LABELS = Track("labels", (19, 26), (0, 1), msg("label"))
LOSSES = Track("losses", (13, 15), caption=msg("loss"))

Place = tuple[int, int]


@dataclass(frozen=True, eq=False)
class State:
    labels: dict[Place, Cell]
    losses: dict[Place, float]  # by the place of the label, for those that count
    mean: float | None = None
    alone: float | None = None  # the mean that each sequence alone gives
    has_end: bool = False
    is_shifted: bool = False
    pads_with_end: bool = False
    by_row: bool = False  # each row has an equal share of the mean
    has_padding: bool = True
    prompts: dict[int, int] = field(default_factory=dict)  # each row's number of prompt tokens

    @cached_property
    def shares(self) -> dict[Place, float]:
        counts = Counter(b for b, _ in self.losses)
        if self.by_row:
            return {(b, t): 1 / len(counts) / counts[b] for b, t in self.losses}
        return dict.fromkeys(self.losses, 1 / (len(self.losses) or 1))

    @property
    def is_off(self) -> bool:
        return not math.isclose(self.mean or 0, self.alone or 0, abs_tol=1e-4)


def _is_short(tokens: Tokens) -> bool:
    return len(tokens.window.steps) <= SHORT


def labels_panel(tokens: Tokens, view: View[State]) -> Panel:
    """A view's states agree on `has_end` and `is_shifted`."""
    window, first = tokens.window, view.state
    steps = range(
        window.steps.start, min(window.steps.stop + 1, window.total_steps + first.has_end)
    )
    steps = steps if window.steps.stop == window.total_steps else window.steps
    is_short = _is_short(tokens)
    grid = Grid(
        view,
        window.rows,
        steps,
        [Track(TOKENS, (19, 26), (2, 4)), LABELS, LOSSES],
        spacing=Spacing(
            (2, 10),
            widest_step=70,
            width=500 if is_short else None,
            height=330 if is_short else 216,
        ),
    )
    grid.name_lanes()
    grid.editable(window.lengths)

    def filler(b: int, t: int, state: State) -> Cell | None:
        if state.has_end and t == window.lengths[b]:
            return Cell(END_TEXT, b)
        text = END_TEXT if state.pads_with_end else tokens.pad_text
        return Cell(text, b, "pad") if state.has_padding else None

    def loss(place: Place, state: State) -> tuple[str, str] | None:
        is_due = place in state.losses and state.mean is not None
        return (number(state.losses[place]), "tick") if is_due else None

    def prompt(b: int, at: BoxAt) -> list[Node]:
        def frame(length: int) -> Node:
            return (
                at(TOKENS, steps[0])
                .to(at(TOKENS, min(length - 1, steps[-1])))
                .grown(1.5)
                .rect("frame", 5)
            )

        return [
            view.showing(lambda s: s.prompts[b] if s.prompts.get(b, 0) > steps[0] else None, frame)
        ]

    for b in window.rows:
        grid.over(b, partial(prompt, b))
        for t in steps:
            if tokens.is_real(b, t):
                grid.cell(b, t, tokens.typed(tokens.cell(b, t), b, t))
            else:
                grid.show(b, t, partial(filler, b, t))
            place = (b, t + first.is_shifted)
            grid.show(b, t, lambda state, at=place: state.labels.get(at), LABELS.name)  # type: ignore[misc]
            grid.write(b, t, partial(loss, place), LOSSES.name, is_optional=True)
    return picture("labels", grid.block())


def chart_panel(tokens: Tokens, view: View[State]) -> Panel:
    screen, states = view.screen, view.states.values()
    width, height = (380, 280) if _is_short(tokens) else (screen.width, 104)
    width, height = (screen.width, 190) if screen.is_narrow else (width, height)
    is_wide = width > 600
    plot = Box(0, 22 if is_wide else 42, width, height - (22 if is_wide else 42))
    tallest = {
        has_end: max(
            n
            for s in states
            if s.has_end == has_end
            for n in [*s.losses.values(), s.alone or 0, 1e-6]
        )
        for has_end in {state.has_end for state in states}
    }

    def level(state: State, value: float | None) -> float:
        return 1 - max(0, min((value or 0) / tallest[state.has_end], 1))

    def bars(state: State) -> Node:
        """One path for each sequence's tokens, and one for its padding."""
        outlines: dict[tuple[int, bool], str] = {}
        reached = 0.0
        for (b, t), share in sorted(state.shares.items()):
            is_pad = t >= tokens.window.lengths[b] + state.has_end
            bar = plot.part((reached, reached + share), (level(state, state.losses[b, t]), 1))
            outlines[b, is_pad] = outlines.get((b, is_pad), "") + bar.outline()
            reached += share
        nodes = []
        for (b, is_pad), outline in outlines.items():
            nodes.append(kind("bar", path(outline, "bar padding" if is_pad else "bar")))
            nodes[-1].attributes["color"] = colour(b)
        return group(nodes)

    def means(state: State) -> tuple[Message, bool] | None:
        if state.mean is None:
            return None
        both = {"mark": "✗" if state.is_off else "✓", "mean": state.mean, "alone": state.alone}
        text = msg("{mark} mean in the batch {mean:.4f} · alone {alone:.4f}", **both)
        if state.by_row:
            text = msg("{mark} mean of means {mean:.4f} · over tokens {alone:.4f}", **both)
        return text, state.is_off

    def reading(look: tuple[Message, bool]) -> Node:
        style = "reading" + " end" * is_wide + " bad" * look[1]
        return label(width if is_wide else 0, 13 if is_wide else 33, look[0], style)

    def across(state: State, value: float | None) -> str:
        return line(plot.at(0, level(state, value)), plot.at(1, level(state, value)))

    waiting = view.when("unseen", lambda state: state.mean is None)
    mean = path("", "link neutral", waiting + view.when("harmed", lambda state: state.is_off))
    nodes = [
        label(0, 13, msg("Height: a label's loss. Width: its share of the mean."), "tick start"),
        group(
            [view.showing(lambda s: s, bars)],
            "quiet preview",
            view.when("later", lambda s: s.mean is None),
        ),
        view.moving(path("", "lever", waiting), "d", lambda state: across(state, state.alone)),
        view.moving(mean, "d", lambda state: across(state, state.mean)),
        view.showing(means, reading),
    ]
    return picture("chart", Block(group(nodes), width, height))
