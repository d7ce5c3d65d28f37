"""Attention weights as arcs that are as thick."""

from collections.abc import Iterable

from seqviz.draw.marks import Box
from seqviz.draw.svg import Node, kind, path

THICKEST = 7
THINNEST_DRAWN = 0.01


def arc(start: Box, end: Box, weight: float, *, is_harmful: bool = False) -> Node:
    """Both boxes are in a track beside the tokens. A token that reads itself gets a small loop."""
    (x0, y0), (x1, y1) = start.at(0.5, 1), end.at(0.5, 1)
    rise = min(1, (12 + (abs(x1 - x0) + abs(y1 - y0)) / 7) / start.breadth) * 4 / 3
    spread = 9 / start.length if start == end else 0
    (cx0, cy0), (cx1, cy1) = start.at(0.5 - spread, 1 - rise), end.at(0.5 + spread, 1 - rise)
    node = path(
        f"M{x0:.0f} {y0:.0f}C{cx0:.0f} {cy0:.0f} {cx1:.0f} {cy1:.0f} {x1:.0f} {y1:.0f}",
        "arc harmed" if is_harmful else "arc",
    )
    node.attributes["stroke-width"] = round(0.6 + THICKEST * weight, 1)
    return kind("wire", node)


def read_by(weights: Iterable[float]) -> list[tuple[int, float]]:
    """The columns that get enough weight to be seen."""
    return [(column, weight) for column, weight in enumerate(weights) if weight >= THINNEST_DRAWN]
