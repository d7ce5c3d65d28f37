"""Sorting as crossing lines, the staircase with its two kinds of total, and `data`."""

from collections.abc import Mapping

from seqviz.draw.layout import Block
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import (
    TICK_HEIGHT,
    Cell,
    Size,
    Totals,
    colour,
    draw_cell,
    listed,
    panel,
    shape,
)
from seqviz.draw.svg import appears, group, label, lit, path, since
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, rows_named
from seqviz.lessons.pack.steps import (
    PACK,
    SORT,
    add_column_steps,
    data_panel,
    read_once,
    sort_step,
)
from seqviz.messages import Message, msg
from seqviz.tensors.packing import Packing

CELLS_PER_TOKEN = 5
TITLE = msg("Pack: read the grid column by column")
COUNT = msg("Count")
WIRES_WIDTH = 190


def _first_gap(packing: Packing) -> tuple[int, list[int]] | None:
    """The first step whose running rows are not the top rows of the unsorted grid."""
    lengths = packing.batch.lengths
    for t in sorted(set(lengths))[:-1]:
        running = [b for b, length in enumerate(lengths) if length > t]
        if running[-1] != len(running) - 1:
            return t, running
    return None


def _why_sort(gap: tuple[int, list[int]] | None) -> Message:
    if gap is None:
        return msg(
            "Each step takes the top rows of the grid, which works here because the rows are "
            "already longest first."
        )
    return msg(
        "Each step takes the top rows of the grid, but at t = {t} the rows still running are "
        "b = {rows}: they have to be sorted first.",
        t=gap[0],
        rows=rows_named(gap[1]),
    )


def pack_scene(packing: Packing, window: Window, code: Mapping[str, str]) -> Scene:
    batch, padding = packing.batch, packing.padding
    tokens = Tokens(batch, window)
    scene = Scene(TITLE, code, details=tokens.addresses(packing))
    gap = _first_gap(packing)

    scene.add_step(Step("padded", msg("Padded"), _why_sort(gap), "pad", ("padded", "sorted")))
    sorted_at = scene.add_step(sort_step(packing))
    caption = msg(
        "`unsorted_indices` is the way back, {rank}: it says in which sorted row each original "
        "row now stands.",
        rank=listed(packing.rank),
    )
    question = msg("What is `unsorted_indices`?")
    unsorted_at = scene.add_step(
        Step(
            "unsort",
            SORT,
            caption,
            "unsort",
            ("padded", "wires"),
            question,
            answer=[listed(packing.rank)],
        )
    )
    caption = msg(
        "Count the staircase across for the lengths, {lengths}, and down for `batch_sizes`, "
        "{sizes}.",
        lengths=listed([batch.lengths[b] for b in packing.order], 8),
        sizes=listed(packing.batch_sizes, 10),
    )
    question = msg("Predict `batch_sizes`: how many tokens stand in each column?")
    answer = [listed(packing.batch_sizes, 10)]
    sizes_at = scene.add_step(
        Step("sizes", COUNT, caption, "sizes", ("sorted",), question, answer=answer)
    )
    caption = msg(
        "The lengths and `batch_sizes` both add up to {total}, so `data` needs {total} places.",
        total=packing.offsets[-1],
    )
    question, answer = msg("How long will `data` be?"), [str(packing.offsets[-1])]
    total_at = scene.add_step(
        Step("total", COUNT, caption, "sizes", ("sorted", "data"), question, answer=answer)
    )
    packed_at = add_column_steps(scene, packing, tokens)
    caption = msg(
        "`data` holds the {total} real tokens, one time step after another, and none of the "
        "{pads} padding cells.",
        total=packing.offsets[-1],
        pads=padding.pad_cells,
    )
    done_at = scene.add_step(Step("packed", PACK, caption, "pack", ("sorted", "data")))

    def padded_cell(b: int, t: int) -> Cell:
        return tokens.cell(b, t, lit(0) if gap and t == gap[0] and b in gap[1] else ())

    def sorted_cell(b: int, t: int) -> Cell:
        read = read_once(packed_at[t], done_at) if tokens.is_real(b, t) else ()
        return tokens.cell(b, t, since(sorted_at) + read, "padded")

    lengths = [
        Cell(str(batch.lengths[b]), style="total", spans=since(sorted_at) + lit(sizes_at))
        for b in tokens.in_view(packing.order)
    ]
    sizes = [
        Cell(str(packing.batch_sizes[t]), None, "total", "", appears(sizes_at) + lit(packed_at[t]))
        for t in window.steps
    ]
    staircase = tokens.grid(
        sorted_cell,
        packing.order,
        row_spans=since(sorted_at),
        side=Totals("lengths", lengths),
        foot=Totals("batch_sizes", sizes),
    )
    scene.add(overview(window))
    padded_shape = shape("BTF", padding.padded.shape)
    scene.add(panel("padded", "padded", padded_shape, tokens.input_grid(padded_cell)))
    scene.add(panel("wires", "", "", _wires(packing, tokens, sorted_at, unsorted_at)))
    scene.add(panel("sorted", msg("sorted"), msg("longest first"), staircase))
    scene.add(data_panel(packing, tokens, packed_at, total_at))
    for b in window.rows:
        scene.details[f"row {b}"] = msg(
            "Row {b} moves to sorted row {row}: `unsorted_indices[{b}]` is {row}, and "
            "`sorted_indices[{row}]` is {b}.",
            b=b,
            row=packing.rank[b],
        )
    return scene


def _wires(packing: Packing, tokens: Tokens, sorted_at: int, unsorted_at: int) -> Block:
    size = Size(36, tokens.size.height)
    right = WIRES_WIDTH - size.width
    nodes = [
        label(0, 11, "unsorted_indices", "tick start"),
        label(WIRES_WIDTH, 11, "sorted_indices", "tick end"),
    ]
    ordered = tokens.in_view(packing.order)
    for row, b in enumerate(tokens.window.rows):
        start, end = (TICK_HEIGHT + size.height * r for r in (row, ordered.index(b)))
        y0, y1, bend = start + size.height / 2 - 1, end + size.height / 2 - 1, WIRES_WIDTH / 2
        curve = f"M{size.width - 2} {y0}C{bend} {y0} {bend} {y1} {right - 1} {y1}"
        wire = path(curve, "wire", since(sorted_at))
        wire.attributes["color"] = colour(b)
        back = Cell(str(packing.rank[b]), b, key=f"row {b}", spans=appears(unsorted_at))
        forth = Cell(str(b), b, key=f"row {b}", spans=appears(sorted_at))
        nodes += [wire, draw_cell(back, 0, start, size), draw_cell(forth, right, end, size)]
    return Block(group(nodes), WIRES_WIDTH, TICK_HEIGHT + size.height * len(ordered))
