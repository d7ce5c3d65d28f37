"""Attention over a row of tokens, as arcs that are as thick as their weights."""

from collections.abc import Iterable

from seqviz.draw.svg import Node, kind, path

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


def read_by(weights: Iterable[float]) -> list[tuple[int, float]]:
    """The columns that get any weight at all."""
    return [(column, weight) for column, weight in enumerate(weights) if weight > 0]
