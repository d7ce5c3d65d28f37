"""Layers from top to bottom, positions across, and red where a sample differs from alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from seqviz.draw.layout import Panel
from seqviz.draw.shapes import GAP, Cell, Size, colour, draw_cell, picture
from seqviz.draw.svg import Node, Span, during, group, label, path, rect
from seqviz.draw.touch import new_row_place, touchable_rows, touchable_token
from seqviz.figures.language_model import MOST_TOKENS
from seqviz.figures.tokens import Tokens
from seqviz.messages import Message, msg, verbatim
from seqviz.tools.audit.report import Layer, amount

PANEL = "layers"
CELL, LINE, LETTER = 24, 16, 7.85
SHADES = 4
NARROWEST = 8  # below this, one cell stands for several positions

Moment = tuple[int, int]  # a version of the model, and the last row that is shown


@dataclass(frozen=True)
class Row:
    """One layer, in each version of the model."""

    texts: Sequence[str]
    layers: Sequence[Layer]


@dataclass(frozen=True)
class Picture:
    rows: Sequence[Row]
    moments: Sequence[Moment]
    samples: Sequence[int]
    tokens: Tokens | None = None
    pads_left: bool = False
    is_narrow: bool = False

    @property
    def left(self) -> float:
        lines = (line for row in self.rows for text in row.texts for line in text.split("\n"))
        return 0 if self.is_narrow else LETTER * max(map(len, lines)) + 22

    @property
    def lane(self) -> float:
        """The width of one sample, and the gap after it."""
        count = len(self.samples)
        return 356 / count if self.is_narrow else min(260, max(900 - self.left, 560) / count)

    @property
    def width(self) -> float:
        return self.lane - (8 if self.is_narrow else 14)

    def panel(self) -> Panel:
        nodes, y = [self._header()], 50.0 if self.tokens else 20.0
        right = self.left + self.lane * len(self.samples)
        for n, row in enumerate(self.rows):
            lines = LINE * max(text.count("\n") + 1 for text in row.texts)
            height = (
                lines + CELL + 20
                if self.is_narrow
                else max(lines + 10, CELL + (20 if self.tokens else 12))
            )
            top = y + height - CELL - 8 if self.is_narrow else y + (height - CELL) / 2
            band = rect(0, y, right + (0 if self.is_narrow else 112), height, "band")
            band.spans = during("focus", (shown == n for _, shown in self.moments))
            results = [self._lane(row, place, b, top) for place, b in enumerate(self.samples)]
            words = []
            for version, layer in enumerate(row.layers):
                own = row.texts[version].split("\n")
                span = LINE * len(own)
                start = top - 8 - span if self.is_narrow else y + (height - span) / 2
                words.append(self._text(row, version, start))
                # On a phone the verdict shares a line with the code.
                shortest = start + 12 + LINE * own.index(min(own, key=len))
                x, line = (right - 8, shortest) if self.is_narrow else (right, top + 17)
                results.append(self._verdict(layer, version, x, line))
            ahead = during("future", (shown < n for _, shown in self.moments))
            nodes += [band, *words, group(results, spans=ahead)]
            y += height
        return picture(PANEL, group(nodes), right + (0 if self.is_narrow else 112), y)

    def _in(self, version: int) -> tuple[Span, ...]:
        return during("gone", (own != version for own, _ in self.moments))

    def _header(self) -> Node:
        starts = [self.left + place * self.lane for place in range(len(self.samples))]
        nodes = [
            label(x, 12, f"b={b}", "tick start") for x, b in zip(starts, self.samples, strict=True)
        ]
        if not self.tokens:
            return group(nodes)
        batch = self.tokens.batch
        size = Size(self.width / batch.longest, CELL + GAP)
        for b, x in enumerate(starts):
            for t in range(batch.longest):
                cell = group([draw_cell(self.tokens.cell(b, t), x + t * size.width, 19, size)])
                nodes.append(touchable_token(cell, b, t) if self.tokens.is_real(b, t) else cell)
        if not self.is_narrow:
            nodes.append(label(6, 36, "def forward(self, x, mask):", "source"))
            nodes.append(new_row_place(starts[-1] + self.lane + 8, 31))
        return touchable_rows(group(nodes), batch.lengths, (size.width, 0), MOST_TOKENS)

    def _text(self, row: Row, version: int, top: float) -> Node:
        lines = row.texts[version].split("\n")
        is_fixed, leaks = row.texts[version] != row.texts[0], row.layers[version].leak
        look = "source" + " bad" * bool(leaks) + " mended" * is_fixed + " narrow" * self.is_narrow
        x = 4 if self.is_narrow else 16
        nodes = [label(x, top + 12 + n * LINE, line, look) for n, line in enumerate(lines)]
        return group(nodes, spans=self._in(version))

    def _verdict(self, layer: Layer, version: int, x: float, y: float) -> Node:
        said: Message = msg("✓ as alone") if not self.is_narrow else verbatim("✓")
        if layer.worst:
            said = verbatim(f"✗ {amount(layer.worst)}")
            if layer.leak and not self.is_narrow:
                said = msg("✗ {amount}, a leak", amount=amount(layer.worst))
        look = "reading" + " bad" * bool(layer.worst) + " end" * self.is_narrow
        return label(x, y, said, look, self._in(version))

    def _lane(self, row: Row, place: int, b: int, y: float) -> Node:
        longest = max(map(len, row.layers[0].errors.values()))
        share = math.ceil(longest * NARROWEST / self.width)
        errors = [_binned(layer.errors[b], share) for layer in row.layers]
        count, total = len(errors[0]), math.ceil(longest / share)
        size, x = Size(self.width / total, CELL + GAP), self.left + place * self.lane
        first, worst = (total - count) * self.pads_left, max(layer.worst for layer in row.layers)
        nodes = []
        for column in range(total):
            t, left = column - first, x + column * size.width
            nodes.append(
                draw_cell(Cell("", None, "plain" if 0 <= t < count else "pad"), left, y, size)
            )
            if 0 <= t < count and any(each[t] for each in errors):
                shades = [_shade(errors[version][t], worst) for version, _ in self.moments]
                harm = rect(left, y, size.width - (GAP if size.width > 12 else 1), CELL, "harm")
                harm.attributes |= {"rx": 4 if size.width > 12 else 1, "data-at": f"{b},{t}"}
                for shade in sorted(set(shades) - {0}):
                    harm.spans += during(f"shade{shade}", (each == shade for each in shades))
                nodes.append(harm)
        for version, layer in enumerate(row.layers):
            if layer.leak and layer.leak.is_from_padding and b in layer.leak.rows:
                nodes += self._arrow(row, b, x, y, self._in(version))
        return Node("g", {"color": colour(b), "data-layer": row.layers[0].name}, nodes)

    def _arrow(self, row: Row, b: int, x: float, y: float, spans: tuple[Span, ...]) -> list[Node]:
        """From the padding that the layer was given, into the sample's nearest cell."""
        given = row.layers[0] if not row.layers[0].is_pooled else self.rows[0].layers[0]
        longest = max(map(len, given.errors.values()))
        real = len(given.errors[b]) / longest
        if real == 1:
            return []
        side = -1 if self.pads_left else 1
        edge = x + self.width * (1 - real if self.pads_left else real) - GAP / 2
        reach = max(7, min(20, self.width / longest / 2))
        start, end = edge + side * reach, edge - side * reach
        low = y - 2 if row.layers[0].is_pooled else y + 4
        outline = f"M{start:g} {low:g}C{start:g} {y - 13:g} {end:g} {y - 13:g} {end:g} {y + 3:g}"
        if row.layers[0].is_pooled:
            outline, end = f"M{start:g} {y - 16:g}V{y + 3:g}", start
        head = f"M{end - 4:g} {y - 2:g}l4 6l4 -6"
        return [path(outline + head, "inflow", spans)]


def _binned(errors: list[float], share: int) -> list[float]:
    return [max(errors[start : start + share]) for start in range(0, len(errors), share)]


def _shade(error: float, worst: float) -> int:
    return (
        min(SHADES, 1 + int(SHADES * error / worst))
        if 0 < error < math.inf
        else SHADES * (error > 0)
    )
