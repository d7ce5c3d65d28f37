"""What can stand in a grid: a mark says how much room it needs, and draws itself into a box."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from seqviz.draw.shapes import FONT, SMALL_FONT, Cell, cell_in
from seqviz.draw.svg import Node, Spans, group, label, rect, text_width

Point = tuple[float, float]

CELL_PADDING = 7
LONGEST_WORD = 11  # in em; a longer token is cut, and pointing at it gives all of it
VECTOR_WIDTH, LEAST_VECTOR_WIDTH = 40, 26
SHADE_WIDTH = 14  # of a cell whose number has been dropped


@dataclass(frozen=True, slots=True)
class Box:
    """A mark's room. `along` is the way that time runs, and `across` goes from track to track."""

    x: float
    y: float
    width: float
    height: float
    font: int = FONT
    is_down: bool = False
    is_flipped: bool = False  # the first track is on the right
    is_stacked: bool = False  # the tracks of one step lie one under the other, as time does

    @property
    def middle(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def length(self) -> float:
        return self.height if self.is_down else self.width

    @property
    def breadth(self) -> float:
        return self.width if self.is_down else self.height

    def at(self, along: float, across: float) -> Point:
        """Both from 0 to 1."""
        if not self.is_down:
            return self.x + along * self.width, self.y + across * self.height
        across = 1 - across if self.is_flipped else across
        return self.x + across * self.width, self.y + along * self.height

    def part(self, along: tuple[float, float], across: tuple[float, float] = (0, 1)) -> "Box":
        return self._between(self.at(along[0], across[0]), self.at(along[1], across[1]))

    def trimmed(self, each_end: float) -> "Box":
        """Shorter, which leaves room for a wire from one step to the next."""
        share = each_end / self.length
        return self.part((share, 1 - share))

    def grown(self, by: float) -> "Box":
        corner = self.x + self.width + by, self.y + self.height + by
        return self._between((self.x - by, self.y - by), corner)

    def to(self, other: "Box") -> "Box":
        """The box around both."""
        right = max(self.x + self.width, other.x + other.width)
        bottom = max(self.y + self.height, other.y + other.height)
        return self._between((min(self.x, other.x), min(self.y, other.y)), (right, bottom))

    def _between(self, start: Point, end: Point) -> "Box":
        (x0, y0), (x1, y1) = start, end
        place = (min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0))
        return Box(*place, self.font, self.is_down, self.is_flipped, self.is_stacked)

    def rect(self, style: str, radius: float = 0, spans: Spans = ()) -> Node:
        node = rect(self.x, self.y, self.width, self.height, style, spans)
        if radius:
            node.attributes["rx"] = radius
        return node

    def outline(self) -> str:
        """As a path, which the player can move and stretch."""
        return f"M{self.x:.1f} {self.y:.1f}h{self.width:.1f}v{self.height:.1f}h{-self.width:.1f}z"

    def label(self, text: str, style: str, spans: Spans = ()) -> Node:
        """In the middle, or at the side that `style` names."""
        sides = style.split()
        share = 0 if "start" in sides else 1 if "end" in sides else 0.5
        return label(
            self.x + share * self.width, self.y + self.height / 2 + 4.3, text, style, spans
        )


class Mark(NamedTuple):
    """It needs `em` × the font + `room` in width. Where words would not fit, `least` must do."""

    draw: Callable[[Box], Node]
    em: float = 0
    room: float = 0
    least: float | None = None


def cell_mark(cell: Cell, room: float = 0) -> Mark:
    draw = partial(_draw_cell, cell)
    if cell.vector:
        return Mark(draw, 0, VECTOR_WIDTH, LEAST_VECTOR_WIDTH)
    em = min(text_width(cell.text, 1), LONGEST_WORD)
    return Mark(draw, em, CELL_PADDING + room, SHADE_WIDTH if cell.heat is not None else None)


def _draw_cell(cell: Cell, box: Box) -> Node:
    if cell.heat is not None and text_width(cell.text, SMALL_FONT) + 2 > box.width:
        cell = replace(cell, text="")
    return cell_in(cell, box.x, box.y, box.width, box.height, box.font)


def text_mark(
    text: str, style: str = "tick", spans: Spans = (), *, is_optional: bool = False
) -> Mark:
    """An optional text is left out where the words leave it no room."""
    width = text_width(text, SMALL_FONT if "tick" in style else 13.6) + 2

    def draw(box: Box) -> Node:
        return box.label(text, style, spans) if width <= box.width + 1 else group([])

    return Mark(draw, 0, width, 0 if is_optional else None)


def spilling_mark(text: str, style: str, spans: Spans = ()) -> Mark:
    """A text that asks for no room, because its neighbours are empty."""
    return Mark(lambda box: box.label(text, style, spans))


def arrow(start: Point, end: Point, head: float = 3.5) -> str:
    """A straight wire's outline."""
    (x0, y0), (x1, y1) = start, end
    length = ((x1 - x0) ** 2 + (y1 - y0) ** 2) ** 0.5 or 1
    dx, dy = head * (x1 - x0) / length, head * (y1 - y0) / length
    x1, y1 = x1 - dx / head, y1 - dy / head  # or its stroke would reach into the box
    return (
        f"M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}"
        f"m{dy - dx:.1f} {-dx - dy:.1f}L{x1:.1f} {y1:.1f}l{-dx - dy:.1f} {dx - dy:.1f}"
    )


def line(*points: Point) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
