"""Tokens move from the padded grid into rows; under one row, what keeps its sequences apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from seqviz.draw.layout import Block, Panel
from seqviz.draw.placement import Placement
from seqviz.draw.shapes import GAP, Cell, Size, colour, draw_cell, panel, picture
from seqviz.draw.svg import (
    Node,
    Span,
    during,
    group,
    label,
    path,
    rect,
    rounded,
    shortened,
    varying,
)
from seqviz.draw.touch import new_row_place, touchable_rows, touchable_token
from seqviz.draw.window import choose_window
from seqviz.figures.arcs import arc, read_by, weight_cell
from seqviz.figures.language_model import MOST_TOKENS, TOLERANCE
from seqviz.figures.tokens import Tokens, key
from seqviz.lessons.concatenate.run import Concatenation, Reading
from seqviz.messages import Message, msg

ROW, MATRIX = "row", "matrix"
# What has been added to the picture so far.
PADDED, ROWS, STARTS, POSITIONS, MASK, LABELS, CHECK = range(7)
TOKEN, LINE = 28, 36
TOP, STARTS_Y, POSITIONS_Y, LABELS_Y, CHECK_Y, HEIGHT = 52, 108, 160, 224, 288, 322


@dataclass(frozen=True)
class Moment:
    shown: int
    has_mask: bool = True
    restarts: bool = True
    hides_firsts: bool = True  # the label of each sequence's first token is -100


@dataclass(frozen=True)
class Picture:
    result: Concatenation
    moments: Sequence[Moment]
    is_narrow: bool = False

    @property
    def pitch(self) -> int:
        return max(42, min(84, (344 if self.is_narrow else 650) // self.result.row_length))

    def x(self, column: float) -> float:
        return 6 + (column + 0.5) * self.pitch

    def cell(self, cell: Cell, x: float, y: float) -> Node:
        return draw_cell(cell, x - (self.pitch - GAP) / 2, y, Size(self.pitch, TOKEN + GAP))

    def unless(self, test: Callable[[Moment], object]) -> tuple[Span, ...]:
        return during("gone", (not test(moment) for moment in self.moments))

    def since(self, shown: int) -> tuple[Span, ...]:
        """Once the one row is looked at, a part waits faintly for its turn."""
        return self.unless(lambda m: m.shown > ROWS) + during(
            "later", (m.shown < shown for m in self.moments)
        )

    def row_panel(self) -> Panel:
        batch = self.result.batch
        tokens = Tokens(batch, choose_window(batch.lengths, 1))
        nodes = [
            *self._tokens(tokens),
            self._starts(),
            self._positions(),
            self._labels(tokens),
            self._check(),
        ]
        nodes += [self._arcs(way, reading) for way, reading in self.result.readings.items()]
        rows = touchable_rows(group(nodes), batch.lengths, (self.pitch, 0), MOST_TOKENS)
        width = self.x(self.result.row_length - 0.5) + 8
        height = max(HEIGHT, self._grid_top + batch.size * LINE + 14)
        return picture(ROW, rows, width, height)

    @property
    def _grid_top(self) -> int:
        return TOP + len(self.result.rows) * LINE + 44

    def _tokens(self, tokens: Tokens) -> list[Node]:
        """The rows wait above the padded grid, and the real tokens move up into them."""
        result, batch = self.result, self.result.batch
        placement, real, scenery = Placement.concatenated(batch.lengths, result.rows), [], []
        for b, t in product(range(batch.size), range(batch.longest)):
            in_grid = (self.x(t), self._grid_top + b * LINE)
            if not tokens.is_real(b, t):
                scenery.append(self.cell(tokens.cell(b, t), *in_grid))
                continue
            in_row = (self.x(placement.starts[b] + t), TOP + placement.rows[b] * LINE)
            scenery += [self._slot(*in_grid), self._slot(*in_row)]
            last = CHECK if placement.rows[b] == 0 else ROWS
            node = group(
                [self.cell(tokens.cell(b, t), 0, 0)],
                spans=during("unseen", (m.shown > last for m in self.moments)),
            )
            places = (in_grid if moment.shown == PADDED else in_row for moment in self.moments)
            varying(node, "transform", (f"translate({x:g} {y:g})" for x, y in places))
            real.append(touchable_token(node, b, t))
        scenery += [
            self.cell(Cell(tokens.pad_text, style="pad"), self.x(column), TOP + r * LINE)
            for r, row in enumerate(result.rows)
            for column in range(result.filled(row), result.row_length)
        ]
        scenery += [
            label(6, TOP - 10, f"input_ids ({len(result.rows)}, {result.row_length})", "title"),
            label(6, self._grid_top - 10, f"padded (B={batch.size}, T={batch.longest})", "title"),
            new_row_place(14, self._grid_top + batch.size * LINE + 4),
        ]
        return [group(scenery, spans=self.unless(lambda m: m.shown <= ROWS)), *real]

    def _slot(self, x: float, y: float) -> Node:
        return rounded(x, y + TOKEN / 2, self.pitch - GAP, TOKEN, "slot", 4)

    def _named(self, y: float, name: str | Message, parts: list[Node], shown: int) -> Node:
        return group([label(6, y - 6, name, "reading"), *parts], "preview", self.since(shown))

    def _starts(self) -> Node:
        parts = []
        for start in self.result.tensors["cu_seqlens"].tolist():
            x = self.x(start - 0.5)
            parts += [
                path(f"M{x:g} {TOP - 2}v{TOKEN + 10}M{x:g} {STARTS_Y}v6", "sign"),
                label(x, STARTS_Y + 20, str(start), "spelled"),
            ]
        return self._named(STARTS_Y, "cu_seqlens", parts, STARTS)

    def _positions(self) -> Node:
        parts = []
        for restarts in (True, False):
            given = self.result.readings[True, restarts].position_ids
            cells = [
                self.cell(
                    Cell(str(position), b, "wrong" * (position != t), key(b, t)),
                    self.x(n),
                    POSITIONS_Y,
                )
                for n, ((b, t), position) in enumerate(zip(self.result.places, given, strict=True))
            ]
            parts.append(
                group(cells, spans=during("gone", (m.restarts != restarts for m in self.moments)))
            )
        return self._named(POSITIONS_Y, "position_ids", parts, POSITIONS)

    def _labels(self, tokens: Tokens) -> Node:
        """Under each token, the label one to its right: what it is trained to predict."""
        parts, places = [], self.result.places
        labels = self.result.tensors["labels"][0].tolist()
        for hides in (True, False):
            cells = []
            for n, (b, t) in enumerate(places[1:]):
                cell = Cell(tokens.text(b, t), b, "wrong" * (t == 0), key(b, t))
                if hides and t == 0:
                    cell = Cell(str(labels[n + 1]).replace("-", "−"), style="pad")
                cells.append(self.cell(cell, self.x(n), LABELS_Y))
            parts.append(
                group(cells, spans=during("gone", (m.hides_firsts != hides for m in self.moments)))
            )
        return self._named(LABELS_Y, msg("`labels[1:]`: what each must predict"), parts, LABELS)

    def _check(self) -> Node:
        parts = []
        for way, reading in self.result.readings.items():
            marks = [
                label(
                    self.x(n),
                    CHECK_Y + 16,
                    f"✗ {gap:.1f}" if gap >= 0.05 else "✗",
                    "reading middle bad",
                )
                if gap > TOLERANCE
                else label(self.x(n), CHECK_Y + 16, "✓", "reading middle")
                for n, gap in enumerate(reading.gaps)
            ]
            # A phone scrolls to the first output that changes.
            for mark in [each for each in marks if "bad" in each.style][:1]:
                mark.style += " focus"
            parts.append(group(marks, spans=self._only(way)))
        return self._named(CHECK_Y, msg("Its output, against its sequence alone"), parts, CHECK)

    def _only(self, way: tuple[bool, bool]) -> tuple[Span, ...]:
        return during(
            "gone", ((moment.has_mask, moment.restarts) != way for moment in self.moments)
        )

    def _arcs(self, way: tuple[bool, bool], reading: Reading) -> Node:
        """What each sequence's last token reads. Without the mask, one is enough to see."""
        places, row, (has_mask, _) = self.result.places, self.result.rows[0], way
        readers = []
        for b in row if has_mask else row[1:2]:
            last = places.index((b, self.result.batch.lengths[b] - 1))
            arcs = [
                arc(
                    self.x(last),
                    self.x(n),
                    TOP - 1,
                    TOP - 8,
                    weight,
                    "astray" * (places[n][0] != b),
                )
                for n, weight in read_by(reading.weights[last])
            ]
            readers.append(Node("g", {"color": colour(b)}, arcs))
        return group(
            [group(readers, spans=self.unless(lambda m: m.shown >= MASK))], spans=self._only(way)
        )

    def matrix_panel(self) -> Panel:
        batch, places = self.result.batch, self.result.places
        size, left = min(30, 256 // len(places)), 50
        side = size * len(places)
        nodes = [
            rect(left, 18, side, side, "hatched"),
            label(left + side / 2, 11, msg("the token that is read"), "tick"),
        ]
        for n, (b, t) in enumerate(places if size >= 13 else ()):
            nodes.append(
                label(
                    left - 5,
                    22 + (n + 0.5) * size,
                    shortened(batch.label(b, t), 12, left - 6),
                    "tick end",
                )
            )
        for way, reading in self.result.readings.items():
            cells = []
            for q, row in enumerate(reading.weights):
                for k, weight in read_by(row):
                    x, y, is_astray = left + k * size, 18 + q * size, places[q][0] != places[k][0]
                    share = weight_cell(x, y, Size(size, size), places[q][0], weight, is_astray)
                    cells += [rect(x, y, size, size, "badge"), share]
            nodes.append(group(cells, spans=self._only(way)))
        waiting = during("later", (moment.shown < MASK for moment in self.moments))
        block = Block(group(nodes, "preview", waiting), left + side, side + 20)
        drawn = panel(MATRIX, msg("Attention"), msg("hatched: not allowed"), block)
        return replace(
            drawn,
            heading=replace(drawn.heading, node=group([drawn.heading.node], "preview", waiting)),
        )
