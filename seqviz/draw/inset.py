"""A drawing that opens over a scene. It is sent once, and the player fills in a part's values.

In its text, `{name}` is a value, and `{name*}` the same in brackets if it is negative. A `pipe` is
as thick as its value, and a `valve` as far open. Its spans count beats in place of steps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from seqviz.draw.layout import Block
from seqviz.draw.svg import Node, Span, group, path
from seqviz.messages import Message

VALVE = 15  # its radius


@dataclass(frozen=True)
class Beat:
    name: Message
    caption: Message


@dataclass(frozen=True)
class Inset:
    title: Message
    wide: Block
    narrow: Block
    beats: Sequence[Beat]
    names: Sequence[str]
    values: Mapping[str, Sequence[str | Message]]  # by the key of the part that opens it
    # Buttons that ask Python for other settings. An export leaves them out.
    buttons: Mapping[Message, Mapping[str, object]] = field(default_factory=dict)

    def payload(self, language: str) -> dict[str, object]:
        return {
            "title": self.title.text(language),
            "wide": _written(self.wide, language),
            "narrow": _written(self.narrow, language),
            "beats": [[b.name.text(language), b.caption.html(language)] for b in self.beats],
            "names": self.names,
            "values": {
                key: [each if isinstance(each, str) else each.text(language) for each in row]
                for key, row in self.values.items()
            },
            "buttons": [[name.text(language), changes] for name, changes in self.buttons.items()],
        }


@lru_cache(maxsize=64)
def _written(block: Block, language: str) -> dict[str, object]:
    return {"svg": block.node.markup(language), "size": [block.width, block.height]}


def pipe(outline: str, name: str, spans: tuple[Span, ...] = ()) -> Node:
    node = path(outline, "pipe", spans)
    node.attributes |= {"data-kind": "wire", "data-pipe": name}
    return node


def valve(x: float, y: float, name: str, spans: tuple[Span, ...] = ()) -> Node:
    """A dial that fills clockwise from the top."""
    dial: dict[str, object] = {"cx": x, "cy": y, "r": VALVE / 2, "stroke-width": VALVE - 1}
    dial |= {"pathLength": 1, "data-valve": name, "transform": f"rotate(-90 {x:g} {y:g})"}
    cross = path(f"M{x - 5:g} {y - 5:g}l10 10m0-10l-10 10", "sign")
    node = group([_joint(x, y), Node("circle", dial, style="dial"), cross], spans=spans)
    node.attributes["data-kind"] = "gate"
    return node


def plus(x: float, y: float, spans: tuple[Span, ...] = ()) -> Node:
    return group([_joint(x, y), path(f"M{x - 6:g} {y:g}h12m-6-6v12", "sign")], spans=spans)


def _joint(x: float, y: float) -> Node:
    return Node("circle", {"cx": x, "cy": y, "r": VALVE}, style="joint")
