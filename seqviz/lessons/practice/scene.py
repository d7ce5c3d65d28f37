"""A practice question's picture, with the learner's answer marked on it.

A part with `data-answer` can be clicked, and one with `data-slot` shows a number of the answer
while it is being given (ui/web/picks.js).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from seqviz.draw.layout import Block, Panel
from seqviz.draw.placement import Placement
from seqviz.draw.scene import Scene, Step
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, listed, panel, ticks
from seqviz.draw.svg import Node
from seqviz.draw.table import Run, Totals, flat, table
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import choose_window
from seqviz.figures.tokens import Tokens, key
from seqviz.lessons.practice.grading import Verdict
from seqviz.lessons.practice.options import (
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
MOST_PANELS = 5


def solution_text(question: Question) -> Message:
    if question.options:
        return question.explanation
    answer = msg("torch says `{answer}`.", answer=listed(question.answer, len(question.answer)))
    return joined([answer, question.explanation], " ")


def question_scene(question: Question, verdict: Verdict | None, *, solved: bool) -> Scene:
    scene = Scene(TITLE, is_quiz=True)
    timeline = Timeline[bool](scene)  # whether the solution is shown
    timeline.add(False, Step("figure", TITLE, question.prompt))
    # For the projector view, which covers the page's own buttons.
    timeline.add(True, Step("solution", TITLE, solution_text(question)))
    picture = partial(_Picture, question, verdict, solved)

    @cache
    def columns(screen: Screen, is_revealed: bool) -> list[list[Panel]]:
        return picture(screen, is_revealed).columns()

    def draw(column: int, row: int, view: View[bool]) -> Panel | None:
        stacks = columns(view.screen, view.state)
        return stacks[column][row] if column < len(stacks) and row < len(stacks[column]) else None

    for column in range(MOST_PANELS):
        scene.add(*(timeline.drawing(partial(draw, column, row), bool) for row in range(2)))
    if solved and (own := picture(Screen(), True)).is_about_packing:
        scene.details = own.tokens.addresses(pack(question.batch))
    if verdict:
        scene.notes = [RIGHT if verdict.correct else NOT_YET, verdict.diagnosis]
    return scene


@dataclass(frozen=True)
class _Picture:
    question: Question
    verdict: Verdict | None
    solved: bool
    screen: Screen
    is_revealed: bool

    def columns(self) -> list[list[Panel]]:
        """The panels, of which those in one list stand one above the other."""
        batch, *rest = self.given()
        if self.is_revealed:
            rest = [each for each in rest if each.name != "answer"]
        rest += self.solution() if self.solved or self.is_revealed else []
        return [
            [batch],
            *([self.judgement()] if self.question.options else []),
            *([each] for each in rest),
        ]

    @cached_property
    def tokens(self) -> Tokens:
        batch = self.question.batch
        return Tokens(batch, choose_window(batch.lengths, cells_per_token=3))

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
        cell, is_wrong = self.tokens.cell(b, t), bool(mistake and place in mistake.wrong_cells)
        return replace(
            cell,
            style=cell.style
            + " wrong" * is_wrong
            + " lit" * (place in (revealed if self.is_revealed else bold)),
            # Only what can be chosen is in the keyboard's way.
            key="" if question.options else cell.key,
        )

    def laid_out(self, cell: Callable[[int, int], Cell], layout: str) -> list[Block]:
        lengths = self.question.batch.lengths
        rows, columns = range(len(lengths)), range(max(lengths))
        if layout == "row":
            runs = [[(sum(lengths[:b]) + t, cell(b, t)) for t in range(lengths[b])] for b in rows]
            return [
                flat(
                    self.screen,
                    [Run(f"b={b}", run) for b, run in enumerate(runs)],
                    for_fingers=True,
                )
            ]
        placement = Placement.padded(lengths, layout)
        cells = [
            [
                cell(b, placement.token(b, c))
                for c in columns[: lengths[b] if layout == "list" else None]
            ]
            for b in rows
        ]
        return [table(self.screen, cells, ticks("b", rows), ticks("t", columns), for_fingers=True)]

    def given(self) -> list[Panel]:
        question, verdict = self.question, self.verdict
        if not (question.shows_batch or verdict or self.solved):
            sizes = self.sizes()
            block = table(self.screen, [sizes], (), ticks("t", range(len(sizes))), for_fingers=True)
            return [panel(self.screen, "sizes", "batch_sizes", "", block)]
        blocks = self.laid_out(self.cell, question.layout)
        if question.clicks and not (question.clicks == "one" and question.slots):
            answers = {key(*cell): numbers for numbers, cells in question.choices for cell in cells}
            for node in _cells_in(blocks):
                if numbers := answers.get(str(node.attributes.get("data-key"))):
                    node.attributes["data-answer"] = ", ".join(map(str, numbers))
        title = {"list": "sequences", "row": "input_ids"}.get(question.layout, "ids")
        panels = [panel(self.screen, "list", title, "", blocks)]
        if question.options:
            return panels + self.findings() * self.shows_findings
        if question.slots and (self.mistake or not self.solved):
            return [*panels, self.slots()]
        if self.mistake and not question.clicks:
            return [*panels, panel(self.screen, "answer", msg("Your answer"), "", self.typed(0))]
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
        return [
            table(self.screen, [cells], (), [str(n) for n in range(len(cells))], for_fingers=True)
        ]

    def slots(self) -> Panel:
        blocks = self.typed(len(self.question.choices))
        for n, node in enumerate(_cells_in(blocks)):
            if self.question.clicks == "one":
                node.attributes |= {"data-key": f"slot{n}", "data-answer": n}
            else:
                node.attributes["data-slot"] = n
        return panel(self.screen, "answer", self.question.slots, "", blocks)

    def sizes(self) -> list[Cell]:
        return [Cell(str(size), style="total") for size in pack(self.question.batch).batch_sizes]

    def solution(self) -> list[Panel]:
        """What is kept back until the question is solved."""
        if self.question.options:
            return [] if self.shows_findings else self.findings()
        if not self.is_about_packing:
            return self.values(self.question.layout)
        tokens, packing = self.tokens, pack(self.question.batch)
        steps = tokens.window.steps
        staircase = table(
            self.screen,
            [[self.cell(b, t) for t in steps] for b in packing.order],
            ticks("b", packing.order),
            ticks("t", steps),
            foot=Totals("batch_sizes", self.sizes()),
        )
        data = flat(self.screen, tokens.runs(packing, self.cell))
        return [
            panel(self.screen, "sorted", msg("sorted"), "", staircase),
            panel(self.screen, "data", "packed.data", "", data),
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
                return replace(drawn, style=style)
            return drawn

        return [panel(self.screen, "values", name, "", self.laid_out(cell, layout))]

    @property
    def shows_findings(self) -> bool:
        """A bug is shown by what it does. Any other comparison would give the answer away."""
        return bool(self.verdict) or isinstance(self.question.options[0].shows, str)

    def findings(self) -> list[Panel]:
        # A wrong choice's own table is in sight until the solution speaks of the right one.
        is_corrected = self.is_revealed and self.mistake
        (number,) = (
            self.verdict.given if self.verdict and not is_corrected else self.question.answer
        )
        name = "right_comparison" if is_corrected else "comparison"
        comparison = self.question.options[number - 1].comparison
        return [*self.values("right"), comparison_panel(self.screen, comparison, name)]

    def judgement(self) -> list[Panel]:
        question = self.question

        def mark(number: int) -> str:
            if (number,) == question.answer:
                return "lit" if self.solved or self.is_revealed else ""
            return "wrong" if self.mistake and self.mistake.given == (number,) else ""

        marks = [mark(number) for number in range(1, len(question.options) + 1)]
        options = options_panel(self.screen, question.options, question.hint, marks)
        return (
            [listing_panel(self.screen, question.listing), options]
            if question.listing
            else [options]
        )


def _cells_in(blocks: list[Block]) -> list[Node]:
    def within(node: Node) -> list[Node]:
        if "cell" in node.style.split():
            return [node]
        return [cell for child in node.children for cell in within(child)]

    return [cell for block in blocks for cell in within(block.node)]
