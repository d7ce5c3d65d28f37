"""A batch that was padded too wide comes back narrower, unless `total_length` is given."""

from dataclasses import replace

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, panel, shape
from seqviz.draw.svg import appears, group, only, since
from seqviz.draw.window import Window
from seqviz.figures.tokens import Tokens
from seqviz.lessons.unpack.run import round_trip
from seqviz.messages import msg
from seqviz.tensors.packing import Packing

PANELS = ("wide", "data", "back")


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
    answer = [shape("BTF", trip.back.shape)]
    back_at = scene.add_step(
        Step("round_trip", stage, caption, "back", PANELS, question, answer=answer)
    )
    caption = msg(
        "`total_length={steps}` brings the last column back. You need it where tensors must "
        "match: a mask, labels, or the shards of `DataParallel`.",
        steps=columns,
    )
    full_at = scene.add_step(Step("total_length", stage, caption, "back", PANELS))

    # What matters here happens at the right edge.
    tokens = Tokens(packing.batch, replace(window, steps=range(columns)[-len(window.steps) - 1 :]))

    def returned(b: int, t: int) -> Cell:
        return tokens.cell(b, t, since(back_at) if t < kept else appears(full_at), "data")

    data = tokens.strip(packing, tokens.cell, lambda t: ())
    scene.add(panel("wide", "wide", shape("BTF", trip.wide.shape), tokens.grid(tokens.cell)))
    scene.add(panel("data", "repacked.data", shape("NF", packing.packed.data.shape), data))
    note = shape("BTF", trip.back.shape)
    drawn = tokens.grid(returned)
    drawn = replace(drawn, node=group([drawn.node], spans=since(back_at)))
    scene.add(panel("back", "back", note, drawn, only(back_at, full_at)))
    scene.apart = PANELS
