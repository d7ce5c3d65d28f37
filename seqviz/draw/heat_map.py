"""A matrix of weights as shades. Cells of one shade are one path, so a large one stays cheap."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from seqviz.draw.marks import Box
from seqviz.draw.svg import Node, group, kind, path

SHADES = 12
LIGHTEST, DARKEST = 0.07, 0.8
INSET = 0.05  # of a cell's side, between it and the next


def cell_box(box: Box, size: tuple[int, int], row: int, column: int) -> Box:
    width, height = box.width / size[1], box.height / size[0]
    return Box(box.x + column * width, box.y + row * height, width, height)


def squares(box: Box, size: tuple[int, int], paths: Sequence[Node]) -> Node:
    """Stretches `paths`, which are drawn with one unit a cell, over `box`."""
    scale = f"scale({box.width / size[1]:.3f} {box.height / size[0]:.3f})"
    return Node("g", {"transform": f"translate({box.x:g} {box.y:g}) {scale}"}, list(paths))


def square(row: int, column: int) -> str:
    return f"M{column + INSET:g} {row + INSET:g}h.9v.9h-.9z"


def heat_map(
    box: Box,
    weights: Sequence[Sequence[float]],
    ink: Callable[[int, int], str | None],
    darkest: float = DARKEST,
) -> Node:
    """Weights go from 0, which is not drawn, to 1. An `ink` of None is the colour of a fault."""
    outlines: dict[tuple[str | None, int], list[str]] = defaultdict(list)
    for row, values in enumerate(weights):
        for column, weight in enumerate(values):
            if weight > 0:  # the root tells small weights apart, and a long row has only those
                shade = round(min(weight, 1) ** 0.5 * SHADES)
                outlines[ink(row, column), shade].append(square(row, column))
    paths = []
    for (own, shade), parts in outlines.items():
        node = kind("weight", path("".join(parts), "weight" if own else "weight harmed"))
        node.attributes["fill-opacity"] = LIGHTEST + (darkest - LIGHTEST) * shade / SHADES
        if own:
            node.attributes["color"] = own
        paths.append(node)
    return squares(box, (len(weights), len(weights[0])), paths) if paths else group([])
