"""Each feature as bars under the tokens, and the level of their mean or maximum."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property

from torch import Tensor

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import GAP, Cell, Size, draw_cell, number, typed_number
from seqviz.draw.svg import Node, group, kind, label, path, rect, varying
from seqviz.draw.window import Window
from seqviz.lessons.masks.run import Comparison
from seqviz.lessons.masks.sheet import (
    ALONE,
    MASKED,
    TOKEN,
    TOP,
    UNMASKED,
    WHICH,
    Sheet,
    asking,
    box,
    most_harmed,
    outcome,
    pad_count,
    said,
    three_ways,
    with_legend,
)
from seqviz.messages import msg

MOST_FEATURES, CHARTS, RESULT = 4, 256, 50
WAYS = ("input", "unmasked", "zeros", "masked", "alone")


class Levels(Sheet[str]):
    margins = (28, 2 * RESULT + 8)

    @property
    def height(self) -> float:
        return TOP + TOKEN + CHARTS + 16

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

    def is_alone(self, moment: str) -> bool:
        return moment == "alone"

    def parts(self, b: int) -> list[Node]:
        x = self.left(self.window.steps.stop) + 8 + (RESULT - GAP) / 2
        return [
            label(x, TOP + TOKEN - 6, msg("batch"), "tick"),
            label(x + RESULT, TOP + TOKEN - 6, msg("alone"), "tick"),
            *(self._chart(b, f) for f in self.features),
            self.verdict(
                TOP - 6,
                lambda way: (
                    bool(self.result.wrong(self.pooled(way))[b].any())
                    if way != "input" and self.window.lengths[b]
                    else None
                ),
            ),
        ]

    def _chart(self, b: int, f: int) -> Node:
        result, steps, room = self.result, self.window.steps, CHARTS / len(self.features)
        values = result.parts["x"][b, :, f]
        low, high = min(float(values.min()), 0), max(float(values.max()), 0)
        top = TOP + TOKEN + 12 + (f - self.features.start) * room
        left, right, bottom = self.left(steps.start), self.left(steps.stop) - GAP, top + room - 16

        def y(value: float) -> float:
            return bottom - (value - low) / (high - low or 1) * (bottom - top)

        def bar(t: int) -> Node:
            is_real, width = self.tokens.is_real(b, t), self.pitch * 0.56
            counts = {way: is_real or way in WAYS[:2] for way in WAYS}
            heights = (y(float(values[t]) * counts[way]) - y(0) for way in WAYS)
            node = path("", "bar" if is_real else "bar padding")
            varying(node, "d", (box(self.middle(t) - width / 2, y(0), width, h) for h in heights))
            fills = {"zeros": "0", "masked": "−∞" if result.case == "max" else None}
            fill = self.showing(
                lambda way: None if is_real else fills.get(way),
                lambda text: label(
                    self.middle(t), y(0 if text == "0" else low) + 4, text, "medium spelled haloed"
                ),
            )
            node.spans = self.when("unseen", lambda way: not is_real and way in WAYS[3:])
            return group([kind("bar", node), fill])

        def level(way: str) -> str:
            """As long as the stretch that is pooled."""
            value = 0 if way == "input" else float(self.pooled(way)[b, 0, f].nan_to_num(0, 0, 0))
            end = right if way in WAYS[:3] else self.left(steps.start + self.window.length(b)) - GAP
            return f"M{left:g} {y(value):.1f}H{max(left, end):g}"

        def is_wrong(way: str) -> bool:
            return way != "input" and bool(result.wrong(self.pooled(way))[b, 0, f])

        def total(way: str) -> Cell:
            if way == "input" or (way == "alone" and not self.window.lengths[b]):
                return Cell("", b, "future")
            text = self.written(float(self.pooled(way)[b, 0, f]))
            return Cell(text, b, "wrong" * is_wrong(way), f"result {b},0,{f}")

        def placed(cell: Cell, column: int = 0) -> Node:
            x = right + GAP + 8 + column * RESULT
            return draw_cell(cell, x, (top + bottom - TOKEN) / 2, Size(RESULT, TOKEN + GAP))

        line = path("", "link", self.when("astray", is_wrong))
        line.spans += self.when("unseen", lambda way: way == "input" or not self.window.length(b))
        return group(
            [
                rect(left, top - 4, right - left, bottom - top + 8, "ground"),
                label(0, (top + bottom) / 2 + 4, f"f={f}", "tick start"),
                path(f"M{left:g} {y(0):.1f}H{right:g}", "axis"),
                varying(line, "d", map(level, WAYS)),
                *map(bar, steps),
                self.showing(total, placed),
                placed(total("alone"), 1),
            ]
        )


def pooling_scene(result: Comparison, window: Window, code: Mapping[str, str]) -> Scene:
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
        Step("input", msg("Padded"), said(start, pad_count(result)), "input"),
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
    sheet, width = Levels(result, window, WAYS), result.alone.shape[2]
    scene = sheet.scene(steps, code)
    scene.details |= {
        f"result {b},0,{f}": three_ways(result, b, 0, f, sheet.written)
        for b in window.rows
        for f in sheet.features
        if window.lengths[b]
    }
    if width <= MOST_FEATURES:
        return scene
    legend = msg(
        "Each chart is one feature: {n} of {width} are drawn.", n=MOST_FEATURES, width=width
    )
    return with_legend(scene, legend)
