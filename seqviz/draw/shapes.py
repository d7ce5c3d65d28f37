"""The parts that scenes are built from: cells, grids, strips and headings."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seqviz.draw.layout import Block, Panel
from seqviz.draw.svg import Node, Span, group, label, rect, shortened, text_width
from seqviz.draw.touch import touchable_token
from seqviz.messages import Message

# Okabe and Ito's colour-blind-safe set, less its black and pale yellow, plus two of Tol's.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a68c9", "#999933")
POSITIVE, NEGATIVE = "#d9730d", "#2f7fd1"

FONT = 15
SMALL_FONT = 11
TICK_FONT = 12
TICK_HEIGHT = 17
GAP = 3
WIDEST_GRID = 940
NARROWEST_STRIPE = 4


def colour(b: int) -> str:
    return COLOURS[b % len(COLOURS)]


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    sequence: int | None = None  # gives the colour
    style: str = ""  # "pad", "wrong", "plain" or "total"
    key: str = ""  # cells that share a key light up together
    spans: tuple[Span, ...] = ()
    source: str = ""  # the panel whose cell with this key it flies in from
    heat: float | None = None  # from -1 to 1, on a scale centred on zero
    detail: str = ""  # the key of its detail, where that is not `key`
    vector: tuple[float, ...] = ()  # drawn in place of the text, each value like `heat`
    token: tuple[int, int] | None = None  # the (b, t) of the input that it lets a learner change


@dataclass(frozen=True)
class Size:
    """The room that one cell takes, gap included."""

    width: float
    height: float

    @classmethod
    def fitting(cls, texts: Iterable[str], rows: int, columns: int) -> "Size":
        widest = max((text_width(text, FONT) for text in set(texts)), default=0)
        width = min(max(widest + 13, 32), 124, max(WIDEST_GRID / max(columns, 1), 26))
        return cls(round(width), 28 if rows <= 6 else 23 if rows <= 12 else 19)


def number(value: float) -> str:
    """A float, short enough for a cell."""
    text = f"{value:.2f}" if abs(value) < 100 or not math.isfinite(value) else f"{value:.3g}"
    return "0.00" if text == "-0.00" else text.replace("-", "−")


def typed_number(value: float) -> str:
    """Like `number`, for a value that the user typed: however small, it is not shown as zero."""
    is_lost = abs(value) < 0.1 and not math.isclose(round(value, 2), value, rel_tol=1e-4)
    return f"{value:.2g}".replace("-", "−") if is_lost else number(value)


def shape(axes: Sequence[str], sizes: Sequence[int]) -> str:
    """`shape("BT", (3, 4))` is "(B=3, T=4)". Spare axis names are ignored."""
    return "(" + ", ".join(f"{axis}={n}" for axis, n in zip(axes, sizes, strict=False)) + ")"


def listed(values: Sequence[object], most: int = 12) -> str:
    shown = values if len(values) <= most else [*values[: most - 3], "…", *values[-2:]]
    return "[" + ", ".join(map(str, shown)) + "]"


def draw_cell(cell: Cell, x: float, y: float, size: Size) -> Node:
    width, height = size.width - (GAP if size.width > 12 else 1), size.height - GAP
    box = rect(x, y, width, height)
    box.attributes["rx"] = 4 if width > 12 else 1
    node = group([box], f"cell {cell.style}", cell.spans)
    if cell.heat is not None:
        box.attributes["fill"] = POSITIVE if cell.heat > 0 else NEGATIVE
        box.attributes["fill-opacity"] = min(abs(cell.heat), 1.0) * 0.62
        node.style += " heat"
    elif cell.sequence is not None and "pad" not in cell.style:
        node.attributes["color"] = colour(cell.sequence)
        node.style += " token"
    if cell.vector:
        node.style += " vector"
        node.children.append(_strip(cell.vector, x + 2.5, y + 2.5, width - 5, height - 5))
    elif cell.text and width >= 18:
        node.children.append(_cell_text(cell.text, x + width / 2, y + height / 2, width, height))
    if "wrong" in cell.style:  # a folded corner, so that colour is not the only sign
        corner = f"M{x + width - 9:g} {y:g}h9v9z"
        node.children.append(Node("path", {"d": corner}, style="flag"))
    if "pad" in cell.style or cell.sequence is not None:
        node.attributes["data-kind"] = "pad" if "pad" in cell.style else "token"
    for name, value in (("key", cell.key), ("source", cell.source), ("detail", cell.detail)):
        if value:
            node.attributes[f"data-{name}"] = value
    return touchable_token(group([node]), *cell.token) if cell.token else node


def stripe(outline: str, heat: float) -> Node:
    """One value of a vector, from -1 to 1."""
    ink = POSITIVE if heat > 0 else NEGATIVE
    return Node("path", {"d": outline, "fill": ink, "fill-opacity": min(abs(heat), 1.0)})


def _strip(vector: Sequence[float], x: float, y: float, width: float, height: float) -> Node:
    """One stripe a value. Where they do not all fit, the first ones and an ellipsis."""
    nodes = []
    if len(vector) * NARROWEST_STRIPE > width:
        width -= 12
        vector = vector[: max(1, int(width // NARROWEST_STRIPE))]
        nodes.append(label(x + width + 6, y + height / 2 + 3, "…", "tick"))
    pitch = width / len(vector)
    for n, heat in enumerate(vector):
        outline = f"M{x + n * pitch:.1f} {y:g}h{pitch:.1f}v{height:g}h{-pitch:.1f}z"
        nodes.append(stripe(outline, heat))
    return group(nodes, "strip")


def _cell_text(text: str, x: float, y: float, width: float, height: float) -> Node:
    text = "␣" if text == " " else text
    room = width - 4
    font = min(FONT, height - 4, max(SMALL_FONT, int(room / (text_width(text, 1) or 1))))
    node = label(x, y + font * 0.35, shortened(text, font, room))
    if font != FONT:
        node.attributes["font-size"] = font
    return node


@dataclass(frozen=True)
class Totals:
    """One more column or row of a grid, such as `lengths`."""

    name: str | Message
    cells: Sequence[Cell]


def ticks(axis: str, values: Iterable[int]) -> list[str]:
    return [str(n) if place else f"{axis}={n}" for place, n in enumerate(values)]


def grid(
    cells: Sequence[Sequence[Cell | None]],
    size: Size,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
    *,
    heading: str = "",
    row_spans: tuple[Span, ...] = (),
    side: Totals | None = None,
    foot: Totals | None = None,
) -> Block:
    left = max((text_width(name, TICK_FONT) + 8 for name in rows), default=0)
    top = TICK_HEIGHT
    count = max([len(columns), *map(len, cells)])
    width, height = left + count * size.width, top + len(cells) * size.height
    middle = (size.width - GAP) / 2
    nodes = [
        label(left + c * size.width + middle, 11, name, "tick") for c, name in enumerate(columns)
    ]
    if heading:  # one name over all the columns
        nodes.append(label((left + width - GAP) / 2, 11, heading, "tick"))
    for r, name in enumerate(rows):
        y = top + r * size.height + size.height / 2 + 3
        nodes.append(label(left - 6, y, name, "tick end", row_spans))
    for r, row in enumerate(cells):
        for c, cell in enumerate(row):
            if cell:
                nodes.append(draw_cell(cell, left + c * size.width, top + r * size.height, size))
    if foot:
        for c, cell in enumerate(foot.cells):
            nodes.append(draw_cell(cell, left + c * size.width, height + 2, size))
        if side:
            nodes.append(label(width + 3, height + size.height / 2 + 4, foot.name, "tick start"))
        height += size.height + 2
    if side:
        names = (str(side.name), str(foot.name) if foot else "")
        nodes.append(label(width + 3, 11, side.name, "tick start"))
        for r, cell in enumerate(side.cells):
            nodes.append(draw_cell(cell, width + 3, top + r * size.height, Size(44, size.height)))
        width += 3 + max(44, *(text_width(name, TICK_FONT) + 2 for name in names))
    return Block(group(nodes), round(width), height)


def slices(
    cells: Sequence[tuple[int, Cell]], size: Size, name: str, spans: tuple[Span, ...] = ()
) -> list[Block]:
    """A run of a flat tensor, with each cell's index above it and `name` below.

    It comes in pieces, so that a long run can wrap.
    """
    most = max(1, int(348 // size.width))
    blocks = []
    for start in range(0, len(cells), most):
        piece = cells[start : start + most]
        width, bottom = len(piece) * size.width - GAP, TICK_HEIGHT - 3 + size.height
        notes = [rect(0, bottom, width, 1.5, "rule"), label(width / 2, bottom + 14, name, "tick")]
        nodes = []
        for place, (index, cell) in enumerate(piece):
            x = place * size.width
            notes.append(label(x + (size.width - GAP) / 2, 10, str(index), "tick"))
            nodes.append(draw_cell(cell, x, TICK_HEIGHT - 3, size))
        blocks.append(Block(group([group(notes, "notes", spans), *nodes]), width, bottom + 17))
    return blocks


def panel(
    name: str,
    title: str | Message,
    note: str | Message,
    blocks: Block | Sequence[Block],
    spans: tuple[Span, ...] = (),
) -> Panel:
    """`title` is usually a variable's name and `note` its shape, which `spans` may hold back."""
    parts = [
        Node("tspan", text=title, style="title"),
        Node("tspan", {"dx": 7}, text=note, style="note", spans=spans),
    ]
    # English is the wider of the two languages.
    width = 1.08 * text_width(str(title), FONT) + 7 + text_width(str(note), 13)
    heading = Block(Node("text", {"x": 0, "y": 14}, parts), round(width), 21)
    return Panel(name, heading, [blocks] if isinstance(blocks, Block) else blocks)


def picture(name: str, node: Node, width: float, height: float) -> Panel:
    """A panel that is one drawing, with no heading."""
    return Panel(name, Block(group([]), 0, 0), [Block(node, width, height)])
