"""The whole journey on one timeline: list, pad, sort, pack, recurrent network, unpack."""

from collections.abc import Mapping

from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, Totals, listed, panel, shape
from seqviz.draw.svg import appears, since
from seqviz.draw.window import Window, overview
from seqviz.lessons.common.pack_steps import add_column_steps, data_panel, read_once, sort_step
from seqviz.lessons.common.packing import Packing
from seqviz.lessons.common.padding import Padding
from seqviz.lessons.common.tokens import Tokens
from seqviz.messages import Message, msg, msg_n, verbatim

CELLS_PER_TOKEN = 7  # six panels, and the addresses weigh as much as one more
TITLE = msg("From ragged sequences to an LSTM, and back")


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


def walkthrough_scene(
    packing: Packing, output: PackedSequence | None, window: Window, code: Mapping[str, str]
) -> Scene:
    """Without `output`, the tokens themselves are unpacked again."""
    padding = packing.padding
    tokens = Tokens(packing.batch, window, () if output is None else ("−0.00",))
    scene = Scene(TITLE if output else msg("From ragged sequences to packed data, and back"), code)
    scene.details = tokens.addresses(packing)

    scene.add_step(
        Step("list", msg("Sequences"), list_caption(padding), "list", ("list", "padded"))
    )
    question = msg("What shape does the padded tensor have?")
    padded_at = scene.add_step(
        Step("pad", msg("Pad"), pad_caption(padding), "pad", ("list", "padded"), question)
    )
    sorted_at = scene.add_step(sort_step(packing, "pack"))
    packed_at = add_column_steps(scene, packing, tokens)
    run_at = _add_network_steps(scene, packing, window) if output else {}
    unpacked, _ = pad_packed_sequence(
        output or packing.packed, True, 0 if output else padding.value
    )
    source = "output" if output else "data"
    caption = msg(
        "Unpacking puts the {count} packed rows back into a {shape} grid, in the original order, "
        "with {fill} in the padding.",
        count=packing.offsets[-1],
        shape=shape("BTH" if output else "BTF", unpacked.shape),
        fill=0 if output else padding.value,
    )
    question = msg("In what order do the rows come back?")
    unpacked_at = scene.add_step(
        Step("unpack", msg("Unpack"), caption, "unpack", (source, "unpacked"), question)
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
    padded_shape = shape("BTF", padding.padded.shape)

    scene.add(overview(window))
    scene.add(panel("list", "sequences", msg("a list of {n}", n=packing.batch.size), ragged))
    scene.add(panel("padded", "padded", padded_shape, padded, since(padded_at)))
    scene.add(panel("sorted", msg("sorted"), msg("bottom row: `batch_sizes`"), ordered))
    data = data_panel(packing, tokens, packed_at, run_at)
    if output is None:
        back = tokens.grid(lambda b, t: tokens.cell(b, t, since(unpacked_at), source))
        scene.add(data)
        scene.add(panel("unpacked", "unpacked", padded_shape, back, since(unpacked_at)))
        return scene

    states = _first_unit(unpacked, window)
    blocks = tokens.strip(
        packing,
        lambda b, t: tokens.state(b, t, states[b, t], appears(run_at[t]), "data"),
        lambda t: since(run_at[t]),
    )
    back = tokens.grid(lambda b, t: tokens.state(b, t, states[b, t], since(unpacked_at), source))
    note = msg("{shape}, unit 0 shown", shape=shape("NH", output.data.shape))
    scene.add(data, panel("output", "output.data", note, blocks))
    scene.add(panel("unpacked", "unpacked", shape("BTH", unpacked.shape), back, since(unpacked_at)))
    return scene


def _first_unit(rows: Tensor, window: Window) -> dict[tuple[int, int], float]:
    values = rows[..., 0].tolist()
    return {(b, t): values[b][t] for b in window.rows for t in window.steps}


def _add_network_steps(scene: Scene, packing: Packing, window: Window) -> dict[int, int]:
    at = {}
    for t in window.steps:
        running = packing.batch_sizes[t]
        reads = f"data[{packing.offsets[t]}:{packing.offsets[t + 1]}]"
        if done := packing.batch.size - running:
            caption = msg_n(
                "At t = {t} the LSTM reads `{reads}` and updates {running} of the {size} states; "
                "the finished sequence keeps its own.",
                "At t = {t} the LSTM reads `{reads}` and updates {running} of the {size} states; "
                "the {n} finished sequences keep theirs.",
                done,
                t=t,
                reads=reads,
                running=running,
                size=packing.batch.size,
            )
        else:
            caption = msg(
                "At t = {t} the LSTM reads `{reads}` and updates the state of every sequence.",
                t=t,
                reads=reads,
            )
        question = msg("Which slice of `data` is read at t = {t}?", t=t)
        at[t] = scene.add_step(
            Step(f"lstm.{t}", verbatim("LSTM"), caption, "run", ("data", "output"), question)
        )
    return at
