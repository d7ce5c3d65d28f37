"""A mistake's wrong result beside the right one, and a pasted call as torch would pack it."""

from math import isfinite

from seqviz.batch import format_value
from seqviz.draw.layout import Block, Panel
from seqviz.draw.scene import Scene, Step, still
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, panel, ticks
from seqviz.draw.table import Totals, table
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import Window, overview
from seqviz.lessons.mistakes.review import Review
from seqviz.lessons.mistakes.run import Grid, Outcome
from seqviz.messages import Message, msg
from seqviz.tensors.torch_error import TorchError

TITLE = msg("Find my bug")
_LOOKS = {"token": "", "padding": "pad", "lost": "wrong dim", "kept": "pad wrong"}
_MARKS = {
    "token": msg("A real token, and it is packed."),
    "padding": msg("Padding, and it is left out."),
    "lost": msg("A real token that is lost: the length stops before it."),
    "kept": msg("Padding that is packed as if it were a token."),
}


def _result(screen: Screen, result: Grid | TorchError) -> Block:
    if isinstance(result, TorchError):
        return table(screen, [[Cell(result.kind, None, "plain wrong")]])
    by_sequence = result.rows_are_sequences
    cells = [
        [
            Cell(
                cell.text,
                b if by_sequence and cell.text else None,
                ("" if by_sequence and cell.text else "plain") + " wrong" * cell.wrong,
            )
            if cell.text or cell.wrong
            else None
            for cell in row
        ]
        for b, row in enumerate(result.rows)
    ]
    return table(screen, cells, ticks("b", range(len(cells))) if by_sequence else ())


def mistake_scene(outcome: Outcome) -> Scene:
    mistake, wrong = outcome.mistake, outcome.wrong
    code = {"wrong": f"# ✗\n{mistake.wrong}", "right": f"# ✓\n{mistake.right}"}
    scene = Scene(mistake.title, code, opens_on=1)
    timeline = Timeline[bool](scene)  # whether the right result is shown
    caption = msg("No error is raised, but the marked cells are wrong.")
    if isinstance(wrong, TorchError):
        caption = msg("torch stops the wrong line with a `{kind}`.", kind=wrong.kind)
    timeline.add(False, Step("wrong", msg("Wrong"), caption, "wrong"))
    question = msg("Why, and what is the right line?")
    answer = (mistake.why, mistake.right, outcome.right.caption)
    timeline.add(
        True, Step("right", msg("Right"), mistake.why, "right", (), question, answer=answer)
    )

    def given(screen: Screen) -> Panel:
        rows = [[Cell(str(n), b) for n in row] for b, row in enumerate(mistake.sequences)]
        return panel(
            screen, "input", "sequences", "", table(screen, rows, ticks("b", range(len(rows))))
        )

    def right(view: View[bool]) -> Panel:
        drawn = _result(view.screen, outcome.right)
        return panel(view.screen, "right", msg("Right"), outcome.right.caption, drawn)

    scene.add(given if mistake.sequences else None)
    scene.add(lambda screen: panel(screen, "wrong", msg("Wrong"), "", _result(screen, wrong)))
    timeline.draw(right, lambda is_shown: is_shown or None)
    return scene


def _review_caption(review: Review) -> Message:
    if isinstance(review.packed, TorchError):
        return msg("torch refuses this call. The marks show what these lengths ask for.")
    marks = [cell.mark for row in review.grid for cell in row]
    return msg(
        "Real tokens packed: {packed}. Real tokens lost: {lost}. Padding cells packed: {kept}.",
        packed=marks.count("token"),
        lost=marks.count("lost"),
        kept=marks.count("kept"),
    )


def review_scene(review: Review, window: Window) -> Scene:
    rows, steps = window.rows, window.steps
    values = [review.grid[b][t].value for b in rows for t in steps]
    features = [abs(n) for frame in values if isinstance(frame, tuple) for n in frame]
    limit = max(filter(isfinite, features), default=0) or 1

    def cell(b: int, t: int) -> Cell:
        found = review.grid[b][t]
        text, vector = found.text, None
        if isinstance(found.value, tuple):
            if found.mark in ("token", "lost") and all(map(isfinite, found.value)):
                text, vector = "", tuple(n / limit for n in found.value)
            elif len(set(map(str, found.value))) == 1:
                text = format_value(found.value[0])  # padding is one value throughout
        return Cell(text, b, _LOOKS[found.mark], f"{b},{t}", detail=found.mark, vector=vector or ())

    cells = [[cell(b, t) for t in steps] for b in rows]
    given = [f"{review.lengths[b]:g}" if b < len(review.lengths) else "–" for b in rows]
    lengths = Totals(
        "lengths",
        [
            Cell(text, style="total" + " wrong" * (b in review.wrong_lengths))
            for b, text in zip(rows, given, strict=True)
        ],
    )

    def draw(screen: Screen) -> Panel:
        drawn = table(screen, cells, ticks("b", rows), ticks("t", steps), side=lengths)
        return panel(
            screen, "grid", "padded", msg("as torch reads it, one row per sequence"), drawn
        )

    scene = still(_review_caption(review), overview(window), draw)
    scene.title, scene.details = TITLE, dict(_MARKS)
    return scene
