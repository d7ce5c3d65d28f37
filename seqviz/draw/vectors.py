"""Tensors with a feature axis: a matrix as rows of heat, and a 3-D tensor as a block with depth.

A vector is a `Cell` that names it, with one stripe a value beside it or behind it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import ceil
from typing import TypeVar

from seqviz.draw.layout import Block
from seqviz.draw.shapes import GAP, SMALL_FONT, Cell, cell_in, stripe, typed_number
from seqviz.draw.svg import Node, group, label, path, text_width

SLANT = 0.7  # how far the feature axis runs to the right for each step up
MOST_ROWS = 16  # a longer matrix comes in pieces, which wrap
SHELF_GAP, GROUP_GAP = 5, 6
KEY_WIDTH, KEY_HEIGHT = 56, 16

Item = TypeVar("Item")


@dataclass(frozen=True)
class Size:
    """The room that a vector's name takes, gap included."""

    width: float
    height: float


def draw_cell(cell: Cell, x: float, y: float, size: Size) -> Node:
    return cell_in(cell, round(x, 1), round(y, 1), size.width - GAP, size.height - GAP)


@dataclass(frozen=True)
class Row:
    name: str  # its index
    cells: Sequence[Cell]  # the first is drawn; the others lie beneath it, for their keys
    starts_group: str = ""  # a name for the rows from here on


def _with_stripes(cell: Cell, tile: Node, stripes: Sequence[str], outline: str) -> Node:
    values = [stripe(each, heat) for each, heat in zip(stripes, cell.vector, strict=True)]
    tile.children.append(group([path(outline, "backing"), *values, path(outline, "edge")], "strip"))
    return tile


def _lying(cell: Cell, x: float, y: float, size: Size, pitch: float) -> Node:
    def box(first: int, count: int) -> str:
        left, width = x + size.width + first * pitch, count * pitch
        return f"M{left:.1f} {y:g}h{width:.1f}v{size.height - GAP:g}h{-width:.1f}z"

    count, tile = len(cell.vector), draw_cell(replace(cell, vector=()), x, y, size)
    return _with_stripes(cell, tile, [box(n, 1) for n in range(count)], box(0, count))


def _receding(cell: Cell, x: float, y: float, size: Size, pitch: float) -> Node:
    def box(first: int, count: int) -> str:
        start, depth, width = first * pitch, count * pitch, size.width - GAP - 4
        corner = f"M{x + 2 + start * SLANT:.1f} {y - start:.1f}"
        return f"{corner}h{width:g}l{depth * SLANT:.1f} {-depth:.1f}h{-width:g}z"

    count, tile = len(cell.vector), draw_cell(replace(cell, vector=()), x, y, size)
    return _with_stripes(cell, tile, [box(n, 1) for n in range(count)], box(0, count))


def _widest(names: Sequence[str]) -> float:
    return max((text_width(name, SMALL_FONT) + 6 for name in names if name), default=0)


def pieces(rows: Sequence[Item]) -> list[Sequence[Item]]:
    most = ceil(len(rows) / ceil(len(rows) / MOST_ROWS)) if rows else 1
    return [rows[start : start + most] for start in range(0, len(rows), most)]


def matrix(rows: Sequence[Row], size: Size, pitch: float) -> list[Block]:
    """One row a vector. `size` is that of its name, and `pitch` the width of a value."""
    left, blocks = _widest([row.name for row in rows]), []
    right = left + size.width + pitch * max((len(row.cells[0].vector) for row in rows), default=0)
    width = right + _widest([row.starts_group for row in rows]) + 8 * (len(rows) > MOST_ROWS)
    for piece in pieces(rows):
        nodes, y = [], 2.0
        for place, row in enumerate(piece):
            y += GROUP_GAP if row.starts_group and place else 0
            middle = y + size.height / 2 + 3
            nodes.append(label(left - 5, middle, row.name, "tick end"))
            if row.starts_group:
                nodes.append(label(right + 5, middle, row.starts_group, "tick start"))
            nodes += [draw_cell(hidden, left, y, size) for hidden in row.cells[1:]]
            nodes.append(_lying(row.cells[0], left, y, size, pitch))
            y += size.height
        blocks.append(Block(group(nodes), round(width), y))
    return blocks


def block(
    cells: Sequence[Sequence[Cell]],
    sizes: Sequence[Size],
    pitch: float,
    names: tuple[Sequence[str], Sequence[str], str],
    limit: float | None,
) -> Block:
    """A grid whose cells reach back along the third axis, with its rows drawn apart like shelves.

    `sizes` are the columns', and `names` go along the three axes. With `limit`, the value that a
    full colour stands for, it has a key to its colours.
    """
    rows, columns, depth_name = names
    depth, size = pitch * len(cells[0][0].vector), sizes[0]
    left, shelf = _widest(rows), depth + size.height - GAP + SHELF_GAP
    *starts, end = accumulate((each.width for each in sizes), initial=left)
    right, bottom = end - GAP, len(rows) * shelf
    back, top = depth * SLANT, depth + SHELF_GAP
    walls = [
        f"M{left:.1f} {top:.1f}l{back:.1f} {-depth:.1f}H{right + back:.1f}V{bottom - depth:.1f}"
        f"L{right:.1f} {bottom:.1f}H{left:.1f}z",
        f"M{right:.1f} {top:.1f}l{back:.1f} {-depth:.1f}V{bottom - depth:.1f}"
        f"L{right:.1f} {bottom:.1f}z",
    ]
    nodes = [path(wall, "wall") for wall in walls]
    for r, row in enumerate(cells):
        y = top + r * shelf
        nodes.append(label(left - 5, y + size.height / 2 + 3, rows[r], "tick end"))
        for c, cell in enumerate(row):
            nodes.append(_receding(cell, starts[c], y, sizes[c], pitch))
    for c, name in enumerate(columns):
        nodes.append(label(starts[c] + (sizes[c].width - GAP) / 2, bottom + 15, name, "tick"))
    nodes.append(label(right + back / 2 + 7, bottom - depth / 2 + 13, depth_name, "tick start"))
    key_width = _colour_key(nodes, left, bottom + 24, limit) if limit else 0
    width = max(right + back / 2 + 3 + _widest([depth_name]), right + back + 1, left + key_width)
    return Block(group(nodes), round(width), round(bottom + 22 + KEY_HEIGHT * bool(limit)))


def _colour_key(nodes: list[Node], x: float, y: float, limit: float) -> float:
    """Adds the scale from `-limit` to `limit`, and returns its width."""
    low, high, pitch = typed_number(-limit), typed_number(limit), KEY_WIDTH / 7
    start = x + _widest([low]) + 4
    box = f"{y:.1f}h{pitch:g}v11h{-pitch:g}z"
    swatches = [stripe(f"M{start + n * pitch:.1f} {box}", n / 3 - 1) for n in range(7)]
    nodes += [label(x, y + 10, low, "tick start"), group(swatches, "strip")]
    nodes.append(label(start + KEY_WIDTH + 5, y + 10, high, "tick start"))
    return start - x + KEY_WIDTH + _widest([high])
