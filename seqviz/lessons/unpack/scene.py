"""Packed output goes back into rows, and three candidates for the last state are compared."""

from collections.abc import Mapping
from dataclasses import replace

from torch import Tensor

from seqviz.draw.layout import Block
from seqviz.draw.scene import Scene, Step, still
from seqviz.draw.shapes import Cell, Size, grid, listed, panel, shape, ticks, typed_number
from seqviz.draw.svg import appears, group, lit, since
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, key, pass_name, quoted
from seqviz.lessons.unpack.run import Unpacking
from seqviz.messages import Message, msg, verbatim
from seqviz.networks.recurrent import differs

CELLS_PER_TOKEN = 8
TITLE = msg("Unpack: get your rows, and the right last state, back")
LAST = ("unpacked", "last")


def _index(result: Unpacking, b: object, t: object) -> str:
    return f"{b}, {t}" if result.batch_first else f"{t}, {b}"


def _details(result: Unpacking, tokens: Tokens) -> dict[str, Message]:
    packing, details = result.packing, {}
    for b in tokens.window.rows:
        for t in tokens.window.steps:
            if tokens.is_real(b, t):
                details[key(b, t)] = msg(
                    "The output for {token}: `output.data[{index}]` ↔ `unpacked[{where}]`",
                    token=quoted(packing.batch, b, t),
                    index=packing.index(b, t),
                    where=_index(result, b, t),
                )
            else:
                details[key(b, t)] = msg(
                    "`unpacked[{where}]` is `padding_value`; the network never computed it.",
                    where=_index(result, b, t),
                )
    return details


def _gather_caption(result: Unpacking) -> Message:
    where = _index(result, "b", "length - 1")
    if result.architecture.bidirectional:
        return msg(
            "`unpacked[{where}]` matches `h_n` only in its forward half: the reverse pass ends "
            "at t = 0.",
            where=where,
        )
    return msg(
        "Each sequence's last state stands at its own last token, `unpacked[{where}]`, and "
        "`h_n[-1]` holds exactly these.",
        where=where,
    )


def _column_caption(result: Unpacking) -> Message:
    where, size = _index(result, ":", -1), result.packing.batch.size
    short = sum(length < result.rows.shape[1] for length in result.packing.batch.lengths)
    if not short:
        return msg(
            "`unpacked[{where}]` holds no padding here, but only because every row is full.",
            where=where,
        )
    return msg(
        "`unpacked[{where}]` is the classic mistake: for {n} of the {size} rows it is padding.",
        n=short,
        where=where,
        size=size,
    )


def unpack_scene(result: Unpacking, window: Window, code: Mapping[str, str]) -> Scene:
    packing, lengths = result.packing, result.packing.batch.lengths
    tokens = Tokens(packing.batch, window, ("−0.00", typed_number(result.value)))
    scene = Scene(TITLE, code, details=_details(result, tokens))
    states = result.rows[..., 0].tolist()
    unpacked_shape = shape("BTH" if result.batch_first else "TBH", result.unpacked.shape)

    caption = msg(
        "The output is packed like the input: {count} rows, one per real token, in time order.",
        count=packing.offsets[-1],
    )
    scene.add_step(Step("output", msg("Output"), caption, "run", ("output", "sorted")))
    caption = msg(
        "`batch_sizes`, {sizes}, cuts it into columns again, and {value:g} fills any gaps.",
        sizes=listed(packing.batch_sizes),
        value=result.value,
    )
    columns_at = scene.add_step(
        Step("columns", msg("Columns"), caption, "unpack", ("output", "sorted"))
    )
    caption = msg(
        "`unsorted_indices`, {rank}, restores the original order: the result is {shape}.",
        rank=listed(packing.rank),
        shape=unpacked_shape,
    )
    question = msg("In what order do the rows come back?")
    answer = [listed(packing.rank), unpacked_shape, " ".join(ticks("b", window.rows))]
    order_at = scene.add_step(
        Step(
            "order",
            msg("Order"),
            caption,
            "unpack",
            ("sorted", "unpacked"),
            question,
            answer=answer,
        )
    )
    stage, question = msg("Last state"), msg("Which cell holds each sequence's last state?")
    answer = ["len - 1", "length - 1"]
    last_at = scene.add_step(
        Step("last", stage, _gather_caption(result), "last", LAST, question, answer=answer)
    )
    question = msg("What does the last time step hold?")
    wrong_at = scene.add_step(
        Step(
            "wrong",
            stage,
            _column_caption(result),
            "wrong",
            LAST,
            question,
            answer=[_column_caption(result)],
            answer_marks=[] if result.architecture.bidirectional else ["wrong"],
        )
    )
    scene.opens_on = order_at
    final_step = result.rows.shape[1] - 1

    def unpacked_cell(b: int, t: int) -> Cell:
        spans = since(order_at)
        spans += lit(last_at) if t == lengths[b] - 1 else ()
        spans += lit(wrong_at) if t == final_step else ()
        return tokens.state(b, t, states[b][t], spans, "sorted")

    # Unit 0 of each direction.
    units = range(0, result.final.shape[1], result.architecture.hidden)

    def candidate(name: str, values: Tensor, at: int, ends: list[int], source: str) -> Block:
        wrong = differs(values, result.final)
        cells = [
            [
                Cell(
                    tokens.state(b, ends[b], float(values[b, unit])).text,
                    b,
                    ("" if tokens.is_real(b, ends[b]) else "pad") + " wrong" * bool(wrong[b, unit]),
                    key(b, ends[b]) if unit == 0 else "",
                    appears(at),
                    source if unit == 0 else "",
                )
                for unit in units
            ]
            for b in window.rows
        ]
        size = Size(108 // len(units), tokens.size.height)
        drawn = grid(cells, size, ticks("b", window.rows) if name == "h_n" else (), heading=name)
        return replace(drawn, node=group([drawn.node], spans=since(at)))

    ends = [length - 1 for length in lengths]
    candidates = [
        candidate("h_n", result.final, last_at, ends, ""),
        candidate(
            f"[{_index(result, 'b', 'len - 1')}]", result.at_length, last_at, ends, "unpacked"
        ),
        candidate(
            f"[{_index(result, ':', -1)}]",
            result.last_column,
            wrong_at,
            [final_step] * len(ends),
            "unpacked",
        ),
    ]
    strip = tokens.strip(packing, lambda b, t: tokens.state(b, t, states[b][t]), lambda t: ())
    note = msg("{shape}, unit 0 shown", shape=shape("NH", result.output.data.shape))
    ordered = tokens.grid(
        lambda b, t: tokens.state(b, t, states[b][t], since(columns_at), "output"),
        packing.order,
        batch_first=result.batch_first,
    )
    restored = tokens.input_grid(unpacked_cell, batch_first=result.batch_first)
    restored = replace(restored, node=group([restored.node], spans=since(order_at)))
    scene.add(overview(window))
    scene.add(panel("output", "output.data", note, strip))
    scene.add(panel("sorted", msg("sorted"), "", ordered))
    scene.add(panel("unpacked", "unpacked", unpacked_shape, restored, since(order_at)))
    note = msg("from `h_n`, or from `unpacked`")
    if result.architecture.bidirectional:
        note = msg("forward, then reverse, in each pair")
    scene.add(panel("last", msg("Last state"), note, candidates))
    return scene


def h_n_figure(result: Unpacking, window: Window) -> Scene:
    """Which row of `h_n` is which layer and direction, and which cells of the output it equals."""
    architecture, lengths = result.architecture, result.packing.batch.lengths
    tokens = Tokens(result.packing.batch, window, ("−0.00", typed_number(result.value)))
    directions, hidden = architecture.directions, architecture.hidden
    scene = still(
        msg(
            "Row `layer * directions + direction` of `h_n` is that pass's last state. Only the "
            "top layer appears in the output, at the outlined cells (unit 0 shown)."
        )
    )
    for row in range(architecture.passes):
        layer, direction = divmod(row, directions)
        on_top = layer == architecture.layers - 1 and result.is_in_output(row)
        cells = []
        for b in window.rows:
            end = 0 if direction else lengths[b] - 1
            own = f"{direction} {key(b, end)}" if on_top else f"h_n {row} {b}"
            cells.append(
                [Cell(tokens.number(float(result.h_n[row, b, 0])), b, "lit" * on_top, own)]
            )
            half = (f", {hidden}:" if direction else f", :{hidden}") if directions == 2 else ""
            scene.details[own] = (
                verbatim(f"h_n[{row}, {b}] == unpacked[{_index(result, b, end)}{half}]", code=True)
                if on_top
                else msg("`h_n[{row}, {b}]` is not in the output.", row=row, b=b)
            )
        column = grid(cells, Size(76, tokens.size.height), ticks("b", window.rows))
        scene.add(panel(f"h_n{row}", f"h_n[{row}]", pass_name(layer, direction), column))
    if architecture.passes > 1:
        scene.break_line()

    for direction in range(directions):
        values = result.rows[..., direction * hidden].tolist()

        def cell(b: int, t: int, d: int = direction, values: list[list[float]] = values) -> Cell:
            is_end = t == (0 if d else lengths[b] - 1)
            style = "lit" if is_end else "dim" if tokens.is_real(b, t) else "pad"
            text = tokens.state(b, t, values[b][t]).text
            return Cell(text, b, style, f"{d} {key(b, t)}" if is_end else "")

        drawn = tokens.grid(cell, batch_first=result.batch_first)
        half = (f"{hidden}:" if direction else f":{hidden}") if directions == 2 else ":"
        name = pass_name(architecture.layers - 1, direction)
        scene.add(panel(f"half{direction}", f"unpacked[..., {half}]", name, drawn))
    return scene
