"""Reading a scene back from its SVG, and running a lesson's script."""

import re
from contextlib import chdir
from xml.etree import ElementTree

from hypothesis import strategies as st

from seqviz.batch import Batch
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import NEGATIVE, POSITIVE
from seqviz.draw.window import MAX_DRAWN_STEPS
from seqviz.networks.stored import FOLDER

NEAR = {"atol": 1e-5, "rtol": 1e-4}


@st.composite
def windowed(draw, source):
    """A batch and the settings of its window: one in four is made too long to be drawn whole."""
    batch = draw(source)
    if draw(st.integers(0, 3)):
        return batch, {}
    first, *rest = batch.tokens or batch.values
    longer = Batch.of([[*first, *[first[0]] * MAX_DRAWN_STEPS], *rest], pad_id=batch.pad_id)
    b, t = draw(st.integers(0, batch.size - 1)), draw(st.integers(0, batch.longest - 1))
    return longer, {"rows": (b, b + 2), "steps": (t, t + 1)}


def drawings(scene, panel, step=None):
    """The SVG of `panel`, in or out of a close-up: at `step`, or at the last step that has it."""
    found = {
        at: [ElementTree.fromstring(f"<g>{b.node.markup('en', at)}</g>") for b in each.blocks]
        for at, columns in enumerate(_columns(scene))
        for column in columns
        for each in column
        if each.name == panel and step in (None, at)
    }
    assert found or step is not None, f"the scene has no panel {panel!r}"
    return found[max(found)] if found else []


_drawn = (None, [])


def _columns(scene):
    global _drawn
    if _drawn[0] is not scene:
        _drawn = (scene, scene.columns(Screen()))
    return _drawn[1]


def panel_names(scene):
    return {each.name for columns in _columns(scene) for column in columns for each in column}


def cells(scene, panel, step=None):
    """(key, text, classes) of the cells that `panel` shows, in drawing order."""

    def visible(element):
        classes = element.get("class", "").split()
        if "cell" in classes and not {"gone", "future"} & set(classes):
            yield element.get("data-key"), "".join(element.itertext()), classes
        elif not {"gone", "future"} & set(classes):
            for child in element:
                yield from visible(child)

    return [cell for root in drawings(scene, panel, step) for cell in visible(root)]


def by_place(found):
    keyed = [(key, text) for key, text, _ in found if key and key[0].isdigit()]
    return {tuple(map(int, key.split(","))): text for key, text in keyed}


def heats(element):
    """The values, from -1 to 1, that the stripes in `element` stand for."""
    signs = {POSITIVE: 1, NEGATIVE: -1}
    stripes = [each for each in element.iter() if each.get("d") and each.get("fill") in signs]
    return [signs[each.get("fill")] * float(each.get("fill-opacity")) for each in stripes]


def value(text):
    return float(text.replace("−", "-"))


def run(lesson):
    """Its script, in the folder of the files that come with it."""
    shown = [line for lines in lesson.scene.code.values() for line in lines.split("\n")]
    assert all(line in lesson.script for line in shown)
    names = {}
    with chdir(FOLDER):
        exec(lesson.script, names)
    assert set(re.findall(r'load_weights\("(.*?)"', lesson.script)) == {
        file.name for file in lesson.files
    }
    return names, lesson.result
