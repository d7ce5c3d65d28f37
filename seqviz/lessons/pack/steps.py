"""The steps and panels of packing, shared by this lesson and the notebook's round trip."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto

from seqviz.draw.layout import Panel
from seqviz.draw.marks import cell_mark
from seqviz.draw.scene import Step
from seqviz.draw.shapes import Cell, listed, panel, shape
from seqviz.draw.svg import Spans
from seqviz.draw.table import flat
from seqviz.draw.timeline import Timeline, View
from seqviz.figures.tokens import SIDE, Tokens
from seqviz.messages import Message, msg, msg_n
from seqviz.tensors.packing import Packing

SORT, PACK = msg("Sort"), msg("Pack")


class Stage(IntEnum):
    LIST = auto()
    PADDED = auto()
    SORTED = auto()
    UNSORTED = auto()
    SIZES = auto()
    TOTAL = auto()
    PACKING = auto()
    PACKED = auto()
    UNPACKED = auto()


@dataclass(frozen=True)
class State:
    stage: Stage
    column: int = -1  # the one that is being packed

    def has_packed(self, t: int) -> bool:
        return self.stage > Stage.PACKING or t <= self.column


def since(stage: Stage) -> Callable[[State], bool | None]:
    """The view of a panel that comes into sight at `stage`."""
    return lambda state: state.stage >= stage or None


def sort_caption(packing: Packing) -> Message:
    if packing.packed.sorted_indices is None:
        return msg("The rows were already longest first, so both index tensors are `None`.")
    if packing.order == sorted(packing.order):
        return msg(
            "The rows are already longest first, so sorting moves nothing: "
            "`sorted_indices` is {order}.",
            order=listed(packing.order),
        )
    return msg(
        "The rows are sorted longest first, so the ones still running are always at the top: "
        "`sorted_indices` is {order}.",
        order=listed(packing.order),
    )


def sort_step(packing: Packing, line: str = "sort") -> Step:
    question = msg("Sorted longest first, in what order do the rows stand?")
    panels, answer = ("wires", "sorted"), [listed(packing.order)]
    return Step("sort", SORT, sort_caption(packing), line, panels, question, answer=answer)


def add_column_steps(timeline: Timeline[State], packing: Packing, tokens: Tokens) -> None:
    for t in tokens.window.steps:
        caption = msg_n(
            "One sequence is still running at t = {t}, so `batch_sizes[{t}]` is {n} and its token "
            "goes to `data[{start}:{stop}]`.",
            "{n} sequences are still running at t = {t}, so `batch_sizes[{t}]` is {n} and their "
            "tokens go to `data[{start}:{stop}]`.",
            packing.batch_sizes[t],
            t=t,
            start=packing.offsets[t],
            stop=packing.offsets[t + 1],
        )
        question = msg("Which tokens go into `data` next, and into which slice?")
        answer = [f"[{packing.offsets[t]}:{packing.offsets[t + 1]}]"]
        step = Step(f"pack.{t}", PACK, caption, "pack", ("sorted", "data"), question, answer=answer)
        timeline.add(State(Stage.PACKING, t), step)


def _lit_at(view: View[State], t: int) -> Spans:
    return view.when("lit", lambda state: state.column == t)


def sorted_panel(packing: Packing, tokens: Tokens, view: View[State]) -> Panel:
    """The staircase. A column is lit while it is read, and faded after."""
    steps = tokens.window.steps
    read = {t: _lit_at(view, t) + view.when("dim", lambda s, t=t: t < s.column) for t in steps}  # type: ignore[misc]
    grid = tokens.grid(
        view,
        lambda b, t: tokens.cell(b, t, read[t] if tokens.is_real(b, t) else (), "padded"),
        packing.order,
    )
    counting = view.when("lit", lambda state: state.stage == Stage.SIZES)
    counted = view.once(lambda state: state.stage >= Stage.SIZES)
    grid.caption(SIDE, "lengths")
    for b in tokens.window.rows:
        grid.cell(b, SIDE, Cell(str(packing.batch.lengths[b]), style="total", spans=counting))
    grid.name_totals("batch_sizes")
    for t in steps:
        spans = counted + counting + _lit_at(view, t)
        grid.total(t, cell_mark(Cell(str(packing.batch_sizes[t]), style="total", spans=spans)))
    return panel(view.screen, "sorted", msg("sorted"), msg("longest first"), grid.block())


def data_panel(packing: Packing, tokens: Tokens, view: View[State]) -> Panel:
    filled = {t: view.once(lambda s, t=t: s.has_packed(t)) for t in tokens.window.steps}  # type: ignore[misc]
    spans = {t: own + _lit_at(view, t) for t, own in filled.items()}
    runs = tokens.runs(
        packing, lambda b, t: tokens.cell(b, t, spans[t], "sorted"), filled.__getitem__
    )
    note = shape("NF", packing.packed.data.shape)
    return panel(view.screen, "data", "packed.data", note, flat(view.screen, runs))
