"""What a picture of masks shows at one step."""

from xml.etree import ElementTree


def drawn(scene, step):
    names = [each.name for each in scene.steps]
    at = names.index(step) if isinstance(step, str) else step
    block = [block for name, block in scene.blocks() if name == "sheet"][-1]
    root = ElementTree.fromstring(block.node.markup("en", at))
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if not {"gone", "unseen"} & classes(child)]
    return root


def classes(element):
    return set(element.get("class", "").split())


def having(element, *names):
    return [each for each in element.iter() if set(names) <= classes(each)]


def texts(element):
    return [each.text for each in element.iter("text")]
