"""Sorting as crossing lines, the staircase with its two kinds of total, and `data`."""

from collections.abc import Mapping
from functools import partial

from seqviz.draw.fitting import Spacing
from seqviz.draw.grid import TOKENS, BoxAt, Grid
from seqviz.draw.layout import Panel
from seqviz.draw.marks import cell_mark
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, listed, panel, shape
from seqviz.draw.svg import Node, kind, path
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import HALF, Tokens, rows_named
from seqviz.lessons.pack.steps import (
    PACK,
    SORT,
    Stage,
    State,
    add_column_steps,
    data_panel,
    since,
    sort_step,
    sorted_panel,
)
from seqviz.messages import Message, msg
from seqviz.tensors.packing import Packing

CELLS_PER_TOKEN = 5
TITLE = msg("Pack: read the grid column by column")
COUNT = msg("Count")
CELL_SHARE = 0.375  # of an index's column; its wire takes the rest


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
    timeline, gap = Timeline[State](scene), _first_gap(packing)

    timeline.add(State(Stage.PADDED), Step("padded", msg("Padded"), _why_sort(gap), "pad"))
    timeline.add(State(Stage.SORTED), sort_step(packing))
    caption = msg(
        "`unsorted_indices` is the way back, {rank}: it says in which sorted row each original "
        "row now stands.",
        rank=listed(packing.rank),
    )
    question, answer = msg("What is `unsorted_indices`?"), [listed(packing.rank)]
    step = Step("unsort", SORT, caption, "unsort", ("padded", "wires"), question, answer=answer)
    timeline.add(State(Stage.UNSORTED), step)
    caption = msg(
        "Count the staircase across for the lengths, {lengths}, and down for `batch_sizes`, "
        "{sizes}.",
        lengths=listed([batch.lengths[b] for b in packing.order], 8),
        sizes=listed(packing.batch_sizes, 16),
    )
    question = msg("Predict `batch_sizes`: how many tokens stand in each column?")
    answer = [listed(packing.batch_sizes, 16)]
    step = Step("sizes", COUNT, caption, "sizes", ("sorted",), question, answer=answer)
    timeline.add(State(Stage.SIZES), step)
    caption = msg(
        "The lengths and `batch_sizes` both add up to {total}, so `data` needs {total} places.",
        total=packing.offsets[-1],
    )
    question, answer = msg("How long will `data` be?"), [str(packing.offsets[-1])]
    step = Step("total", COUNT, caption, "sizes", ("sorted", "data"), question, answer=answer)
    timeline.add(State(Stage.TOTAL), step)
    add_column_steps(timeline, packing, tokens)
    caption = msg(
        "`data` holds the {total} real tokens, one time step after another, and none of the "
        "{pads} padding cells.",
        total=packing.offsets[-1],
        pads=padding.pad_cells,
    )
    step = Step("packed", PACK, caption, "pack", ("sorted", "data"))
    scene.opens_on = timeline.add(State(Stage.PACKED), step)

    def padded(view: View[State]) -> Panel:
        lit = view.when("lit", lambda state: state.stage == Stage.PADDED)

        def cell(b: int, t: int) -> Cell:
            return tokens.cell(b, t, lit if gap and t == gap[0] and b in gap[1] else ())

        drawn = tokens.grid(view, cell, is_editable=True).block()
        return panel(view.screen, "padded", "padded", shape("BTF", padding.padded.shape), drawn)

    scene.add(overview(window))
    timeline.draw(padded)
    timeline.draw(partial(_wires, packing, tokens), since(Stage.SORTED))
    timeline.draw(partial(sorted_panel, packing, tokens), since(Stage.SORTED))
    timeline.draw(partial(data_panel, packing, tokens), since(Stage.TOTAL))
    for b in window.rows:
        scene.details[f"row {b}"] = msg(
            "Row {b} moves to sorted row {row}: `unsorted_indices[{b}]` is {row}, and "
            "`sorted_indices[{row}]` is {b}.",
            b=b,
            row=packing.rank[b],
        )
    return scene


def _wires(packing: Packing, tokens: Tokens, view: View[State]) -> Panel:
    """From each row's place in the batch to its place among the sorted rows."""
    rows, ordered = list(tokens.window.rows), tokens.in_view(packing.order)
    ends = ("unsorted_indices", "sorted_indices")
    grid = Grid(view, rows, (), [tokens.track], after=ends, time="across", spacing=Spacing())
    for name in ends:
        grid.caption(name, name)

    def wire(b: int, at: BoxAt) -> list[Node]:
        left, right = (at(TOKENS, name) for name in ends)
        drop = (ordered.index(b) - rows.index(b)) * (left.height + HALF.lane_gap[0])
        (x0, y0), (x1, _) = left.at(CELL_SHARE, 0.5), right.at(1 - CELL_SHARE, 0.5)
        bend, y1 = (x0 + x1) / 2, y0 + drop
        return [
            kind(
                "wire",
                path(f"M{x0:g} {y0:g}C{bend:g} {y0:g} {bend:g} {y1:g} {x1:g} {y1:g}", "wire"),
            )
        ]

    def put(row: int, name: str, cell: Cell, along: tuple[float, float]) -> None:
        mark = cell_mark(cell)
        grid.put(row, name, mark._replace(draw=lambda box: mark.draw(box.part(along))))

    told = view.once(lambda state: state.stage >= Stage.UNSORTED)
    for b, there in zip(rows, ordered, strict=True):
        back = told + view.when("lit", lambda state: state.stage == Stage.UNSORTED)
        forth = view.when("lit", lambda state: state.stage == Stage.SORTED)
        put(b, ends[0], Cell(str(packing.rank[b]), b, key=f"row {b}", spans=back), (0, CELL_SHARE))
        put(
            b,
            ends[1],
            Cell(str(there), there, key=f"row {there}", spans=forth),
            (1 - CELL_SHARE, 1),
        )
        grid.under(b, partial(wire, b))
    return panel(view.screen, "wires", "", "", grid.block())
