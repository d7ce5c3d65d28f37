"""A batch that was padded too wide comes back narrower, unless `total_length` is given."""

from dataclasses import replace

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, panel, shape
from seqviz.draw.table import flat
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import Window
from seqviz.figures.tokens import Tokens
from seqviz.lessons.unpack.run import round_trip
from seqviz.messages import msg
from seqviz.tensors.packing import Packing

CLOSE_UP = ("wide", "back")


def add_round_trip(scene: Scene, packing: Packing, window: Window) -> None:
    trip, stage = round_trip(packing), msg("Round trip")
    columns, kept = trip.wide.shape[1], trip.back.shape[1]
    wide, back = (" × ".join(map(str, each.shape[:2])) for each in (trip.wide, trip.back))
    caption = msg(
        "Packing forgets spare padding: padded to {wide}, this batch comes back as {back}, as "
        "long as its longest sequence.",
        wide=wide,
        back=back,
    )
    question = msg("Padded to {wide}, packed and unpacked: what shape comes back?", wide=wide)
    timeline = Timeline[int](scene)  # how many columns come back
    timeline.add(
        kept, Step("round_trip", stage, caption, "back", CLOSE_UP, question, answer=[caption])
    )
    caption = msg(
        "`total_length={steps}` brings the last column back. You need it where tensors must "
        "match: a mask, labels, or the shards of `DataParallel`.",
        steps=columns,
    )
    timeline.add(columns, Step("total_length", stage, caption, "full", CLOSE_UP))

    # What matters here happens at the right edge.
    tokens = Tokens(packing.batch, replace(window, steps=range(columns)[-len(window.steps) - 1 :]))

    def given(view: View[int]) -> Panel:
        drawn = tokens.grid(view, tokens.cell).block()
        return panel(view.screen, "wide", "wide", shape("BTF", trip.wide.shape), drawn)

    def data(view: View[int]) -> Panel:
        drawn = flat(view.screen, tokens.runs(packing, tokens.cell))
        return panel(
            view.screen, "data", "repacked.data", shape("NF", packing.packed.data.shape), drawn
        )

    def returned(view: View[int]) -> Panel:
        def cell(b: int, t: int) -> Cell:
            drawn = tokens.cell(b, t)
            if t < kept:
                return drawn
            return replace(drawn, style="pad lit" if t < view.state else "future")

        name, tensor = ("back", trip.back) if view.state == kept else ("full", trip.wide)
        drawn = tokens.grid(view, cell).block()
        return panel(view.screen, "back", name, shape("BTF", tensor.shape), drawn)

    timeline.draw(given)
    timeline.draw(data)
    timeline.draw(returned, lambda count: count)
