"""A square matrix with a token at the head of each row and each column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from seqviz.draw.heat_map import cell_box
from seqviz.draw.marks import CELL_PADDING, LONGEST_WORD, Box
from seqviz.draw.shapes import SMALL_FONT, Cell, cell_in
from seqviz.draw.svg import Node, clean, group, shortened, text_width

WIDEST, TALLEST = 54, 36  # of a cell
LEAST_FOR_CELLS, LEAST_FOR_NAMES, LEAST_FOR_SLANT = 16, 13, 21
LINE = 16  # of upright names
SLANT = 0.71


@dataclass(frozen=True)
class Matrix:
    """`band` is room between the columns' names and the cells, and `margin` room to their right."""

    tokens: Sequence[Cell]
    room: tuple[float, float]
    band: float = 0
    margin: float = 0
    least_height: float = LEAST_FOR_CELLS + 1
    names_columns: bool = True

    @property
    def size(self) -> tuple[int, int]:
        return len(self.tokens), len(self.tokens)

    @cached_property
    def _longest(self) -> float:
        ems = max(text_width(cell.text or "000", 1) for cell in self.tokens)
        return min(ems, LONGEST_WORD) * SMALL_FONT

    @cached_property
    def _left(self) -> float:
        return round(max(34, 1.05 * self._longest + CELL_PADDING) + 4)

    @cached_property
    def pitch(self) -> float:
        spare = self.room[0] - self._left - self.margin
        return int(max(self.least_height - 3, min(WIDEST, spare / len(self.tokens))))

    @cached_property
    def _angle(self) -> int:
        return 0 if self._longest + 3 <= self.pitch else 45 if self.pitch >= LEAST_FOR_SLANT else 90

    @cached_property
    def _top(self) -> float:
        heights = {0: LINE, 45: SLANT * (self._longest + SMALL_FONT) + 5, 90: self._longest + 5}
        return round(heights[self._angle] * self.names_columns + self.band)

    @cached_property
    def line(self) -> float:
        spare = self.room[1] - self._top
        return int(max(self.least_height, min(TALLEST, self.pitch + 6, spare / len(self.tokens))))

    @cached_property
    def box(self) -> Box:
        count = len(self.tokens)
        return Box(self._left, self._top, count * self.pitch, count * self.line)

    @property
    def width(self) -> float:
        return self.box.x + self.box.width + self.margin

    @property
    def height(self) -> float:
        return self.box.y + self.box.height

    def cell(self, row: int, column: int) -> Box:
        return cell_box(self.box, self.size, row, column)

    def cells(self, rows: range, columns: range) -> Box:
        return self.cell(rows[0], columns[0]).to(self.cell(rows[-1], columns[-1]))

    def in_band(self, column: int) -> Box:
        return Box(self.cell(0, column).x + 1, self._top - self.band, self.pitch - 2, self.band - 3)

    def in_margin(self, row: int) -> Box:
        return Box(self.box.x + self.box.width + 2, self.cell(row, 0).y, self.margin - 2, self.line)

    def names(self) -> Node:
        nodes = []
        for n, token in enumerate(self.tokens):
            head = Box(0, self.cell(n, 0).y + 1, self._left - 4, self.line - 2)
            if self.line >= LEAST_FOR_CELLS:
                nodes.append(cell_in(token, head.x, head.y, head.width, head.height))
            elif self.line >= LEAST_FOR_NAMES:
                nodes.append(head.label(self._name(token), "tick end", token.spans))
            if self.names_columns:
                nodes.append(self._column_name(n, token))
        return group(nodes)

    def _name(self, token: Cell) -> str:
        return shortened(token.text, SMALL_FONT, self._longest)

    def _column_name(self, n: int, token: Cell) -> Node:
        x, y = self.cell(0, n).middle[0], self._top - self.band - 4
        place = f"translate({x + 4 * (self._angle == 90) - 3 * (self._angle == 45):g} {y:g})"
        style = "tick" + " start" * bool(self._angle) + " word" * ("pad" not in token.style)
        turned: dict[str, object] = {"transform": f"{place} rotate({-self._angle})"}
        return Node("text", turned, text=self._name(token), style=style, spans=token.spans)

    def pointable(self, key: Callable[[int, int], str]) -> Node:
        """An outline for each cell, whose key has a detail."""
        node, count = group([]), range(len(self.tokens))
        size = f'width="{self.pitch:g}" height="{self.line:g}" class="outline"'
        node.written = "".join(
            f'<rect x="{self.box.x + c * self.pitch:g}" y="{self.box.y + r * self.line:g}" {size} '
            f'data-key="{clean(key(r, c))}"/>'
            for r in count
            for c in count
        )
        return node
