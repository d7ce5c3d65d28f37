"""Each feature as bars under the tokens, and the level of their mean or maximum."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from torch import Tensor

from seqviz.draw.fitting import Spacing, Track
from seqviz.draw.grid import TOKENS, BoxAt, Grid
from seqviz.draw.layout import Panel
from seqviz.draw.marks import Box, Mark, cell_mark, line
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, number, picture, typed_number
from seqviz.draw.svg import Node, kind, path
from seqviz.draw.timeline import Timeline, View
from seqviz.lessons.masks.run import Comparison
from seqviz.lessons.masks.sequences import Sequences
from seqviz.lessons.masks.wording import (
    ALONE,
    MASKED,
    UNMASKED,
    WHICH,
    asking,
    finished,
    most_harmed,
    new_scene,
    outcome,
    pad_count,
    said,
    three_ways,
    token_details,
)
from seqviz.messages import msg

MOST_FEATURES, RESULT_HEIGHT = 4, 26
WAYS = ("input", "unmasked", "zeros", "masked", "alone")  # the states


@dataclass(frozen=True)
class Levels:
    result: Comparison
    sequences: Sequences

    @cached_property
    def features(self) -> range:
        width = self.result.alone.shape[2]
        first = max(0, min(most_harmed(self.result), width - MOST_FEATURES))
        return range(first, min(width, first + MOST_FEATURES))

    @property
    def written(self) -> Callable[[float], str]:
        """Typed numbers and frames are on the user's own scale, which may be tiny."""
        finite = number if self.result.padding.batch.is_integer else typed_number
        return lambda value: "NaN" if math.isnan(value) else finite(value).replace("inf", "∞")

    def pooled(self, way: str) -> Tensor:
        pooled: Tensor = self.result.parts[way] if way == "zeros" else getattr(self.result, way)
        return pooled

    def is_wrong(self, b: int, way: str, f: int | slice = slice(None)) -> bool | None:
        if way == "input" or not self.sequences.tokens.window.lengths[b]:
            return None
        return bool(self._wrong[way][b, 0, f].any())

    @cached_property
    def _wrong(self) -> dict[str, Tensor]:
        return {way: self.result.wrong(self.pooled(way)) for way in WAYS[1:]}

    def panel(self, b: int, view: View[str]) -> Panel:
        tokens, screen = self.sequences.tokens, view.screen
        width, height = self.sequences.width(screen), self.sequences.height(screen)
        charts = {f: Track(f"f={f}", (30, 56), (8, 14), f"f={f}") for f in self.features}
        grid = Grid(
            view,
            [b],
            [*tokens.window.steps, "batch", "alone"],
            [Track(TOKENS, (22, 28), (8, 12)), *charts.values()],
            spacing=Spacing(widest_step=64, width=width, height=height),
        )
        grid.name_lanes()
        grid.editable(tokens.window.lengths)
        grid.caption("batch", msg("batch"))
        grid.caption("alone", msg("alone"))
        grid.verdict(b, "batch", partial(self.is_wrong, b))
        absent = view.when("gone", lambda way: way == "alone")
        for t in tokens.window.steps:
            grid.cell(
                b, t, tokens.typed(tokens.cell(b, t, () if tokens.is_real(b, t) else absent), b, t)
            )
        for f, track in charts.items():
            for way, spans in view.looks(lambda way: way):
                grid.put(
                    b, "batch", _centred(replace(self._total(b, f, way), spans=spans)), track.name
                )
            grid.put(b, "alone", _centred(self._total(b, f, "alone")), track.name)
            grid.under(b, partial(self._chart, b, f, track.name, view))
        return picture(f"levels {b}", grid.block())

    def _total(self, b: int, f: int, way: str) -> Cell:
        if way == "input" or (way == "alone" and not self.sequences.tokens.window.lengths[b]):
            return Cell("", b, "future")
        text = self.written(float(self.pooled(way)[b, 0, f]))
        return Cell(text, b, "wrong" * bool(self.is_wrong(b, way, f)), f"result {b},0,{f}")

    def _chart(self, b: int, f: int, track: str, view: View[str], at: BoxAt) -> Iterator[Node]:
        window, values = self.sequences.tokens.window, self.result.parts["x"][b, :, f].tolist()
        low, high = min(*values, 0), max(*values, 0)
        whole = at(track, window.steps[0]).to(at(track, window.steps[-1]))

        def level(value: float) -> float:
            """Larger values go up, or to the right."""
            share = (value - low) / (high - low or 1)
            return share if whole.is_down else 1 - share

        def pooled(way: str) -> str:
            """As long as the stretch that is pooled."""
            value = 0 if way == "input" else float(self.pooled(way)[b, 0, f].nan_to_num(0, 0, 0))
            last = window.steps[-1 if way in WAYS[:3] else max(0, window.length(b) - 1)]
            return line(whole.at(0, level(value)), at(track, last).at(1, level(value)))

        yield whole.grown(2).rect("ground")
        yield path(line(whole.at(0, level(0)), whole.at(1, level(0))), "axis")
        counted = view.only(lambda way: way in WAYS[:2])
        fills = {"zeros": "0", "masked": "−∞" if self.result.case == "max" else None}
        for t in window.steps:
            bar = at(track, t).part((0.22, 0.78), (level(0), level(values[t])))
            if t < window.lengths[b]:
                yield kind("bar", bar.rect("bar"))
            else:
                yield kind("bar", bar.rect("bar padding", spans=counted))
                yield view.showing(fills.get, partial(at(track, t).label, style="small muted"))
        spans = view.when("harmed", lambda way: self.is_wrong(b, way, f))
        spans += view.when("unseen", lambda way: way == "input" or not window.length(b))
        yield view.moving(path("", "link", spans), "d", pooled)


def _centred(cell: Cell) -> Mark:
    """No taller than a token, in a track that holds a chart."""
    mark = cell_mark(cell)

    def draw(box: Box) -> Node:
        spare = 0 if box.is_down else max(0, 1 - RESULT_HEIGHT / box.height) / 2
        return mark.draw(box.part((0, 1), (spare, 1 - spare)))

    return mark._replace(draw=draw)


def pooling_scene(result: Comparison, sequences: Sequences, code: Mapping[str, str]) -> Scene:
    window = sequences.tokens.window
    if result.case == "mean":
        harm = msg("The line is the mean, and it counts the padding in.")
        zeros = msg("Zeros add nothing to the sum, but it is still divided by T.")
        cure = msg("Multiply by the mask, and divide by each row's own length.")
    else:
        harm = msg("The line is the maximum, and padding can win.")
        zeros = msg("Zeros still win wherever every real value is negative.")
        cure = msg("Fill the padding with `-inf`, not 0, so that it can never win.")
    start = msg("Pooling makes one number of each feature, across a row.")
    alone = msg("Here is each sequence alone: the lines stay where the mask put them.")
    unmasked = Step("unmasked", UNMASKED, said(harm, outcome(result, result.unmasked)), "unmasked")
    steps = [
        Step("input", msg("Padded"), said(start, pad_count(result.padding)), "input"),
        asking(unmasked, WHICH, result.wrong(result.unmasked)[window.rows].any()),
        Step(
            "zeros",
            msg("Zero the input"),
            said(zeros, outcome(result, result.parts["zeros"])),
            "zeros",
        ),
        Step("masked", MASKED, said(cure, outcome(result, result.masked)), "masked"),
        Step("alone", ALONE, alone, "alone"),
    ]
    scene, levels, width = new_scene(window, code), Levels(result, sequences), result.alone.shape[2]
    timeline = Timeline[str](scene)
    for way, step in zip(WAYS, steps, strict=True):
        timeline.add(way, step)
    sequences.draw(timeline, levels.panel, levels.is_wrong)
    scene.details = token_details(result, window) | sequences.details()
    scene.details |= {
        f"result {b},0,{f}": three_ways(result, b, 0, f, levels.written)
        for b in sequences.opened
        for f in levels.features
        if window.lengths[b]
    }
    legend = msg(
        "Each chart is one feature: {n} of {width} are drawn.", n=MOST_FEATURES, width=width
    )
    return finished(scene, legend if width > MOST_FEATURES else None)
