"""The picture keeps the answer back until it is asked for, and explains every wrong click."""

import re

import pytest
import torch
from torch.nn.utils.rnn import pack_sequence

from seqviz.lessons import practice
from seqviz.lessons.practice.asking import KINDS
from seqviz.lessons.practice.grading import grade
from seqviz.settings.table import Settings
from tests.lessons.helpers import cells
from tests.pictures import markup, seen


def marked(scene, mark, step=0):
    return {cell.key for cell in seen(scene, step, "projector").cells() if mark in cell.classes}


def panels(scene, step):
    return {part.panel for part in seen(scene, step, "projector").parts}


@pytest.mark.parametrize("topic", KINDS)
def test_the_solution_waits_for_the_second_step(topic):
    for solved in (False, True):
        lesson = practice.build(Settings(topic=topic), solved=solved)
        _, revealed = lesson.scene.steps
        assert lesson.scene.is_quiz and str(lesson.result.explanation) in str(revealed.caption)
        kept_back = {"sorted", "data", "values"} & panels(lesson.scene, 1)
        assert kept_back & panels(lesson.scene, 0) == (kept_back if solved else set())


def test_the_solution_draws_what_torch_packs():
    lesson = practice.build(Settings(topic="data"), solved=True)
    rows = [torch.tensor(row) for row in lesson.result.batch.values]
    data = [int(text) for _, text, _ in cells(lesson.scene, "data")]
    assert data == pack_sequence(rows, enforce_sorted=False).data.tolist()


@pytest.mark.parametrize("topic", ["last_state", "shift"])
def test_revealing_marks_the_cell_that_was_asked_for(topic):
    lesson = practice.build(Settings(topic=topic))
    answer = {"{},{}".format(*lesson.result.answer)}
    assert marked(lesson.scene, "lit", 0) != answer == marked(lesson.scene, "lit", 1)


@pytest.mark.parametrize("topic", KINDS)
def test_every_wrong_click_is_explained_by_marks_that_are_drawn(topic):
    for number in (1, 2, 3):
        settings = Settings(topic=topic, question=number)
        lesson = practice.build(settings)
        asked, svg = lesson.result, markup(lesson.scene.payload("en"))
        clicks = set(re.findall('data-answer="(.*?)"', svg))
        assert bool(clicks) == bool(asked.clicks)
        verdicts = [grade(asked, click) for click in clicks or ["77"]]
        assert sum(verdict.correct for verdict in verdicts) == (asked.clicks == "one")
        for verdict in (verdict for verdict in verdicts if not verdict.correct):
            scene, said = practice.build(settings, verdict).scene, verdict.diagnosis.text()
            assert marked(scene, "lit") or marked(scene, "wrong"), said
            assert "bold" not in said or marked(scene, "lit"), said
            assert not re.search(r"\bred\b", said) or marked(scene, "wrong"), said


def test_a_right_beginning_is_not_marked_wrong():
    settings = Settings(topic="data")
    asked = practice.build(settings).result
    verdict = grade(asked, str(asked.answer[0]))
    assert not verdict.correct and verdict.diagnosis.text().startswith("Right so far")
    assert not marked(practice.build(settings, verdict).scene, "wrong")
