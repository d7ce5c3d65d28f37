"""Where a scene's panels go on a desk, a projector and a phone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from seqviz.draw.screen import PROJECTOR_HEIGHT, WIDE
from seqviz.draw.svg import Node

MARGIN = 6  # a handle stands this far past the last column
PANEL_GAP = (24, 8)
BLOCK_GAP = (8, 6)

# The room for a picture, and the widths at which its panels may wrap.
DESK = (WIDE + 2 * MARGIN, 410)
PROJECTOR = (WIDE + 2 * MARGIN, PROJECTOR_HEIGHT + 2 * MARGIN)
WRAP_WIDTHS = (WIDE, 700, 560)


@dataclass(frozen=True, eq=False)
class Block:
    """A drawing that moves as one piece, with its top left corner at the origin."""

    node: Node
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Panel:
    """Blocks that wrap like words."""

    name: str
    blocks: Sequence[Block]
    has_heading: bool = False  # the first block, on a line of its own


Column = tuple[Panel, ...]  # panels that stay one above the other; an empty one ends a line


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    places: dict[Block, tuple[float, float]]

    def scale(self, room: tuple[int, int]) -> float:
        return min(room[0] / self.width, room[1] / self.height)


def _flow(items: Sequence[Layout], limit: float, gap: tuple[int, int]) -> Layout:
    x = y = width = line_height = 0.0
    places = {}
    for item in items:
        if x and x + item.width > limit:
            x, y, line_height = 0.0, y + line_height + gap[1], 0.0
        places.update({block: (x + left, y + top) for block, (left, top) in item.places.items()})
        width, line_height = max(width, x + item.width), max(line_height, item.height)
        x += item.width + gap[0]
    return Layout(width, y + line_height, places)


def _alone(block: Block) -> Layout:
    return Layout(block.width, block.height, {block: (0, 0)})


def arrange(columns: Sequence[Column], limit: float, names: Collection[str] = ()) -> Layout:
    """Wrap at `limit` the panels called `names`, or all of them."""

    def stacked(panel: Panel) -> Layout:
        blocks = [_alone(block) for block in panel.blocks]
        body = _flow(blocks[panel.has_heading :], limit, BLOCK_GAP)
        return _flow([*blocks[: panel.has_heading], body], 0, (0, 0))

    lines: list[list[Layout]] = [[]]
    for column in columns:
        if not column and not names:
            lines.append([])
        elif kept := [stacked(panel) for panel in column if not names or panel.name in names]:
            lines[-1].append(_flow(kept, 0, PANEL_GAP))
    inner = _flow([_flow(line, limit, PANEL_GAP) for line in lines if line], 0, PANEL_GAP)
    places = {block: (x + MARGIN, y + MARGIN) for block, (x, y) in inner.places.items()}
    return Layout(inner.width + 2 * MARGIN, inner.height + 2 * MARGIN, places)


def best_fit(
    columns: Sequence[Column], room: tuple[int, int], names: Collection[str] = ()
) -> Layout:
    """The wrapping that can be drawn largest in `room`."""
    layouts = [arrange(columns, limit, names) for limit in WRAP_WIDTHS]
    return max(layouts, key=lambda layout: layout.scale(room))
