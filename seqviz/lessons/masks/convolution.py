"""A kernel slides over the end of each sequence, in two layers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from torch import Tensor

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import GAP, Cell, Size, draw_cell, listed
from seqviz.draw.svg import Node, group, label, path, varying
from seqviz.draw.window import Window
from seqviz.figures.tokens import key
from seqviz.lessons.masks.run import KERNEL, Comparison
from seqviz.lessons.masks.sheet import (
    ALONE,
    MASKED,
    TOKEN,
    TOP,
    UNMASKED,
    WHICH,
    Sheet,
    asking,
    outcome,
    pad_count,
    said,
    with_legend,
)
from seqviz.messages import Message, msg, verbatim

VECTOR, REACH, EDGE = 36, 50, 20
# The input, two layers, and the second layer alone.
YS = [TOP + TOKEN + 8 + n * (VECTOR + REACH) for n in range(3)]
YS.append(YS[2] + VECTOR + 8)
NAMES = (verbatim("x"), msg("layer 1"), msg("layer 2"), msg("alone"))


@dataclass(frozen=True)
class Moment:
    layers: tuple[str, ...]  # the input and each layer that has run, by name
    kernel: int  # the layer that it computes
    done: int | None = None  # how far it has come in the first layer, while it slides


class Layers(Sheet[Moment]):
    margins = (46 + EDGE, EDGE)

    @property
    def height(self) -> float:
        return YS[3] + VECTOR + 16

    @property
    def centres(self) -> list[int]:
        """An output stands under the middle of its kernel."""
        return [t for t in self.window.steps if not t % self.result.stride]

    @cached_property
    def scales(self) -> list[float]:
        layers = (self.result.parts["x"], self.result.parts["first"], self.result.unmasked)
        return [1.5 * float(layer.square().mean().sqrt()) or 1 for layer in (*layers, layers[2])]

    @cached_property
    def values(self) -> dict[str, Tensor]:
        result = self.result
        return result.parts | {way: getattr(result, way) for way in ("unmasked", "masked", "alone")}

    @cached_property
    def wrong(self) -> dict[str, Tensor]:
        """For each layer's output, (B, T): where it is not what the sequence gives alone."""
        found = {}
        for moment in self.moments:
            for name, alone in zip(moment.layers[1:], ("first alone", "alone"), strict=False):
                found[name] = self.result.wrong(self.values[name], self.values[alone]).any(dim=2)
        return found

    def vector(self, name: str, layer: int, b: int, t: int) -> Cell | None:
        values = self.values[name]
        at = t // self.result.stride if layer else t
        is_real = self.tokens.is_real(b, t)
        if not is_real and name in ("alone", "first alone"):
            return None
        if not is_real and not values[b, at].any():
            return Cell("0", b, "pad", key(b, t))
        is_wrong = bool(layer and self.wrong[name][b, at])
        heats = (values[b, at, :32] / self.scales[layer]).tolist()
        style = "wrong" * is_wrong if is_real else "pad"
        return Cell("", b, style, key(b, t), vector=tuple(round(heat, 2) for heat in heats))

    def is_alone(self, moment: Moment) -> bool:
        return "alone" in moment.layers

    def parts(self, b: int) -> list[Node]:
        nodes = [self._kernel(b)]
        for layer, (y, name) in enumerate(zip(YS, NAMES, strict=True)):
            nodes.append(label(0, y + VECTOR / 2 + 4, name, "tick start"))
            places = self.centres if layer else self.window.steps
            nodes += [self._place(layer, b, t) for t in places]
        nodes += [self._edge(b, y, side) for y in YS[:2] for side in (0, 1)]

        def is_wrong(moment: Moment) -> bool | None:
            if len(moment.layers) < 3 or not self.window.lengths[b]:
                return None
            return bool(self.wrong[moment.layers[2]][b].any())

        return [*nodes, self.verdict(TOP - 6, is_wrong)]

    def _place(self, layer: int, b: int, t: int) -> Node:
        def look(moment: Moment) -> Cell | None:
            if layer == 3:
                return self.vector("alone", layer, b, t)
            if layer >= len(moment.layers) or (
                layer and moment.done is not None and t > moment.done
            ):
                return Cell("", b, "future")
            if self.is_alone(moment) and not self.tokens.is_real(b, t):
                return None
            return self.vector(moment.layers[layer], layer, b, t)

        def draw(cell: Cell) -> Node:
            nodes = [self.cell(cell, t, YS[layer], VECTOR)]
            if cell.vector and cell.style == "pad" and layer < 2:  # what a later kernel reads
                y = YS[layer] + VECTOR / 2 + 4
                nodes.append(label(self.middle(t), y, "≠ 0", "medium spelled haloed"))
            return group(nodes)

        return self.showing(look, draw)

    def _edge(self, b: int, y: float, side: int) -> Node:
        """The zeros that `padding=1` adds. Alone, those on the right follow the last token."""
        steps, stride = self.window.steps, 1 if y == YS[0] else self.result.stride
        is_edge = steps.stop == self.window.total_steps if side else not steps.start

        def place(moment: Moment) -> tuple[str, float]:
            end = -(-self.window.lengths[b] // stride) * stride
            if side and self.is_alone(moment) and end in steps:
                return "0", self.left(end)
            return "0" if is_edge else "…", self.left(steps.stop) if side else self.margins[
                0
            ] - EDGE

        size = Size(EDGE + 1, VECTOR + GAP)
        return self.showing(
            place, lambda at: draw_cell(Cell(at[0], style="plain neutral"), at[1], y, size)
        )

    def _kernel(self, b: int) -> Node:
        """It stops at the sequence's last output, where it may reach the padding."""
        real = [t for t in self.centres if self.tokens.is_real(b, t)]
        if not real:
            return path("", "kernel")
        steps, stride = self.window.steps, self.result.stride

        def centre(moment: Moment) -> int:
            return real[-1] if moment.done is None else max(real[0], min(moment.done, real[-1]))

        def outline(moment: Moment) -> str:
            t, reach = centre(moment), stride if moment.kernel == 2 else 1
            left = max(self.left(t - reach), self.margins[0] - EDGE) - 2
            right = min(self.left(t + reach + 1), self.left(steps.stop) + EDGE + 1) - 1
            if self.is_alone(moment) and not self.tokens.is_real(b, t + reach):
                right = min(right, self.left(t + reach) + EDGE)
            top, low = YS[moment.kernel - 1] - 3, YS[moment.kernel]
            return (
                f"M{left:g} {top}H{right:g}v{VECTOR + 6}L{self.left(t + 1) - GAP:g} {low}"
                f"H{self.left(t):g}L{left:g} {top + VECTOR + 6}z"
            )

        def is_astray(moment: Moment) -> bool:
            if moment.done is not None and moment.done < real[0]:
                return False
            cell = self.vector(moment.layers[moment.kernel], moment.kernel, b, centre(moment))
            return bool(cell and "wrong" in cell.style)

        kernel = path("", "kernel", self.when("astray", is_astray))
        return varying(kernel, "d", map(outline, self.moments))


def convolution_scene(result: Comparison, window: Window, code: Mapping[str, str]) -> Scene:
    parts, kernel, zeros = result.parts, msg("Kernel"), msg("Zero the input")
    start = said(
        msg("A kernel reads three neighbours, and zeros beyond the ends."), pad_count(result)
    )
    edge = said(
        msg("At a row's last token, the kernel can reach into the padding."),
        outcome(result, parts["first"], parts["first alone"]),
    )
    spread = said(
        msg("The second layer reads the first, so any harm spreads."),
        outcome(result, result.unmasked),
    )
    first = msg(
        "Zeros are what the kernel reads alone, so layer 1 is right. But its bias and the "
        "neighbours fill the padding again."
    )
    second = said(msg("So layer 2 no longer finds zeros there."), outcome(result, parts["zeros"]))
    cure = said(msg("Zero the padding before every layer."), outcome(result, result.masked))
    alone = msg("Here is each sequence alone: the kernel reads the same zeros after its end.")

    def is_harmed(name: str, alone: str = "") -> bool:
        return bool(result.wrong(parts[name], parts.get(alone))[window.rows].any())

    plain, zeroed = ("x", "first"), ("x zeroed", "first of zeros")
    slide = [
        (Step(f"slide.{t}", kernel, start, "edge", is_passing=True), Moment(plain, 1, t))
        for t in window.steps[: -1 : result.stride]
    ]
    saved = msg("Layer 1 is right. Is layer 2?")
    timeline = [
        (Step("input", kernel, start, "edge"), Moment(plain, 1, -1)),
        *slide,
        (
            asking(
                Step("edge", kernel, edge, "edge"),
                WHICH,
                is_harmed("first", "first alone"),
                "wrong",
            ),
            Moment(plain, 1),
        ),
        (Step("unmasked", UNMASKED, spread, "unmasked"), Moment((*plain, "unmasked"), 2)),
        (Step("zeros", zeros, first, "zeros"), Moment(zeroed, 1)),
        (
            asking(Step("second", zeros, second, "second"), saved, is_harmed("zeros")),
            Moment((*zeroed, "zeros"), 2),
        ),
        (Step("masked", MASKED, cure, "masked"), Moment(("x zeroed", "first zeroed", "masked"), 2)),
        (Step("alone", ALONE, alone, "alone"), Moment(("x", "first alone", "alone"), 2)),
    ]
    sheet = Layers(result, window, [moment for _, moment in timeline])
    legend = msg("Each stripe is a channel: orange above zero, blue below.")
    scene = sheet.scene((step for step, _ in timeline), code)
    return with_legend(scene, legend)


def stride_rule(result: Comparison) -> Message:
    return msg(
        "A `Conv1d` cannot take a `PackedSequence`. With kernel {kernel}, padding 1 and stride "
        "{stride}, a length becomes `(length + 2 - {kernel}) // {stride} + 1`: {before} → {after}.",
        kernel=KERNEL,
        stride=result.stride,
        before=listed(result.padding.batch.lengths),
        after=listed(result.lengths.tolist()),
    )
