"""There and back on one timeline, for a notebook: list, pad, sort, pack, unpack."""

from dataclasses import replace
from functools import partial

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import listed, panel, shape
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import choose_window, overview
from seqviz.figures.as_given import add_as_given
from seqviz.figures.tokens import Tokens, cell_cost
from seqviz.lessons.pack.steps import (
    Stage,
    State,
    add_column_steps,
    data_panel,
    since,
    sort_step,
    sorted_panel,
)
from seqviz.listings.script import LENGTHS, PACK, options, pad_call
from seqviz.messages import Message, msg
from seqviz.tensors.packing import Packing
from seqviz.tensors.padding import Padding

CELLS_PER_TOKEN = 6  # five panels, and the addresses weigh as much as one more
TITLE = msg("From ragged sequences to packed data, and back")


def list_caption(padding: Padding) -> Message:
    lengths = padding.batch.lengths
    if len(lengths) == 1:
        return msg(
            "One sequence of length {length} needs no padding: add a shorter or longer one to see "
            "why packing exists.",
            length=lengths[0],
        )
    if not padding.pad_cells:
        return msg(
            "All {count} sequences have length {length}, so nothing needs padding: shorten one to "
            "see why packing exists.",
            count=len(lengths),
            length=lengths[0],
        )
    return msg(
        "Lengths {lengths} fit one tensor only with padding, which would change an LSTM's "
        "answer: packing lets it skip the padding.",
        lengths=listed(lengths, 8),
    )


def pad_caption(padding: Padding) -> Message:
    return msg(
        "Every row is filled out to the longest, T = {longest}: {pads} of the {cells} cells "
        "({share:.0%}) are padding.",
        longest=padding.batch.longest,
        pads=padding.pad_cells,
        cells=padding.cells,
        share=padding.pad_cells / padding.cells,
    )


def _lines(packing: Packing) -> dict[str, str]:
    fill = options(padding_value=(packing.batch.pad_id, 0))
    return {
        "list": LENGTHS,
        "pad": f"padded = {pad_call(packing.batch)}",
        "pack": PACK,
        "unpack": f"unpacked, _ = pad_packed_sequence(packed, batch_first=True{fill})",
    }


def round_trip_scene(packing: Packing, *, with_code: bool) -> Scene:
    padding, window = (
        packing.padding,
        choose_window(packing.batch.lengths, CELLS_PER_TOKEN * cell_cost(packing.batch)),
    )
    tokens = Tokens(packing.batch, window)
    scene = Scene(TITLE, _lines(packing) if with_code else {})
    scene.details = tokens.addresses(packing)

    timeline, padded_shape = Timeline[State](scene), shape("BTF", padding.padded.shape)
    timeline.add(State(Stage.LIST), Step("list", msg("Sequences"), list_caption(padding), "list"))
    question, caption = msg("What shape does the padded tensor have?"), pad_caption(padding)
    step = Step("pad", msg("Pad"), caption, "pad", (), question, answer=[padded_shape])
    timeline.add(State(Stage.PADDED), step)
    timeline.add(
        State(Stage.SORTED), replace(sort_step(packing, "pack"), panels=("padded", "sorted"))
    )
    add_column_steps(timeline, packing, tokens)
    caption = msg(
        "Unpacking puts the {count} packed rows back into a {shape} grid, in the original order, "
        "with {fill} in the padding.",
        count=packing.offsets[-1],
        shape=padded_shape,
        fill=padding.value,
    )
    step = Step("unpack", msg("Unpack"), caption, "unpack", ("data", "unpacked"))
    timeline.add(State(Stage.UNPACKED), step)

    def ragged(view: View[State]) -> Panel:
        note = msg("a list of {n}", n=packing.batch.size)
        return panel(view.screen, "list", "sequences", note, tokens.grid(view, tokens.real).block())

    def rectangle(name: str, source: str, view: View[State]) -> Panel:
        grid = tokens.grid(view, partial(tokens.cell, source=source))
        return panel(view.screen, name, name, padded_shape, grid.block())

    scene.add(overview(window))
    timeline.draw(ragged)
    timeline.draw(partial(rectangle, "padded", "list"), since(Stage.PADDED))
    timeline.draw(partial(sorted_panel, packing, tokens), since(Stage.SORTED))
    timeline.draw(partial(data_panel, packing, tokens), since(Stage.PACKING))
    timeline.draw(partial(rectangle, "unpacked", "data"), since(Stage.UNPACKED))
    add_as_given(scene, packing.batch)
    return scene
