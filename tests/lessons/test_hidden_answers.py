"""While a question is up, nothing in sight gives away the answer that its step declares.

The player then shows no detail and no code at all, which the browser tests hold.
"""

import re
from collections import defaultdict
from html import unescape
from xml.etree import ElementTree

import pytest

from seqviz.batch import Batch
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, Size, grid, panel
from seqviz.draw.svg import since
from seqviz.lessons.pack.round_trip import round_trip_scene
from seqviz.messages import verbatim
from seqviz.tensors.packing import pack
from tests.lessons.every_lesson import NAMES, ROWS, built


def words(text):
    """So that `[4, 3, 2]` is found in a row of cells, and `1` is not found in `11` or `0.1`."""
    found = re.findall(r"\d+(?:\.\d+)?%?|\w+", unescape(re.sub("</?code>", "", str(text))))
    return f" {' '.join(found)} "


def in_sight(element, index, is_ahead=False):
    """Texts and classes at a step, as the player's style sheets leave them with answers hidden."""
    spans = (span.split(":") for span in element.get("data-when", "").split())
    classes = {name for name, start, stop in spans if int(start) <= index < int(stop)}
    classes |= set(element.get("class", "").split())
    is_held_back = (is_ahead and "held" in classes) or {"preview", "later"} <= classes
    if classes & {"gone", "unseen", "future"} or is_held_back:
        return
    is_ahead = is_ahead or "ahead" in classes
    yield element.text or "", set() if is_ahead else classes
    for child in element:
        yield from in_sight(child, index, is_ahead)


def shown(step, payload, blocks, at, picture_at, said):
    """The parts of `step`'s answer that can be seen, on any kind of screen."""
    layouts = [payload["layouts"][n]["places"] for n in payload["steps"][at]["layout"].values()]
    texts = [said, payload["notes"], *(each["stage"] for each in payload["steps"])]
    marks, panels = set(), defaultdict(list)
    for block, *places in zip(blocks, *layouts, strict=True):
        if any(places):
            parts = list(in_sight(block, picture_at))
            panels[block.get("data-panel")] += [text for text, _ in parts]
            marks.update(*(classes for _, classes in parts))
    seen = "|".join(map(words, [*texts, *map(" ".join, panels.values())]))
    found = [str(text) for text in step.answer if words(text) in seen]
    return found + [mark for mark in step.answer_marks if mark in marks]


def faults(scene):
    payload = scene.payload("en")
    blocks = ElementTree.fromstring(payload["svg"]).findall("g")
    stops = [n for n, step in enumerate(scene.steps) if not step.is_passing]
    for at, step in enumerate(scene.steps):
        if step.question and at:  # a scene opens with its first step shown
            before = max(stop for stop in stops if stop < at)
            if leaks := shown(step, payload, blocks, at, before, step.question):
                yield f"{step.name} gives away {leaks}"
            if not shown(step, payload, blocks, at, at, step.caption):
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
    scene.add(panel("sizes", "sizes", note, grid([cells], Size(30, 30))))
    assert list(faults(scene)) == expected
