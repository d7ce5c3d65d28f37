"""Reading the unrolled network back from its SVG."""

import re
from xml.etree import ElementTree

HIDDEN = {"gone", "unseen"}


def step_of(scene, name):
    return [step.name for step in scene.steps].index(name)


def parts(scene, name):
    """Each element that a desk shows at the step `name`, with its offset and inherited classes."""

    def walk(element, x, y, classes):
        classes = classes | set(element.get("class", "").split())
        if moved := re.match(r"translate\((\S+) (\S+?)\)", element.get("transform", "")):
            x, y = x + float(moved[1]), y + float(moved[2])
        if not classes & HIDDEN and not classes >= {"ahead", "held"}:
            yield element, (x, y), classes
            for child in element:
                yield from walk(child, x, y, classes)

    at = step_of(scene, name)
    wanted = scene.steps[at].panels or ("network",)
    [panel] = [panel for column in scene.columns for panel in column if panel.name in wanted]
    return list(walk(ElementTree.fromstring(panel.blocks[0].node.markup("en", at)), 0, 0, set()))


def text(element):
    return "".join(element.itertext())


def states(scene, name):
    """(row of h_n, sequence, column) → the element of each cell that has been computed."""
    return {
        tuple(map(int, re.findall(r"\d+", element.get("data-key")))): element
        for element, _, classes in parts(scene, name)
        if element.get("data-kind") == "cell" and "ahead" not in classes
    }


def results(scene, name):
    """The texts of each result, from the top: h_n, the sequence alone, and the verdict."""
    found = [e for e, _, _ in parts(scene, name) if "result" in e.get("class", "").split()]
    return [[text(each) for each in element.iter("text")] for element in found]


def tokens(scene, name):
    """The lanes from the top, each as its tokens' (sequence, step) from the left."""
    lanes = {}
    for element, (x, y), classes in parts(scene, name):
        if element.get("data-kind") in ("token", "pad") and "lane" in classes:
            lanes.setdefault(y, {})[x] = tuple(map(int, element.get("data-key").split(",")))
    return [[lanes[y][x] for x in sorted(lanes[y])] for y in sorted(lanes)]


def counts(scene, name):
    return [
        int(text(e))
        for e, _, classes in parts(scene, name)
        if e.tag == "text" and "size" in classes
    ]
