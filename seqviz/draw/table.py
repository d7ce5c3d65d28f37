"""Two grids that many pictures need: a plain table of cells, and a flat tensor in runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from seqviz.draw.fitting import HEAD, Spacing, Track
from seqviz.draw.grid import TOKENS, Grid
from seqviz.draw.layout import Block
from seqviz.draw.marks import Box, Mark, cell_mark, text_mark
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell
from seqviz.draw.svg import Node, Spans, group, rect
from seqviz.draw.timeline import still_view
from seqviz.messages import Message

RUN_GAP = 9
MOST_INDEXED = 32  # a longer flat tensor takes so many lines that its indices must go
FINGER = Track(TOKENS, (34, 34))
FINGER_WIDTH = 42


@dataclass(frozen=True)
class Totals:
    """One more column or row of a table, such as `lengths`."""

    name: str | Message
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Run:
    """Neighbours in a flat tensor, each with its index."""

    name: str
    cells: Sequence[tuple[int, Cell]]
    spans: Spans = ()  # of its name and its indices


def table(
    screen: Screen,
    cells: Sequence[Sequence[Cell | None]],
    rows: Sequence[str] = (),
    columns: Sequence[str | Message] = (),
    *,
    side: Totals | None = None,
    foot: Totals | None = None,
    for_fingers: bool = False,
    room_for: Sequence[Cell] = (),
) -> Block:
    """Its rows stay rows on every screen, and wrap where they are too long.

    `room_for` has a cell for each column, which is not drawn. Tables that share them line up.
    """
    steps = range(max([len(columns), *map(len, cells)]))
    grid = Grid(
        still_view(screen),
        range(len(cells)),
        steps,
        [FINGER if for_fingers else Track(TOKENS)],
        after=["side"],
        time="across",
        spacing=Spacing(widest_step=FINGER_WIDTH if for_fingers else 30),
        lanes_are_sequences=False,
    )
    for r, name in enumerate(rows):
        grid.name(r, name)
    for c, heading in enumerate(columns):
        grid.put(HEAD, c, text_mark(screen.say(heading)), "")
    for c, widest in enumerate(room_for):
        grid.put(0, c, cell_mark(widest)._replace(draw=lambda _: group([])))
    for r, row in enumerate(cells):
        for c, cell in enumerate(row):
            grid.cell(r, c, cell)
    if side:
        grid.caption("side", side.name)
        for r, cell in enumerate(side.cells):
            grid.cell(r, "side", cell)
    if foot:
        grid.name_totals(foot.name)
        for c, cell in enumerate(foot.cells):
            grid.total(c, cell_mark(cell))
    return grid.block()


def flat(screen: Screen, runs: Sequence[Run], *, for_fingers: bool = False) -> Block:
    """One line of cells, which wraps. Each run is underlined and named."""
    places = [(r, n) for r, run in enumerate(runs) for n in range(len(run.cells))]
    track = FINGER if for_fingers else Track(TOKENS, (22, 22))
    spacing = Spacing((1, 1), foot=(16, 16), widest_step=FINGER_WIDTH if for_fingers else 30)
    grid = Grid(
        still_view(screen),
        [0],
        places,
        [track],
        time="across",
        spacing=spacing,
        lanes_are_sequences=False,
    )
    for r, n in places:
        run, (index, cell) = runs[r], runs[r].cells[n]
        grid.cell(0, (r, n), cell)
        if len(places) <= MOST_INDEXED:
            grid.put(HEAD, (r, n), text_mark(str(index), spans=run.spans), "")
        grid.total((r, n), _underline(run, n))
        if not n:
            grid.gap_before((r, n), RUN_GAP)
    return grid.block()


def _underline(run: Run, n: int) -> Mark:
    name = text_mark(run.name, "tick start")

    def draw(box: Box) -> Node:
        reach = 0 if n == len(run.cells) - 1 else Spacing.step_gap
        rule = rect(box.x, box.y + 1, box.width + reach, 1.5, "rule")
        named = [] if n else [name.draw(box.part((0, 1), (0.25, 1)))]
        return group([rule, *named], spans=run.spans)

    return Mark(draw, room=0 if n else name.room)
