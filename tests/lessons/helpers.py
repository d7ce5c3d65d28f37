"""Reading a scene back from its SVG, and running a lesson's script."""

from xml.etree import ElementTree

from hypothesis import strategies as st

from seqviz.batch import Batch
from seqviz.draw.shapes import NEGATIVE, POSITIVE
from seqviz.draw.window import MAX_DRAWN_STEPS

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


def cells(scene, panel, step=-1):
    """(key, text, classes) of the cells that `panel` shows at `step`, in drawing order."""

    def visible(element):
        classes = element.get("class", "").split()
        if "cell" in classes and not {"gone", "future"} & set(classes):
            yield element.get("data-key"), "".join(element.itertext()), classes
        elif not {"gone", "future"} & set(classes):
            for child in element:
                yield from visible(child)

    step %= len(scene.steps)
    blocks = [block.node.markup("en", step) for name, block in scene.blocks() if name == panel]
    assert blocks, f"the scene has no panel {panel!r}"
    return [cell for block in blocks for cell in visible(ElementTree.fromstring(block))]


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
    assert all(line in lesson.script for line in lesson.scene.code.values())
    names = {}
    exec(lesson.script, names)
    return names, lesson.result
