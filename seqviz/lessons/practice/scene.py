"""A practice question's batch, with the learner's answer marked on it."""

from dataclasses import replace

from seqviz.draw.scene import Scene, Step, still
from seqviz.draw.shapes import Cell, Size, Totals, grid, listed, panel, ticks
from seqviz.draw.window import choose_window
from seqviz.lessons.common.packing import pack
from seqviz.lessons.common.tokens import Tokens, key
from seqviz.lessons.practice.grading import Verdict
from seqviz.lessons.practice.questions import Question
from seqviz.messages import joined, msg

TITLE = msg("Practice")
LONGEST_ANSWER = 24


def question_scene(question: Question, verdict: Verdict | None, *, solved: bool) -> Scene:
    batch, packing = question.batch, pack(question.batch)
    tokens = Tokens(batch, choose_window(batch.lengths, cells_per_token=3), ("000",))
    right = {*question.focus, *(verdict.right_cells if verdict else ())}
    wrong = set(verdict.wrong_cells if verdict else ())
    sizes = [Cell(str(size), style="total") for size in packing.batch_sizes]

    def cell(b: int, t: int) -> Cell:
        real = tokens.is_real(b, t)
        look = "wrong" if (b, t) in wrong else "lit" if (b, t) in right else ""
        text = tokens.text(b, t) if real else ""
        return Cell(text, b, look if real else f"pad {look}", key(b, t))

    def ragged(b: int, t: int) -> Cell | None:
        return cell(b, t) if tokens.is_real(b, t) or (b, t) in wrong else None

    scene = still(question.prompt)
    scene.title = TITLE
    if question.shows_batch or verdict or solved:
        scene.add(panel("list", "sequences", "", tokens.grid(ragged)))
    else:
        given = grid([sizes], tokens.size, (), ticks("t", range(len(sizes))))
        scene.add(panel("sizes", "batch_sizes", "", given))
    if verdict and not solved:
        typed = [
            Cell(str(number), None, "plain wrong" if place in verdict.wrong_positions else "plain")
            for place, number in enumerate(verdict.given[:LONGEST_ANSWER])
        ]
        scene.add(panel("answer", msg("Your answer"), "", grid([typed], Size(36, 28))))
    if solved:
        scene.details = tokens.addresses(packing)
    else:
        _add_solution_step(scene, question)
    staircase = tokens.grid(cell, packing.order, foot=Totals("batch_sizes", sizes))
    scene.add(panel("sorted", msg("sorted"), msg("bottom row: `batch_sizes`"), staircase))
    scene.add(panel("data", "packed.data", "", tokens.strip(packing, cell, lambda t: ())))
    return scene


def _add_solution_step(scene: Scene, question: Question) -> None:
    """For the projector view, which covers the page's own buttons."""
    given = tuple(panel.name for column in scene.columns for panel in column)
    answer = msg("torch says `{answer}`.", answer=listed(question.answer, len(question.answer)))
    caption = joined([answer, question.explanation], " ")
    scene.steps = [
        replace(scene.steps[0], stage=TITLE, panels=given),
        Step("solution", TITLE, caption, panels=(given[0], "sorted", "data")),
    ]
    scene.is_quiz, scene.apart = True, ("sorted", "data")
