"""The views of a batch's tokens that several scenes share: a list, a grid and packed `data`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from seqviz.batch import Batch, format_value
from seqviz.draw.layout import Block
from seqviz.draw.shapes import Cell, Size, Totals, grid, number, slices, ticks, typed_number
from seqviz.draw.svg import Span
from seqviz.draw.touch import new_row_place, touchable_rows
from seqviz.draw.window import Window
from seqviz.messages import Message, msg, verbatim
from seqviz.networks.digits import MAX_DIGITS
from seqviz.tensors.packing import Packing

CellAt = Callable[[int, int], Cell | None]
Spans = tuple[Span, ...]

LONGEST_QUOTE = 60
FRAME_ROOM = "0000"  # a frame's strip is as wide as this text


def key(b: int, t: int) -> str:
    return f"{b},{t}"


def quoted(batch: Batch, b: int, t: int) -> Message:
    text = batch.label(b, t)
    text = text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
    return verbatim(f"“{text}”" if batch.tokens else text)


def cell_cost(batch: Batch) -> int:
    """How many plain cells one token's cell counts as in a scene's budget: stripes take bytes."""
    return 1 + min(batch.features or 0, 6) // 3


def most_tokens(batch: Batch) -> int | None:
    """A longer row would not be drawn as it is."""
    return MAX_DIGITS if batch.kind == "digits" else None


def rows_named(rows: Sequence[int]) -> str:
    return ", ".join(map(str, rows[:8])) + (", …" if len(rows) > 8 else "")


@dataclass(frozen=True)
class Tokens:
    batch: Batch
    window: Window
    also_fits: tuple[str, ...] = ()  # other texts that the same cells will hold

    def places(self) -> Iterable[tuple[int, int]]:
        """The real tokens in view."""
        window = self.window
        return [(b, t) for b in window.rows for t in window.steps[: window.length(b)]]

    @cached_property
    def pad_text(self) -> str:
        pad_id = self.batch.pad_id
        return "pad" if self.batch.tokens else format_value(pad_id)

    def text(self, b: int, t: int) -> str:
        """Empty for a frame, which is drawn as its `vector`."""
        return "" if self.batch.features else self.batch.label(b, t)

    def vector(self, b: int, t: int) -> tuple[float, ...]:
        """A frame on the batch's own scale, from -1 to 1. Empty for anything else."""
        value = self.batch.values[b][t] if self.is_real(b, t) else None
        scale = self.batch.largest_feature or 1
        return tuple(n / scale for n in value) if isinstance(value, tuple) else ()

    @cached_property
    def size(self) -> Size:
        texts = [self.pad_text, *self.also_fits, *(self.text(b, t) for b, t in self.places())]
        texts += ["0" * self.batch.longest] if self.batch.kind == "digits" else []
        texts += [FRAME_ROOM] if self.batch.features else []
        return Size.fitting(texts, len(self.window.rows), len(self.window.steps))

    def is_real(self, b: int, t: int) -> bool:
        return t < self.batch.lengths[b]

    def cell(
        self, b: int, t: int, spans: Spans = (), source: str = "", text: str | None = None
    ) -> Cell:
        """Step `t` of a right-padded row: its token, or padding."""
        real, vector = self.is_real(b, t), self.vector(b, t) if text is None else ()
        if text is None:
            text = self.text(b, t) if real else self.pad_text
        return Cell(text, b, "" if real else "pad", key(b, t), spans, source, vector=vector)

    def number(self, value: float) -> str:
        """A state, of which the digit network's must be seen whole."""
        return f"{value:.0f}" if self.batch.kind == "digits" else number(value)

    def state(self, b: int, t: int, value: float, spans: Spans = (), source: str = "") -> Cell:
        """Padding holds a `padding_value`, which the user typed."""
        text = self.number(value) if self.is_real(b, t) else typed_number(value)
        return self.cell(b, t, spans, source, text)

    def grid(
        self,
        cell: CellAt,
        order: Sequence[int] | None = None,
        *,
        batch_first: bool = True,
        row_spans: Spans = (),
        side: Totals | None = None,
        foot: Totals | None = None,
    ) -> Block:
        rows, steps = self.in_view(order), self.window.steps
        if batch_first:
            cells = [[cell(b, t) for t in steps] for b in rows]
            names, across = ticks("b", rows), ticks("t", steps)
        else:
            cells = [[cell(b, t) for b in rows] for t in steps]
            names, across = ticks("t", steps), ticks("b", rows)
        return grid(cells, self.size, names, across, row_spans=row_spans, side=side, foot=foot)

    def input_grid(
        self, cell: CellAt, *, batch_first: bool = True, side: Totals | None = None
    ) -> Block:
        """A `grid` of tokens from t = 0, whose rows the app lets a learner change."""

        def marked(b: int, t: int) -> Cell | None:
            drawn = cell(b, t)
            return replace(drawn, token=(b, t)) if drawn and self.is_real(b, t) else drawn

        block = self.grid(marked, batch_first=batch_first, side=side)
        block.node.children.append(new_row_place(14, block.height + 7))
        pitch = (self.size.width, 0) if batch_first else (0, self.size.height)
        node = touchable_rows(block.node, self.batch.lengths, pitch, most_tokens(self.batch))
        return Block(node, block.width, block.height + 12)

    def in_view(self, order: Sequence[int] | None = None) -> list[int]:
        rows = self.window.rows
        return list(rows) if order is None else [b for b in order if b in rows]

    def strip(
        self, packing: Packing, cell: Callable[[int, int], Cell], spans: Callable[[int], Spans]
    ) -> list[Block]:
        """`data`, cut into time steps. `spans` says when each step's labels show."""
        blocks = []
        for t in self.window.steps:
            if t < len(packing.batch_sizes):
                rows = self.in_view(packing.running(t))
                cells = [(packing.index(b, t), cell(b, t)) for b in rows]
                blocks += slices(cells, self.size, f"t={t}", spans(t))
        return blocks

    def addresses(self, packing: Packing) -> dict[str, Message]:
        details = {}
        for b in self.window.rows:
            for t in self.window.steps:
                details[key(b, t)] = address(packing, b, t)
        return details


def address(packing: Packing, b: int, t: int) -> Message:
    if t >= packing.batch.lengths[b]:
        return msg("`padded[{b}, {t}]` is padding, so it has no place in `data`.", b=b, t=t)
    return msg(
        "{token}: `padded[{b}, {t}]` ↔ `data[{index}]`, where {index} = "
        "`sum(batch_sizes[:{t}])` + sorted row = {offset} + {row}",
        token=quoted(packing.batch, b, t),
        b=b,
        t=t,
        index=packing.index(b, t),
        offset=packing.offsets[t],
        row=packing.rank[b],
    )


def pass_name(layer: int, direction: int) -> Message:
    if direction:
        return msg("Layer {layer} reverse", layer=layer)
    return msg("Layer {layer} forward", layer=layer)
