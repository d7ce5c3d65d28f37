"""The steps and panels of packing, shared by this lesson and the notebook's round trip."""

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, listed, panel, shape
from seqviz.draw.svg import END, appears, since
from seqviz.figures.tokens import Spans, Tokens
from seqviz.messages import Message, msg, msg_n
from seqviz.tensors.packing import Packing

SORT, PACK = msg("Sort"), msg("Pack")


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
    panels, answer = ("padded", "wires", "sorted"), [listed(packing.order)]
    return Step("sort", SORT, sort_caption(packing), line, panels, question, answer=answer)


def add_column_steps(scene: Scene, packing: Packing, tokens: Tokens) -> dict[int, int]:
    """One step for each column in view; gives t → its place on the timeline."""
    at = {}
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
        at[t] = scene.add_step(
            Step(f"pack.{t}", PACK, caption, "pack", ("sorted", "data"), question, answer=answer)
        )
    return at


def read_once(step: int, until: int = END) -> Spans:
    """For a cell that is lit while it is read, and faded after."""
    return (("lit", step, step + 1), ("dim", step + 1, until))


def data_panel(packing: Packing, tokens: Tokens, at: dict[int, int], sized_at: int = 0) -> Panel:
    """`data` fills at the steps in `at`, and its shape is told at `sized_at`."""

    def cell(b: int, t: int) -> Cell:
        return tokens.cell(b, t, appears(at[t]), "sorted")

    blocks = tokens.strip(packing, cell, lambda t: since(at[t]))
    return panel(
        "data", "packed.data", shape("NF", packing.packed.data.shape), blocks, since(sized_at)
    )
