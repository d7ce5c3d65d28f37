"""Attention weights: as arcs that are as thick, or as cells that are as dark."""

from collections.abc import Iterable

from seqviz.draw.shapes import Size, colour
from seqviz.draw.svg import Node, kind, path, rect

THICKEST = 7


def arc(start: float, end: float, y: float, tallest: float, weight: float, style: str = "") -> Node:
    """Over the tokens whose tops are at `y`. A token that reads itself gets a small loop."""
    height = min(tallest, 12 + abs(end - start) / 7) * 4 / 3
    left, right = (start - 9, start + 9) if start == end else (start, end)
    node = path(
        f"M{start:g} {y:g}C{left:g} {y - height:.0f} {right:g} {y - height:.0f} {end:g} {y:g}",
        f"arc {style}",
    )
    node.attributes["stroke-width"] = round(0.6 + THICKEST * weight, 1)
    return kind("wire", node)


def weight_cell(x: float, y: float, size: Size, b: int, weight: float, is_astray: bool) -> Node:
    """One cell of an attention matrix, in the row of a token of sequence `b`."""
    style = "weight astray" if is_astray else "weight"
    node = rect(x + 0.5, y + 0.5, size.width - 1, size.height - 1, style)
    node.attributes |= {"color": colour(b), "fill-opacity": 0.12 + 0.88 * weight}
    return kind("cell", node)


def read_by(weights: Iterable[float]) -> list[tuple[int, float]]:
    """The columns that get any weight at all."""
    return [(column, weight) for column, weight in enumerate(weights) if weight > 0]
