"""The tensors of the feature scene. A token has one key in all of them, so it lights everywhere."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from torch import Tensor

from seqviz.draw.layout import Block, Panel
from seqviz.draw.marks import CELL_PADDING, LONGEST_WORD
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import GAP, SMALL_FONT, Cell, ticks
from seqviz.draw.svg import Node, Spans, group, label, path, rect, text_width
from seqviz.draw.table import table
from seqviz.draw.vectors import GROUP_GAP, SLANT, Row, Size, block, draw_cell, matrix, pieces
from seqviz.draw.window import Window
from seqviz.figures.tokens import key
from seqviz.messages import Message
from seqviz.tensors.packing import Packing
from seqviz.tensors.padding import Padding

MOST_ROWS, MOST_STEPS, MOST_FEATURES = 5, 16, 12
HEIGHT, NARROWEST, ROW_NAMES = 20, 30, 30
DEEPEST, TALLEST_BLOCK, WIDEST_STRIP = 52, 300, 77
MODULE_WIDTH = 46

Place = tuple[int, int]
When = Callable[[Place], Spans]


def narrowed(window: Window, side: str) -> Window:
    """As much of `window` as a picture with depth has room for."""
    steps = window.steps[-MOST_STEPS:] if side == "left" else window.steps[:MOST_STEPS]
    rows = window.rows[:MOST_ROWS]
    is_part = (len(rows), len(steps)) != (len(window.lengths), window.total_steps)
    return replace(window, rows=rows, steps=steps, is_needed=is_part)


def titled(name: str, title: str, note: str | Message, blocks: Sequence[Block]) -> Panel:
    """The shape goes under the name, because a wide heading would push the panels apart."""
    lines = [label(0, 14, title, "title"), label(0, 31, note, "note")]
    width = max(1.22 * text_width(title, 15), text_width(str(note), 13))
    return Panel(name, [Block(group(lines), round(width), 38), *blocks], has_heading=True)


@dataclass(frozen=True)
class Vectors:
    """A (B, T, features) tensor, scaled for drawing by its largest real value."""

    values: Tensor
    limit: float
    axis: str

    def heat(self, place: Place) -> tuple[float, ...]:
        return tuple(n / self.limit for n in self.values[place][:MOST_FEATURES].tolist())

    @property
    def width(self) -> int:
        return self.values.shape[2]

    @property
    def named_width(self) -> str:
        return f"{self.axis}={self.width}"

    @property
    def drawn(self) -> int:
        return min(self.width, MOST_FEATURES)


@dataclass(frozen=True)
class Panels:
    padding: Padding
    window: Window
    most_features: int  # of any tensor in the scene, so that a value is as large in all of them

    @cached_property
    def places(self) -> list[Place]:
        return [(b, t) for b in self.window.rows for t in self.window.steps]

    def is_real(self, place: Place) -> bool:
        b, t = place
        return 0 <= t - self.padding.start(b) < self.padding.batch.lengths[b]

    def id_at(self, place: Place) -> int:
        return int(self.padding.rows[place])

    def name(self, place: Place) -> str:
        batch, (b, t) = self.padding.batch, place
        if self.is_real(place):
            return "" if batch.features else batch.label(b, t - self.padding.start(b))
        return str(self.id_at(place)) if batch.kind == "ids" else "pad"

    @staticmethod
    def _fitting(texts: Iterable[str]) -> Size:
        widest = min(max(text_width(text, 1) for text in texts), LONGEST_WORD) * SMALL_FONT
        return Size(round(max(widest + CELL_PADDING + GAP, NARROWEST)), HEIGHT)

    @cached_property
    def size(self) -> Size:
        return self._fitting(map(self.name, self.places))

    def _cell(self, place: Place, text: str, spans: Spans, source: str = "") -> Cell:
        style = "" if self.is_real(place) else "pad"
        return Cell(text, place[0], style, key(*place), spans, source)

    def _laid_out(
        self, cell: Callable[[Place], Cell]
    ) -> tuple[list[list[Cell]], list[str], list[str]]:
        rows, steps = self.window.rows, self.window.steps
        if self.padding.batch_first:
            return (
                [[cell((b, t)) for t in steps] for b in rows],
                ticks("b", rows),
                ticks("t", steps),
            )
        return [[cell((b, t)) for b in rows] for t in steps], ticks("t", steps), ticks("b", rows)

    def ids(self, screen: Screen, when: When) -> Block:
        texts = {place: str(self.id_at(place)) for place in self.places}
        cells, rows, columns = self._laid_out(lambda at: self._cell(at, texts[at], when(at)))
        return table(screen, cells, rows, columns)

    def table(self, x: Vectors, when: When) -> list[Block]:
        """The embedding's rows that the window uses, each with the keys of all its uses."""
        uses: dict[int, list[Place]] = {}
        for place in sorted(self.places, key=lambda at: (self.id_at(at), not self.is_real(at))):
            uses.setdefault(self.id_at(place), []).append(place)
        rows = []
        for number, (first, *others) in uses.items():
            cell = self._cell(first, self.name(first), when(first))
            cell = replace(cell, sequence=None, style=cell.style or "plain", vector=x.heat(first))
            beneath = [Cell("", None, "plain", key(*at), when(at)) for at in others]
            rows.append(Row(str(number) if self.padding.batch.tokens else "", [cell, *beneath]))
        return matrix(rows, self.size, self._pitch)

    @property
    def _pitch(self) -> float:
        return min(16, WIDEST_STRIP / self.most_features)

    def blocks(self, screen: Screen, vectors: Vectors, when: When, source: str) -> list[Block]:
        """One block, or where that is too wide, one for each run of its columns."""

        def cell(place: Place) -> Cell:
            named = self._cell(place, self.name(place), when(place), source)
            return replace(named, vector=vectors.heat(place))

        cells, rows, columns = self._laid_out(cell)
        depth = min(DEEPEST, TALLEST_BLOCK / len(rows) - HEIGHT)
        pitch = min(13, depth / self.most_features)
        sizes = [self._fitting(row[c].text for row in cells) for c in range(len(columns))]
        room = screen.width - ROW_NAMES - SLANT * pitch * vectors.drawn - 14
        starts = [0]
        for c in range(1, len(sizes)):
            if sum(size.width for size in sizes[starts[-1] : c + 1]) > room:
                starts.append(c)
        return [
            block(
                [row[start:stop] for row in cells],
                sizes[start:stop],
                pitch,
                (rows, columns[start:stop], vectors.axis),
                vectors.limit if stop == len(sizes) else None,
            )
            for start, stop in pairwise([*starts, len(sizes)])
        ]

    def packed_places(self, packing: Packing) -> list[Place]:
        steps, rows = self.window.steps, self.window.rows
        return [(b, t) for t in steps for b in packing.running(t) if b in rows]

    def packed(self, packing: Packing, x: Vectors, when: When) -> list[Block]:
        rows, step = [], -1
        for b, t in self.packed_places(packing):
            cell = self._cell((b, t), self.name((b, t)), when((b, t)), "x")
            cells = [replace(cell, vector=x.heat((b, t)))]
            rows.append(Row(str(packing.index(b, t)), cells, f"t={t}" * (t != step)))
            step = t
        return matrix(rows, self.size, self._pitch)

    def output(self, packing: Packing, states: Vectors, when: When, name: str) -> list[Block]:
        """Row for row beside `packed`, with the network between them."""
        size = Size(round(states.drawn * self._pitch) + 8, HEIGHT)
        blocks: list[Block] = []
        for piece in pieces(self.packed_places(packing)):
            left = 0 if blocks else MODULE_WIDTH  # a second module would look like a second layer
            nodes, middles, y = [], [], 2.0
            for n, place in enumerate(piece):
                y += GROUP_GAP if n and place[1] != piece[n - 1][1] else 0
                cell = self._cell(place, "", when(place), "packed")
                nodes.append(draw_cell(replace(cell, vector=states.heat(place)), left, y, size))
                middles.append(y + (HEIGHT - GAP) / 2)
                y += HEIGHT
            height = max(y, 56)
            nodes += _module(name, middles, height - 2) if left else []
            blocks.append(Block(group(nodes), left + size.width, height))
        return blocks


def _module(name: str, rows: Sequence[float], height: float) -> list[Node]:
    """An upright box that an arrow passes through at each of `rows`."""
    arrows = "".join(f"M0 {y:g}h8m22 0h12m-4 -3l4 3l-4 3" for y in rows)
    body = rect(8, 0, 22, height, "module")
    body.attributes["rx"] = 8
    upright = f"translate(24 {height / 2:g}) rotate(-90)"
    title = Node("text", {"transform": upright, "text-anchor": "middle"}, text=name, style="title")
    return [path(arrows, "feed"), body, title]
