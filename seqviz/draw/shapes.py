"""The parts that scenes are built from: cells, stripes and headings."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seqviz.draw.layout import Block, Panel
from seqviz.draw.screen import Screen
from seqviz.draw.svg import Node, Spans, clean, group, shortened, text_width
from seqviz.draw.touch import touchable_token
from seqviz.messages import Message

# Okabe and Ito's colour-blind-safe set, less its black and pale yellow, plus two of Tol's.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a68c9", "#999933")
POSITIVE, NEGATIVE = "#d9730d", "#2f7fd1"

FONT = 15
SMALL_FONT = 12
GAP = 3
LONGEST_HEADING = 230  # on one line, over a panel that is narrower
NARROWEST_STRIPE = 2.6


def colour(b: int) -> str:
    return COLOURS[b % len(COLOURS)]


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    sequence: int | None = None  # gives the colour
    style: str = ""  # "pad", "wrong", "plain" or "total"
    key: str = ""  # cells that share a key light up together
    spans: Spans = ()
    source: str = ""  # the panel whose cell with this key it flies in from
    heat: float | None = None  # from -1 to 1, on a scale centred on zero
    detail: str = ""  # the key of its detail, where that is not `key`
    vector: tuple[float, ...] = ()  # drawn in place of the text, each value like `heat`
    # The (b, t) of the input that it lets a learner change, and its place among the grid's steps.
    token: tuple[int, int, int] | None = None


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


def cell_in(
    cell: Cell, x: float, y: float, width: float, height: float, font: int = FONT, spare: float = 0
) -> Node:
    """Its text leaves `spare` free on the right."""
    node = Node("g", style=f"cell {cell.style}", spans=cell.spans)
    paint, is_pad = "", "pad" in cell.style
    if cell.heat is not None:
        ink, opacity = POSITIVE if cell.heat > 0 else NEGATIVE, min(abs(cell.heat), 1.0) * 0.62
        paint = f' fill="{ink}" fill-opacity="{opacity:.2f}"'
        node.style += " heat"
    elif cell.sequence is not None and not is_pad:
        node.style += " token"
    if cell.sequence is not None:
        node.attributes["color"] = colour(cell.sequence)
    # Written at once, because most of a scene is cells.
    node.written = (
        f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" '
        f'rx="{4 if width > 12 else 1}"{paint}/>'
    )
    if cell.vector:
        node.style += " vector"
        node.children.append(_strip(cell.vector, x + 2.5, y + 2.5, width - 5, height - 5))
    elif cell.text:
        room = width - spare
        node.written += _cell_text(cell.text, x + room / 2, y + height / 2, room, height, font)
    if "wrong" in cell.style:  # a folded corner, so that colour is not the only sign
        node.written += f'<path class="flag" d="M{x + width - 7:g} {y:g}h7v7z"/>'
    if is_pad or cell.sequence is not None:
        node.attributes["data-kind"] = "pad" if is_pad else "token"
    for name, value in (("key", cell.key), ("source", cell.source), ("detail", cell.detail)):
        if value:
            node.attributes[f"data-{name}"] = value
    return touchable_token(group([node]), *cell.token) if cell.token else node


def stripe(outline: str, heat: float) -> Node:
    """One value of a vector, from -1 to 1."""
    ink = POSITIVE if heat > 0 else NEGATIVE
    return Node("path", {"d": outline, "fill": ink, "fill-opacity": min(abs(heat), 1.0)})


def _strip(vector: Sequence[float], x: float, y: float, width: float, height: float) -> Node:
    """One stripe a value, or as many of the first ones as fit."""
    vector = vector[: max(1, int(width // NARROWEST_STRIPE))]
    pitch, node = width / len(vector), Node("g", style="strip")
    node.written = "".join(
        f'<path d="M{x + n * pitch:.1f} {y:g}h{pitch:.1f}v{height:g}h{-pitch:.1f}z" '
        f'fill="{POSITIVE if heat > 0 else NEGATIVE}" fill-opacity="{min(abs(heat), 1.0):.2g}"/>'
        for n, heat in enumerate(vector)
    )
    return node


def _cell_text(text: str, x: float, y: float, width: float, height: float, font: int) -> str:
    text = "␣" if text == " " else text
    fitting = int((width - 2) / (text_width(text, 1) or 1))
    font = max(SMALL_FONT, min(font, int(height) - 5, fitting))
    size = "" if font == FONT else f' font-size="{font}"'
    shown = clean(shortened(text, font, width - 2))
    return f'<text x="{x:g}" y="{y + font * 0.35:.1f}"{size}>{shown}</text>'


def ticks(axis: str, values: Iterable[int]) -> list[str]:
    return [str(n) if place else f"{axis}={n}" for place, n in enumerate(values)]


def panel(
    screen: Screen,
    name: str,
    title: str | Message,
    note: str | Message,
    blocks: Block | Sequence[Block],
    spans: Spans = (),
) -> Panel:
    """`title` is usually a variable's name and `note` its shape, which `spans` may hold back."""
    title, note = screen.say(title), screen.say(note)
    title_width, note_width = 1.06 * text_width(title, FONT), text_width(note, 13)
    blocks = [blocks] if isinstance(blocks, Block) else blocks
    room = max([LONGEST_HEADING, *(block.width for block in blocks)])
    is_long = title_width + 7 + note_width > min(room, screen.width)
    beside: dict[str, object] = {"x": 0, "dy": 17} if is_long else {"dx": 7}
    parts = [
        Node("tspan", text=title, style="title"),
        Node("tspan", beside, text=note, style="note", spans=spans),
    ]
    width = max(title_width, note_width) if is_long else title_width + 7 + note_width
    heading = Block(Node("text", {"x": 0, "y": 13}, parts), round(width), 36 if is_long else 19)
    return Panel(name, [heading, *blocks], True)


def picture(name: str, block: Block) -> Panel:
    """A panel that is one drawing, with no heading."""
    return Panel(name, [block])
