"""While a question is up, nothing in sight gives away the answer that its step declares.

The player then shows no detail and no code at all, which the browser tests hold.
"""

import re
from html import unescape

import pytest

from seqviz.batch import Batch
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, panel
from seqviz.draw.svg import since
from seqviz.draw.table import table
from seqviz.lessons.pack.round_trip import round_trip_scene
from seqviz.messages import verbatim
from seqviz.tensors.packing import pack
from tests.lessons.every_lesson import NAMES, ROWS, built
from tests.pictures import SCREENS, payload_of, seen


def words(text):
    """So that `[4, 3, 2]` is found in a row of cells, and `1` is not found in `11` or `0.1`."""
    found = re.findall(r"\d+(?:\.\d+)?%?|\w+", unescape(re.sub("</?code>", "", str(text))))
    return f" {' '.join(found)} "


def shown(step, scene, picture_at, said):
    """The parts of `step`'s answer that can be seen, on any kind of screen."""
    payload, marks = payload_of(scene), set()
    texts = [said, payload["notes"], *(each["stage"] for each in payload["steps"])]
    for screen in SCREENS:
        picture = seen(scene, picture_at, screen, hides_answers=True)
        panels = {part.panel for part in picture.parts}
        texts += [" ".join(picture.texts(panel)) for panel in panels]
        texts += [" ".join(cell.text for cell in row) for row in picture.rows(picture.cells())]
        marks.update(*(part.classes for part in picture.parts if "ahead" not in part.classes))
    in_sight = "|".join(map(words, texts))
    found = [str(text) for text in step.answer if words(text) in in_sight]
    return found + [mark for mark in step.answer_marks if mark in marks]


def faults(scene):
    stops = [n for n, step in enumerate(scene.steps) if not step.is_passing]
    for at, step in enumerate(scene.steps):
        if step.question and at:  # a scene opens with its first step shown
            before = max(stop for stop in stops if stop < at)
            if leaks := shown(step, scene, before, step.question):
                yield f"{step.name} gives away {leaks}"
            if not shown(step, scene, at, step.caption):
                yield f"{step.name} never shows an answer that it declares"


@pytest.mark.parametrize("name", NAMES)
def test_no_lesson_gives_an_answer_away(name):
    assert {fault for lesson in built(name) for fault in faults(lesson.scene)} == set()


def test_nor_does_the_notebook():
    packing = pack(Batch.of([row.split() for row in ROWS]))
    assert list(faults(round_trip_scene(packing, with_code=True))) == []


@pytest.mark.parametrize(
    ("declared", "note", "drawn_at", "expected"),
    [
        ({"answer": ["[4, 3]"]}, "", 1, []),
        ({"answer": ["[4, 3]"]}, "", 0, ["b gives away ['[4, 3]']"]),
        ({"answer": ["4"]}, "(N=4)", 1, ["b gives away ['4']"]),
        ({"answer_marks": ["wrong"]}, "", 0, ["b gives away ['wrong']"]),
        ({}, "", 1, ["b never shows an answer that it declares"]),
    ],
)
def test_the_check_finds_a_leak(declared, note, drawn_at, expected):
    text = verbatim("text")
    steps = [Step("a", text, text), Step("b", text, text, question=text, **declared)]
    scene = Scene(text, steps=steps)
    cells = [Cell(number, style="wrong", spans=since(drawn_at)) for number in "43"]
    scene.add(lambda screen: panel(screen, "sizes", "sizes", note, table(screen, [cells])))
    assert list(faults(scene)) == expected
