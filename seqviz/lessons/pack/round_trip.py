"""There and back on one timeline, for a notebook: list, pad, sort, pack, unpack."""

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, Totals, listed, panel, shape
from seqviz.draw.svg import appears, since
from seqviz.draw.window import choose_window, overview
from seqviz.figures.as_given import add_as_given
from seqviz.figures.tokens import Tokens, cell_cost
from seqviz.lessons.pack.steps import add_column_steps, data_panel, read_once, sort_step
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

    scene.add_step(
        Step("list", msg("Sequences"), list_caption(padding), "list", ("list", "padded"))
    )
    padded_shape = shape("BTF", padding.padded.shape)
    question = msg("What shape does the padded tensor have?")
    padded_at = scene.add_step(
        Step(
            "pad",
            msg("Pad"),
            pad_caption(padding),
            "pad",
            ("list", "padded"),
            question,
            answer=[padded_shape],
        )
    )
    sorted_at = scene.add_step(sort_step(packing, "pack"))
    packed_at = add_column_steps(scene, packing, tokens)
    caption = msg(
        "Unpacking puts the {count} packed rows back into a {shape} grid, in the original order, "
        "with {fill} in the padding.",
        count=packing.offsets[-1],
        shape=padded_shape,
        fill=padding.value,
    )
    unpacked_at = scene.add_step(
        Step("unpack", msg("Unpack"), caption, "unpack", ("data", "unpacked"))
    )

    def sorted_cell(b: int, t: int) -> Cell:
        spans = since(sorted_at)
        if tokens.is_real(b, t):
            spans += read_once(packed_at[t], max(packed_at.values()) + 1)
        return tokens.cell(b, t, spans, "padded")

    sizes = [
        Cell(str(packing.batch_sizes[t]), style="total", spans=appears(packed_at[t]))
        for t in window.steps
    ]
    ragged = tokens.grid(lambda b, t: tokens.cell(b, t) if tokens.is_real(b, t) else None)
    padded = tokens.grid(lambda b, t: tokens.cell(b, t, since(padded_at), "list"))
    ordered = tokens.grid(
        sorted_cell, packing.order, row_spans=since(sorted_at), foot=Totals("batch_sizes", sizes)
    )

    scene.add(overview(window))
    scene.add(panel("list", "sequences", msg("a list of {n}", n=packing.batch.size), ragged))
    scene.add(panel("padded", "padded", padded_shape, padded, since(padded_at)))
    scene.add(panel("sorted", msg("sorted"), msg("bottom row: `batch_sizes`"), ordered))
    back = tokens.grid(lambda b, t: tokens.cell(b, t, since(unpacked_at), "data"))
    scene.add(data_panel(packing, tokens, packed_at))
    scene.add(panel("unpacked", "unpacked", padded_shape, back, since(unpacked_at)))
    add_as_given(scene, packing.batch)
    return scene
