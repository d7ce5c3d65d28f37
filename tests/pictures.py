"""What a visitor sees of a scene at one step: each part, where it is, and what it says."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree import ElementTree

from seqviz.batch import Batch

ENGLISH = """the waiter was friendly but our dinner arrived completely cold
awful
I loved every minute of this wonderful little film about growing old together
not worth the money"""
CHINESE = "这家餐厅的服务很好但是菜全都凉了\n糟糕\n我非常喜欢这部关于变老的电影\n不值这个价钱"
SENTENCES = Batch.of([line.split() for line in ENGLISH.split("\n")])
CHARACTERS = Batch.of([list(line) for line in CHINESE.split("\n")])
SCREENS = ("desk", "projector", "phone")


@dataclass
class Part:
    element: ElementTree.Element
    panel: str
    classes: set[str]  # its own, and those of the groups around it
    origin: tuple[float, float]  # of its coordinates
    scale: tuple[float, float]
    lane: int | None
    outline: str = ""
    children: list["Part"] = field(default_factory=list)

    def __repr__(self):
        return f"<{self.kind or self.element.tag} {self.key} {self.text!r} in {self.panel}>"

    @property
    def own_classes(self):
        return set(self.element.get("class", "").split())

    @property
    def key(self):
        return self.element.get("data-key")

    @property
    def kind(self):
        return self.element.get("data-kind")

    @property
    def texts(self):
        if self.element.tag == "text":
            return [
                (self.element.text or "") + "".join(c.element.text or "" for c in self.children)
            ]
        return [text for child in self.children for text in child.texts]

    @property
    def text(self):
        return " ".join(self.texts)

    @property
    def box(self):
        """(left, top, right, bottom) of a rectangle, or of the one that a cell starts with."""
        if self.element.tag == "g":
            return self.children[0].box
        x, y, width, height = (float(self.element.get(n, 0)) for n in ("x", "y", "width", "height"))
        x, y = x + self.origin[0], y + self.origin[1]
        return x, y, x + width, y + height

    @property
    def x(self):
        return (self.box[0] + self.box[2]) / 2

    @property
    def y(self):
        return (self.box[1] + self.box[3]) / 2

    @property
    def points(self):
        """Of a path that is written in absolute coordinates."""
        numbers = list(map(float, re.findall(r"-?[\d.]+", self.outline)))
        pairs = zip(numbers[::2], numbers[1::2], strict=False)
        return [(x + self.origin[0], y + self.origin[1]) for x, y in pairs]

    @property
    def squares(self):
        """(row, column) of each cell of a heat map's path."""
        corners = re.findall(r"M([\d.]+) ([\d.]+)", self.outline)
        return [(int(float(y)), int(float(x))) for x, y in corners]


class Picture:
    """The parts in sight, as the player and its style sheets leave them."""

    def __init__(self, payload, at, screen, hides_answers=False):
        drawn = payload["pictures"]["narrow" if screen == "phone" else "wide"]
        layout = drawn["layouts"][drawn["steps"][screen][at]]
        self.size, self.parts, self._at, self._hides = layout["size"], [], at, hides_answers
        self.step = payload["steps"][at]
        self.line = payload["code"][self.step["line"]] if self.step["line"] is not None else None
        for n, x, y in layout["places"]:
            panel, markup = drawn["blocks"][n]
            if markup:
                self._add(_parsed(markup), panel, set(), (x, y), (1, 1), None)

    def _add(self, element, panel, classes, origin, scale, lane):
        spans = (span.split(":") for span in element.get("data-when", "").split())
        own = {name for name, start, stop in spans if int(start) <= self._at < int(stop)}
        own |= set(element.get("class", "").split())
        classes = classes | own
        is_held_back = {"ahead", "held"} <= classes or (self._hides and {"preview", "later"} <= own)
        if own & {"gone", "unseen", "future"} or is_held_back:
            return None
        values = dict(element.attrib)
        if changes := element.get("data-changes"):
            name, later = json.loads(changes)
            for start, value in later:
                if start <= self._at:
                    values[name] = value
        transform = values.get("transform", "")
        if moved := re.match(r"translate\((\S+) (\S+?)\)", transform):
            origin = (origin[0] + float(moved[1]), origin[1] + float(moved[2]))
        if scaled := re.search(r"scale\((\S+) (\S+?)\)", transform):
            scale = (float(scaled[1]), float(scaled[2]))
        lane = int(element.get("data-lane")) if element.get("data-lane") else lane
        part = Part(element, panel, classes, origin, scale, lane, values.get("d", ""))
        self.parts.append(part)
        added = (self._add(child, panel, classes, origin, scale, lane) for child in element)
        part.children = list(filter(None, added))
        return part

    def find(self, own_class=None, *, kind=None, panel=None, lane=None):
        return [
            part
            for part in self.parts
            if (own_class is None or own_class in part.own_classes)
            and kind in (None, part.kind)
            and panel in (None, part.panel)
            and lane in (None, part.lane)
        ]

    def cells(self, panel=None):
        return self.find("cell", panel=panel)

    def by_place(self, panel=None):
        """(b, t) → the first cell with that key."""
        keyed = (cell for cell in self.cells(panel) if re.fullmatch(r"\d+,\d+", cell.key or ""))
        return {tuple(map(int, cell.key.split(","))): cell for cell in reversed(list(keyed))}

    def rows(self, cells, *, down=False):
        """`cells` as they stand, line by line. Where time runs down, a line is a column."""
        lines = {}
        for cell in sorted(cells, key=lambda c: (c.x, c.y) if down else (c.y, c.x)):
            lines.setdefault(round(cell.x if down else cell.y), []).append(cell)
        return list(lines.values())

    def texts(self, panel=None):
        texts = (p for p in self.parts if p.element.tag == "text" and panel in (None, p.panel))
        return [part.text for part in texts]

    def verdicts(self, panel=None, lane=None):
        """Whether each ✗ or ✓ says wrong, in reading order."""
        marks = sorted(self.find("verdict", panel=panel, lane=lane), key=lambda p: (p.y, p.x))
        assert all(mark.text[0] == "✓✗"["bad" in mark.classes] for mark in marks)
        return [mark.text[0] == "✗" for mark in marks]


@lru_cache(maxsize=256)
def _parsed(markup):
    return ElementTree.fromstring(markup)


_last = (None, {})


def payload_of(scene, screen="desk"):
    global _last
    if _last[0] is not scene:
        _last = (scene, {})
    is_narrow = screen == "phone"
    if is_narrow not in _last[1]:
        _last[1][is_narrow] = json.loads(scene.as_json("en", is_narrow))
    return _last[1][is_narrow]


def step_of(scene, name):
    return [step.name for step in scene.steps].index(name)


def seen(scene, step=-1, screen="desk", **options):
    """`step` is a name or a place."""
    at = step_of(scene, step) if isinstance(step, str) else step % len(scene.steps)
    return Picture(payload_of(scene, screen), at, screen, **options)


def markup(payload):
    """Of all steps together."""
    drawn = payload["pictures"].values()
    return "<g>" + "".join(svg for picture in drawn for _, svg in picture["blocks"]) + "</g>"
