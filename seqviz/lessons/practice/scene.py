"""A practice question's picture, with the learner's answer marked on it.

A part with `data-answer` can be clicked, and one with `data-slot` shows a number of the answer
while it is being given (ui/web/picks.js).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from seqviz.draw.layout import Block, Panel
from seqviz.draw.placement import Placement
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, Size, Totals, grid, listed, panel, slices, ticks
from seqviz.draw.svg import Node, during, lit
from seqviz.draw.window import choose_window
from seqviz.figures.tokens import Tokens, key
from seqviz.lessons.practice.grading import Verdict
from seqviz.lessons.practice.options import (
    PHONE_COLUMNS,
    Marks,
    comparison_panel,
    listing_panel,
    options_panel,
)
from seqviz.lessons.practice.questions import Cells, Question
from seqviz.messages import Message, joined, msg
from seqviz.tensors.packing import pack

TITLE = msg("Practice")
RIGHT, NOT_YET = msg("Right."), msg("Not yet.")
LONGEST_ANSWER = 24
SIZE = Size(46, 38)  # large enough for a finger
RUN = 6  # cells of an answer that stay on one line


def solution_text(question: Question) -> Message:
    if question.options:
        return question.explanation
    answer = msg("torch says `{answer}`.", answer=listed(question.answer, len(question.answer)))
    return joined([answer, question.explanation], " ")


def question_scene(question: Question, verdict: Verdict | None, *, solved: bool) -> Scene:
    picture = _Picture(question, verdict, solved)
    scene = Scene(TITLE)
    (batch, *rest), solution = picture.given(), picture.solution()
    scene.add(batch)
    if question.options:
        scene.add(*picture.judgement())
        scene.for_phone = [partial(picture.narrow, n) for n in range(len(scene.columns[1]))]
    for each in (*rest, *solution):
        scene.add(each)
    names = tuple(each.name for column in scene.columns for each in column)
    revealed = tuple(name for name in names if name != "answer")
    asked = names if solved else names[: len(names) - len(solution)]
    if question.options and picture.mistake:
        # The table in sight is the wrong choice's, and the solution speaks of the right one's.
        (number,) = question.answer
        right = comparison_panel(question.options[number - 1].comparison, SIZE.height)
        scene.add(replace(right, name="right_comparison"))
        names += ("right_comparison",)
        revealed = tuple(name for name in names if name != "comparison")
    scene.add_step(Step("figure", TITLE, question.prompt, panels=asked))
    # For the projector view, which covers the page's own buttons.
    scene.add_step(Step("solution", TITLE, solution_text(question), panels=revealed))
    scene.is_quiz, scene.apart = True, names
    if solved and picture.is_about_packing:
        scene.details = picture.tokens.addresses(pack(question.batch))
    if verdict:
        scene.notes = [RIGHT if verdict.correct else NOT_YET, verdict.diagnosis]
    return scene


@dataclass(frozen=True)
class _Picture:
    question: Question
    verdict: Verdict | None
    solved: bool

    @cached_property
    def tokens(self) -> Tokens:
        batch = self.question.batch
        return Tokens(batch, choose_window(batch.lengths, cells_per_token=3), ("000",))

    @property
    def mistake(self) -> Verdict | None:
        return None if not self.verdict or self.verdict.correct else self.verdict

    @property
    def is_about_packing(self) -> bool:
        return self.question.layout == "list" and not self.question.options

    @cached_property
    def answer_cells(self) -> Cells:
        """Where the answer is a place in the batch."""
        question, choices = self.question, dict(self.question.choices)
        if question.clicks == "set":
            return tuple(cell for t in question.answer for cell in choices[t,])
        return choices.get(question.answer, ()) if question.clicks == "one" else ()

    def cell(self, b: int, t: int) -> Cell:
        question, mistake, place = self.question, self.mistake, (b, t)
        revealed = self.answer_cells or question.focus
        bold = mistake.right_cells if mistake else revealed if self.solved else question.focus
        cell = self.tokens.cell(b, t)
        return replace(
            cell,
            style=cell.style + " wrong" * bool(mistake and place in mistake.wrong_cells),
            spans=during("lit", (place in bold, place in revealed)),
            # Only what can be chosen is in the keyboard's way.
            key="" if question.options else cell.key,
        )

    def laid_out(self, cell: Callable[[int, int], Cell], layout: str) -> list[Block]:
        lengths = self.question.batch.lengths
        rows, columns = range(len(lengths)), range(max(lengths))
        if layout == "row":
            runs = [[(sum(lengths[:b]) + t, cell(b, t)) for t in range(lengths[b])] for b in rows]
            return [part for b, run in enumerate(runs) for part in slices(run, SIZE, f"b={b}")]
        placement = Placement.padded(lengths, layout)
        cells = [
            [
                cell(b, placement.token(b, c))
                for c in columns[: lengths[b] if layout == "list" else None]
            ]
            for b in rows
        ]
        return [grid(cells, SIZE, ticks("b", rows), ticks("t", columns))]

    def given(self) -> list[Panel]:
        question, verdict = self.question, self.verdict
        if not (question.shows_batch or verdict or self.solved):
            sizes = self.sizes()
            block = grid([sizes], SIZE, (), ticks("t", range(len(sizes))))
            return [panel("sizes", "batch_sizes", "", block)]
        blocks = self.laid_out(self.cell, question.layout)
        if question.clicks and not (question.clicks == "one" and question.slots):
            answers = {key(*cell): numbers for numbers, cells in question.choices for cell in cells}
            for node in _cells_in(blocks):
                if numbers := answers.get(str(node.attributes.get("data-key"))):
                    node.attributes["data-answer"] = ", ".join(map(str, numbers))
        title = {"list": "sequences", "row": "input_ids"}.get(question.layout, "ids")
        panels = [panel("list", title, "", blocks)]
        if question.options:
            return panels + self.findings() * self.shows_findings
        if question.slots and (self.mistake or not self.solved):
            return [*panels, self.slots()]
        if self.mistake and not question.clicks:
            return [*panels, panel("answer", msg("Your answer"), "", self.typed(0))]
        return panels

    def typed(self, least: int) -> list[Block]:
        """The answer given, and empty places up to `least`."""
        mistake = self.mistake if self.question.clicks != "one" else None
        texts = [str(number) for number in mistake.given[:LONGEST_ANSWER]] if mistake else []
        wrong = [n for n in mistake.wrong_positions if n < len(texts)] if mistake else []
        if self.mistake and not mistake:
            wrong = list(self.mistake.given[:1])
        texts += [""] * (least - len(texts))
        cells = [
            Cell(text, None, "plain" + " wrong" * (n in wrong)) for n, text in enumerate(texts)
        ]
        runs = [range(len(cells))[n : n + RUN] for n in range(0, len(cells), RUN)]
        return [grid([[cells[n] for n in run]], SIZE, (), [str(n) for n in run]) for run in runs]

    def slots(self) -> Panel:
        blocks = self.typed(len(self.question.choices))
        for n, node in enumerate(_cells_in(blocks)):
            if self.question.clicks == "one":
                node.attributes |= {"data-key": f"slot{n}", "data-answer": n}
            else:
                node.attributes["data-slot"] = n
        return panel("answer", self.question.slots, "", blocks)

    def sizes(self) -> list[Cell]:
        return [Cell(str(size), style="total") for size in pack(self.question.batch).batch_sizes]

    def solution(self) -> list[Panel]:
        """What is kept back until the question is solved."""
        if self.question.options:
            return [] if self.shows_findings else self.findings()
        if not self.is_about_packing:
            return self.values(self.question.layout)
        tokens, packing = self.tokens, pack(self.question.batch)
        staircase = tokens.grid(self.cell, packing.order, foot=Totals("batch_sizes", self.sizes()))
        return [
            panel("sorted", msg("sorted"), msg("bottom row: `batch_sizes`"), staircase),
            panel("data", "packed.data", "", tokens.strip(packing, self.cell, lambda t: ())),
        ]

    def values(self, layout: str) -> list[Panel]:
        question = self.question
        if not question.solution:
            return []
        name, rows = question.solution
        placement = Placement.padded(question.batch.lengths, layout)

        def cell(b: int, t: int) -> Cell:
            drawn = replace(self.cell(b, t), text=str(rows[b][placement.column(b, t)]))
            if question.options:  # the states that the code takes
                style = self.tokens.cell(b, t).style + " lit" * ((b, t) in question.evidence[0])
                return replace(drawn, style=style, spans=())
            return drawn

        return [panel("values", name, "", self.laid_out(cell, layout))]

    @property
    def shows_findings(self) -> bool:
        """A bug is shown by what it does. Any other comparison would give the answer away."""
        return bool(self.verdict) or isinstance(self.question.options[0].shows, str)

    def findings(self) -> list[Panel]:
        (number,) = self.verdict.given if self.verdict else self.question.answer
        comparison = self.question.options[number - 1].comparison
        return [*self.values("right"), comparison_panel(comparison, SIZE.height)]

    def judgement(self, columns: int = 80) -> list[Panel]:
        question = self.question

        def marks(number: int) -> Marks:
            if (number,) == question.answer:
                return ("lit", ()) if self.solved else ("", lit(1))
            return "wrong" if self.mistake and self.mistake.given == (number,) else "", ()

        marked = [marks(number) for number in range(1, len(question.options) + 1)]
        options = options_panel(question.options, question.hint, marked, columns)
        return (
            [listing_panel(question.listing, columns), options] if question.listing else [options]
        )

    def narrow(self, n: int) -> Panel:
        return self.judgement(PHONE_COLUMNS)[n]


def _cells_in(blocks: list[Block]) -> list[Node]:
    def within(node: Node) -> list[Node]:
        if "cell" in node.style.split():
            return [node]
        return [cell for child in node.children for cell in within(child)]

    return [cell for block in blocks for cell in within(block.node)]
