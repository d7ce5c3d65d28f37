"""A kernel slides over the end of each sequence, in two layers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from torch import Tensor

from seqviz.draw.fitting import Spacing, Track
from seqviz.draw.grid import TOKENS, BoxAt, Grid
from seqviz.draw.layout import Panel
from seqviz.draw.marks import line, spilling_mark
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, listed, picture
from seqviz.draw.svg import Node, path
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import Window
from seqviz.figures.tokens import key
from seqviz.lessons.masks.run import KERNEL, Comparison
from seqviz.lessons.masks.sequences import Sequences
from seqviz.lessons.masks.wording import (
    ALONE,
    MASKED,
    UNMASKED,
    WHICH,
    asking,
    finished,
    new_scene,
    outcome,
    pad_count,
    said,
    token_details,
)
from seqviz.messages import Message, msg

VECTOR, REACH = (24, 36), (22, 48)
# The input, two layers, and the second layer alone.
LAYERS = (
    Track("x", VECTOR, REACH, "x"),
    Track("first", VECTOR, REACH, msg("layer 1")),
    Track("second", VECTOR, (4, 8), msg("layer 2")),
    Track("alone", VECTOR, caption=msg("alone")),
)


@dataclass(frozen=True)
class State:
    layers: tuple[str, ...]  # the input and each layer that has run, by name
    kernel: int  # the layer that it computes
    done: int | None = None  # how far it has come in the first layer, while it slides

    @property
    def is_alone(self) -> bool:
        return "alone" in self.layers


@dataclass(frozen=True)
class Layers:
    result: Comparison
    sequences: Sequences

    @property
    def window(self) -> Window:
        return self.sequences.tokens.window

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
    def wrong(self) -> dict[str, list[list[bool]]]:
        """For each layer's output, (B, T): where it is not what the sequence gives alone."""
        return {
            name: self.result.wrong(
                values, self.values["first alone" if "first" in name else "alone"]
            )
            .any(dim=2)
            .tolist()
            for name, values in self.values.items()
            if not name.startswith("x")
        }

    def is_wrong(self, b: int, state: State) -> bool | None:
        has_result = len(state.layers) == 3 and self.window.lengths[b]
        return any(self.wrong[state.layers[2]][b]) if has_result else None

    @cached_property
    def _cells(self) -> dict[tuple[str, int, int], Cell | None]:
        return {}

    def vector(self, name: str, layer: int, b: int, t: int) -> Cell | None:
        if (name, b, t) not in self._cells:
            self._cells[name, b, t] = self._vector(name, layer, b, t)
        return self._cells[name, b, t]

    def _vector(self, name: str, layer: int, b: int, t: int) -> Cell | None:
        at, is_real = t // self.result.stride if layer else t, t < self.window.lengths[b]
        if not is_real and name in ("alone", "first alone"):
            return None
        values = self.values[name][b, at, :32].tolist()
        if not is_real and not any(values):
            return Cell("0", b, "pad", key(b, t))
        style = "wrong" * bool(layer and self.wrong[name][b][at]) if is_real else "pad"
        heats = tuple(round(value / self.scales[layer], 2) for value in values)
        return Cell("", b, style, key(b, t), vector=heats)

    def panel(self, b: int, view: View[State]) -> Panel:
        tokens, steps, screen = self.sequences.tokens, self.window.steps, view.screen
        width, height = self.sequences.width(screen), self.sequences.height(screen)
        grid = Grid(
            view,
            [b],
            range(steps.start - 1, steps.stop + 1),
            [Track(TOKENS, (22, 28), (4, 8)), *LAYERS],
            spacing=Spacing(widest_step=64, width=width, height=height),
        )
        grid.name_lanes()
        grid.editable(self.window.lengths)
        grid.verdict(b, steps.stop, partial(self.is_wrong, b))
        absent = view.when("gone", lambda state: state.is_alone)
        for t in steps:
            cell = tokens.cell(b, t, () if tokens.is_real(b, t) else absent)
            grid.cell(b, t, tokens.typed(cell, b, t, t - steps.start + 1))
        for layer, track in enumerate(LAYERS):
            for t in self.centres if layer else steps:
                look = partial(self._look, layer, b, t)
                grid.show(b, t, look, track.name)
                if layer < 2 and t >= self.window.lengths[b]:  # what a later kernel reads
                    filled = view.only(lambda s, look=look: (cell := look(s)) and cell.vector)  # type: ignore[misc]
                    grid.put(b, t, spilling_mark("≠ 0", "small spelled haloed", filled), track.name)
        for track in LAYERS[:2]:
            grid.cell(
                b, steps.start - 1, Cell("…" if steps.start else "0", style="plain"), track.name
            )
            grid.show(b, steps.stop, partial(self._right_edge, b), track.name)
        grid.under(b, lambda at: [self._kernel(b, view, at)])
        return picture(f"layers {b}", grid.block())

    def _end(self, b: int, layer: int) -> int:
        """Alone, the zero that `padding=1` adds stands here."""
        stride = self.result.stride if layer else 1
        return -(-self.window.lengths[b] // stride) * stride

    def _look(self, layer: int, b: int, t: int, state: State) -> Cell | None:
        if layer == 3:
            return self.vector("alone", layer, b, t)
        if layer >= len(state.layers) or (layer and state.done is not None and t > state.done):
            return Cell("", b, "future")
        if state.is_alone and t >= self.window.lengths[b]:
            return Cell("0", style="plain") if layer < 2 and t == self._end(b, layer) else None
        return self.vector(state.layers[layer], layer, b, t)

    def _right_edge(self, b: int, state: State) -> Cell | None:
        if state.is_alone and self._end(b, 1) in self.window.steps:
            return None
        return Cell(
            "0" if self.window.steps.stop == self.window.total_steps else "…", style="plain"
        )

    def _kernel(self, b: int, view: View[State], at: BoxAt) -> Node:
        """It stops at the sequence's last output, where it may reach the padding."""
        real = [t for t in self.centres if t < self.window.lengths[b]]
        if not real:
            return path("", "kernel")
        steps = self.window.steps

        def centre(state: State) -> int:
            return real[-1] if state.done is None else max(real[0], min(state.done, real[-1]))

        def outline(state: State) -> str:
            t, reach = centre(state), self.result.stride if state.kernel == 2 else 1
            ends = (max(t - reach, steps.start - 1), min(t + reach, steps.stop))
            first, last = (at(LAYERS[state.kernel - 1].name, end) for end in ends)
            read, written = first.to(last).grown(2), at(LAYERS[state.kernel].name, t)
            corners = [read.at(0, 1), read.at(0, 0), read.at(1, 0), read.at(1, 1)]
            return line(*corners, written.at(1, 0), written.at(0, 0)) + "z"

        def is_harmed(state: State) -> bool:
            if state.done is not None and state.done < real[0]:
                return False
            cell = self.vector(state.layers[state.kernel], state.kernel, b, centre(state))
            return bool(cell and "wrong" in cell.style)

        return view.moving(path("", "kernel", view.when("harmed", is_harmed)), "d", outline)


def convolution_scene(result: Comparison, sequences: Sequences, code: Mapping[str, str]) -> Scene:
    window = sequences.tokens.window
    parts, kernel, zeros = result.parts, msg("Kernel"), msg("Zero the input")
    start = said(
        msg("A kernel reads three neighbours, and zeros beyond the ends."),
        pad_count(result.padding),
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
        (Step(f"slide.{t}", kernel, start, "edge", is_passing=True), State(plain, 1, t))
        for t in window.steps[: -1 : result.stride]
    ]
    saved = msg("Layer 1 is right. Is layer 2?")
    steps = [
        (Step("input", kernel, start, "edge"), State(plain, 1, -1)),
        *slide,
        (
            asking(
                Step("edge", kernel, edge, "edge"),
                WHICH,
                is_harmed("first", "first alone"),
                "wrong",
            ),
            State(plain, 1),
        ),
        (Step("unmasked", UNMASKED, spread, "unmasked"), State((*plain, "unmasked"), 2)),
        (Step("zeros", zeros, first, "zeros"), State(zeroed, 1)),
        (
            asking(Step("second", zeros, second, "second"), saved, is_harmed("zeros")),
            State((*zeroed, "zeros"), 2),
        ),
        (Step("masked", MASKED, cure, "masked"), State(("x zeroed", "first zeroed", "masked"), 2)),
        (Step("alone", ALONE, alone, "alone"), State(("x", "first alone", "alone"), 2)),
    ]
    scene, layers = new_scene(window, code), Layers(result, sequences)
    timeline = Timeline[State](scene)
    for step, state in steps:
        timeline.add(state, step)
    sequences.draw(timeline, layers.panel, layers.is_wrong)
    scene.details = token_details(result, window) | sequences.details()
    return finished(scene, msg("Each stripe is a channel: orange above zero, blue below."))


def stride_rule(result: Comparison) -> Message:
    return msg(
        "A `Conv1d` cannot take a `PackedSequence`. With kernel {kernel}, padding 1 and stride "
        "{stride}, a length becomes `(length + 2 - {kernel}) // {stride} + 1`: {before} → {after}.",
        kernel=KERNEL,
        stride=result.stride,
        before=listed(result.padding.batch.lengths),
        after=listed(result.lengths.tolist()),
    )
