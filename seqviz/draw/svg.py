"""SVG as a tree whose text is escaped, and translated, only when it is written out."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape

from seqviz.messages import Message

END = 10**6  # a step beyond any timeline

# A CSS class and the steps, from the first up to but not including the second, that have it.
Span = tuple[str, int, int]
Spans = tuple[Span, ...]

# An attribute, "transform" or "d", and each step at which the player moves it to a new value.
Changes = tuple[str, list[tuple[int, str]]]

# In em: the wider of Source Sans, which the app uses, and Arial, which exports use.
_ADVANCES = (
    ("ijl.,:;'!|I ", 0.27),
    ("ftr()[]-", 0.35),
    ("cksvxyz", 0.5),
    ("w", 0.73),
    ("m%✓✗∞", 0.87),
    ("−<>=≠+", 0.59),
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class Node:
    tag: str
    attributes: dict[str, object] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    text: str | Message = ""
    style: str = ""  # CSS classes
    spans: tuple[Span, ...] = ()
    changes: Changes | None = None
    written: str = ""  # before the children: markup that no step or language changes

    def markup(self, language: str, step: int | None = None) -> str:
        """With `step`, a still of that step; without, the spans are left for the player."""
        attributes, style = self.attributes, self.style
        if self.changes:
            name, values = self.changes
            if step is None:
                attributes = attributes | {"data-changes": json.dumps(self.changes)}
            else:
                for start, value in values:
                    attributes = attributes | {name: value} if start <= step else attributes
        written = "".join([_attribute(name, value) for name, value in attributes.items()])
        if step is not None:
            style += "".join(f" {name}" for name, start, stop in self.spans if start <= step < stop)
        elif self.spans:
            written += f' data-when="{_when(self.spans)}"'
        if style:
            written += f' class="{style.strip()}"'
        text = self.text if isinstance(self.text, str) else self.text.text(language)
        inner = self.written + (
            clean(text) if text else "".join([c.markup(language, step) for c in self.children])
        )
        if not inner and not attributes:
            return ""
        return f"<{self.tag}{written}>{inner}</{self.tag}>" if inner else f"<{self.tag}{written}/>"


# Most attributes recur, in a scene and from one edit to the next.
@lru_cache(maxsize=4096, typed=True)
def _attribute(name: str, value: object) -> str:
    if isinstance(value, float):
        return f' {name}="{round(value, 2):g}"'
    return f' {name}="{clean(value) if isinstance(value, str) else value}"'


@lru_cache(maxsize=512)
def _when(spans: tuple[Span, ...]) -> str:
    return " ".join(f"{name}:{start}:{stop}" for name, start, stop in spans)


@lru_cache(maxsize=1024)
def clean(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))


def group(children: list[Node], style: str = "", spans: tuple[Span, ...] = ()) -> Node:
    return Node("g", {}, children, style=style, spans=spans)


def rect(
    x: float, y: float, width: float, height: float, style: str = "", spans: tuple[Span, ...] = ()
) -> Node:
    box: dict[str, object] = {"x": x, "y": y, "width": width, "height": height}
    return Node("rect", box, style=style, spans=spans)


def rounded(x: float, y: float, width: float, height: float, style: str, radius: float = 5) -> Node:
    """A box around its middle."""
    box = rect(x - width / 2, y - height / 2, width, height, style)
    box.attributes["rx"] = radius
    return box


def label(
    x: float, y: float, text: str | Message, style: str = "", spans: tuple[Span, ...] = ()
) -> Node:
    return Node("text", {"x": x, "y": y}, text=text, style=style, spans=spans)


def path(outline: str, style: str, spans: tuple[Span, ...] = ()) -> Node:
    return Node("path", {"d": outline}, style=style, spans=spans)


def since(step: int) -> tuple[Span, ...]:
    return (("future", 0, step),)


def only(start: int, stop: int) -> tuple[Span, ...]:
    return (("gone", 0, start), ("gone", stop, END))


def kind(name: str, node: Node) -> Node:
    """Say what a part is, for CSS and tests: token, pad, cell, wire, gate, bar or handle."""
    node.attributes["data-kind"] = name
    return node


@lru_cache(maxsize=2048)
def _advance(character: str) -> float:
    if unicodedata.combining(character):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF" or character in "WM@…":
        return 1.0
    for characters, advance in _ADVANCES:
        if character in characters:
            return advance
    return 0.68 if character.isupper() else 0.56


def text_width(text: str, size: float) -> float:
    """An estimate for a sans-serif face: the server cannot measure the browser's fonts."""
    return size * _ems(text[:200])


@lru_cache(maxsize=4096)
def _ems(text: str) -> float:
    return sum(map(_advance, text))


def shortened(text: str, size: float, room: float) -> str:
    if text_width(text, size) <= room + 1:
        return text
    kept = text[:40]
    while len(kept) > 1 and text_width(kept + "…", size) > room:
        kept = kept[:-1]
    return kept + "…" if text_width(kept + "…", size) <= room + 2 else kept
