"""Id → embedding row → padded block → packed rows → the network's rows → unpacked block."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor
from torch.nn.utils.rnn import pad_packed_sequence

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import listed, shape, typed_number
from seqviz.draw.svg import Spans
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import Window, overview
from seqviz.figures.features.panels import (
    MOST_FEATURES,
    Panels,
    Place,
    Vectors,
    narrowed,
    titled,
)
from seqviz.figures.tokens import key, quoted
from seqviz.listings.script import table_rows
from seqviz.messages import Message, joined, msg, verbatim
from seqviz.networks.recurrent import Network, run_packed
from seqviz.tensors.packing import Packing
from seqviz.tensors.padding import Padding

TITLE = msg("The feature axis")
MOST_LISTED = 32


def embedding_scene(padding: Padding, x: Tensor, window: Window) -> Scene:
    """The first stages alone. `x` is `padding.padded` with its feature axis."""
    inputs = _inputs(padding, x if padding.batch_first else x.transpose(0, 1))
    story = _Story(
        Timeline(Scene(TITLE)), Panels(padding, narrowed(window, padding.side), inputs.drawn)
    )
    story.embed(inputs)
    return story.finished()


def features_scene(packing: Packing, network: Network, window: Window) -> Scene:
    padding = packing.padding
    output, _ = run_packed(network, packing.packed)
    unpacked, _ = pad_packed_sequence(output, batch_first=True)
    inputs = _inputs(padding, network.embed(padding.padded))
    states = _scaled(padding, unpacked, "2H" if network.rnn.bidirectional else "H")
    panels = Panels(padding, narrowed(window, padding.side), max(inputs.drawn, states.drawn))
    story = _Story(Timeline(Scene(TITLE, detail_lines=2)), panels)
    story.embed(inputs)
    story.pack(packing, inputs)
    story.run(packing, inputs, states, type(network.rnn).__name__)
    story.unpack(states)
    return story.finished()


def _scaled(padding: Padding, values: Tensor, axis: str) -> Vectors:
    real = values[padding.mask if padding.batch_first else padding.mask.T]
    return Vectors(values, float(real.nan_to_num().abs().max()) or 1, axis)


def _inputs(padding: Padding, x: Tensor) -> Vectors:
    return _scaled(padding, x, "E" if padding.batch.is_integer else "F")


def _numbers(vectors: Vectors, place: Place) -> str:
    return listed([typed_number(n) for n in vectors.values[place].tolist()], MOST_LISTED)


@dataclass
class _Story:
    """Each stage adds its steps, its panels, and its part of every token's detail."""

    timeline: Timeline[str]  # of the steps' names
    panels: Panels

    @property
    def scene(self) -> Scene:
        return self.timeline.scene

    def _is_reached(self, name: str) -> Callable[[str], bool]:
        """Whether a step is the one called `name`, or comes after it."""
        order = {step: n for n, step in self.timeline.states.items()}
        return lambda step: order[step] >= order[name]

    def _draw(self, draw: Callable[[View[str]], Panel], since: str) -> None:
        self.timeline.draw(draw, lambda step: self._is_reached(since)(step) or None)

    def _arrives(self, view: View[str], name: str) -> Spans:
        return view.once(self._is_reached(name)) + view.when("lit", name.__eq__)

    @property
    def _followed(self) -> Place:
        """The token that goes first, and whose numbers show while nothing is pointed at."""
        return min(self.panels.places, key=lambda place: not self.panels.is_real(place))

    def _step(self, name: str, stage: Message, caption: Message, *panels: str) -> None:
        detail = key(*self._followed) if self.scene.steps or not self._has_ids else ""
        self.timeline.add(name, Step(name, stage, caption, "", panels, detail=detail))

    @property
    def _has_ids(self) -> bool:
        return self.panels.padding.batch.is_integer

    def _tell(self, place: Place, part: Message) -> None:
        told = self.scene.details.get(key(*place))
        self.scene.details[key(*place)] = joined([told, part], " → ") if told else part

    def _shape(self, vectors: Vectors | None = None) -> str:
        padding = self.panels.padding
        axes = [*("BT" if padding.batch_first else "TB"), *([vectors.axis] if vectors else [])]
        return shape(axes, [*padding.mask.shape, vectors.width if vectors else 0])

    def _token(self, place: Place) -> Message:
        padding, (b, t) = self.panels.padding, place
        if self.panels.is_real(place):
            return quoted(padding.batch, b, t - padding.start(b))
        return msg("padding")

    def _with_limit(self, caption: Message, vectors: Vectors) -> Message:
        if vectors.width <= MOST_FEATURES:
            return caption
        return joined([caption, msg("The first {n} features are drawn.", n=MOST_FEATURES)], " ")

    def embed(self, x: Vectors) -> None:
        scene, panels, padding = self.scene, self.panels, self.panels.padding
        scene.add(overview(panels.window))
        for b, t in panels.places:
            where = f"{b}, {t}" if padding.batch_first else f"{t}, {b}"
            if padding.batch.tokens or not panels.is_real((b, t)):
                self._tell((b, t), self._token((b, t)))
            if self._has_ids:
                self._tell((b, t), msg("id {n}", n=panels.id_at((b, t))))
            self._tell((b, t), verbatim(f"x[{where}] = {_numbers(x, (b, t))}", code=True))
        if self._has_ids:
            self._look_up(x)
        else:
            self._as_given(x)

        def block(view: View[str]) -> Panel:
            packing = {t: view.when("lit", f"pack.{t}".__eq__) for t in panels.window.steps}

            def when(place: Place) -> Spans:
                return packing[place[1]] if panels.is_real(place) else ()

            drawn = panels.blocks(view.screen, x, when, "table" if self._has_ids else "")
            return titled("x", "x", self._shape(x), drawn)

        self._draw(block, "embed")

    def _as_given(self, x: Vectors) -> None:
        caption = msg(
            "Each step is already a vector, so there is no embedding: `x` is a block of {shape}, "
            "and padding fills whole vectors.",
            shape=self._shape(x),
        )
        self._step("embed", msg("Block"), self._with_limit(caption, x), "x")

    def _look_up(self, x: Vectors) -> None:
        """The ids and the table."""
        panels, followed = self.panels, self._followed
        caption = msg(
            "`padded` holds one id a step, {shape}. An id only names a token; a network needs "
            "features to compute with.",
            shape=self._shape(),
        )
        self._step("ids", msg("Ids"), caption, "ids", "table")
        caption = msg(
            "The embedding is a table with one row for each id. Id {n} picks row {n}: that is the "
            "token's vector.",
            n=panels.id_at(followed),
        )
        rows = table_rows(panels.padding.batch)
        if rows is None:
            aside = msg("These ids do not fit an `nn.Embedding`, so a dict stands in for it.")
            caption = joined([caption, aside], " ")
        elif rows > len(set(map(panels.id_at, panels.places))):
            caption = joined([caption, msg("Only the rows in use are drawn.")], " ")
        self._step("row", msg("One row"), caption, "ids", "table")
        caption = msg(
            "Every id gives way to its vector, the padding's too. The grid gains depth: "
            "`x` is {shape}.",
            shape=self._shape(x),
        )
        self._step("embed", msg("Block"), self._with_limit(caption, x), "table", "x")

        def picked(view: View[str], is_picked: bool) -> Spans:
            return view.when("lit" if is_picked else "dim", "row".__eq__)

        def ids(view: View[str]) -> Panel:
            drawn = panels.ids(view.screen, lambda place: picked(view, place == followed))
            return titled("ids", "padded", self._shape(), [drawn])

        def table(view: View[str]) -> Panel:
            drawn = panels.table(
                x, lambda at: picked(view, panels.id_at(at) == panels.id_at(followed))
            )
            note = shape("VE", (rows, x.width)) if rows else shape("E", (x.width,))
            return titled("table", "embedding", note, drawn)

        self._draw(ids, "ids")
        self._draw(table, "ids")

    def pack(self, packing: Packing, x: Vectors) -> None:
        places, steps = self.panels.packed_places(packing), self.panels.window.steps
        packed_shape = shape(("N", x.axis), (packing.offsets[-1], x.width))
        for t in steps:
            caption = msg(
                "Packing moves whole vectors and leaves the padding behind. Step {t} fills "
                "`data[{start}:{stop}]`, of {shape} in all.",
                t=t,
                start=packing.offsets[t],
                stop=packing.offsets[t + 1],
                shape=packed_shape,
            )
            self._step(f"pack.{t}", msg("Pack"), caption, "x", "packed")
        for place in places:
            self._tell(place, verbatim(f"packed.data[{packing.index(*place)}]", code=True))

        def packed(view: View[str]) -> Panel:
            arrivals = {t: self._arrives(view, f"pack.{t}") for t in steps}
            rows = self.panels.packed(packing, x, lambda place: arrivals[place[1]])
            return titled("packed", "packed.data", packed_shape, rows)

        self._draw(packed, f"pack.{steps[0]}")

    def run(self, packing: Packing, x: Vectors, states: Vectors, name: str) -> None:
        output_shape = shape(("N", states.axis), (packing.offsets[-1], states.width))
        caption = msg(
            "The {name} gives one state for each row. Only the last axis changes, from "
            "{before} to {after}.",
            name=name,
            before=x.named_width,
            after=states.named_width,
        )
        self._step("run", verbatim(name), self._with_limit(caption, states), "packed", "output")
        for place in self.panels.packed_places(packing):
            self._tell(place, verbatim(f"output.data[{packing.index(*place)}]", code=True))
        rows = self.panels.output(packing, states, lambda _: (), name)
        self._draw(lambda _: titled("output", "output.data", output_shape, rows), "run")

    def unpack(self, states: Vectors) -> None:
        caption = msg(
            "Unpacking puts each state where its token stood, and zeros where the padding was: "
            "{shape}.",
            shape=self._shape(states),
        )
        self._step("unpack", msg("Unpack"), caption, "output", "unpacked")
        for b, t in self.panels.places:
            if not self.panels.is_real((b, t)):
                self._tell((b, t), msg("not packed"))
            numbers = _numbers(states, (b, t))
            self._tell((b, t), verbatim(f"unpacked[{b}, {t}] = {numbers}", code=True))

        def unpacked(view: View[str]) -> Panel:
            drawn = self.panels.blocks(view.screen, states, lambda _: (), "output")
            return titled("unpacked", "unpacked", self._shape(states), drawn)

        self._draw(unpacked, "unpack")

    def finished(self) -> Scene:
        self.scene.opens_on = len(self.scene.steps) - 1
        return self.scene
