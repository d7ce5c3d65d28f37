"""The views of a batch's tokens that several scenes share: a list, a grid and packed `data`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import east_asian_width

from seqviz.batch import Batch, format_value
from seqviz.draw.fitting import Spacing, Track
from seqviz.draw.grid import TOKENS, Grid
from seqviz.draw.shapes import Cell, number, typed_number
from seqviz.draw.svg import Spans
from seqviz.draw.table import Run
from seqviz.draw.timeline import State, View
from seqviz.draw.window import Window
from seqviz.messages import Message, msg, verbatim
from seqviz.tensors.packing import Packing

LONGEST_QUOTE = 60
SIDE = "side"  # the column for a number beside each row, such as its length
# Two such grids fit one above the other on a projector, and side by side if their rows are short.
HALF = Spacing(widest_step=36, width=440, foot=(22, 22))
MOST_ROOMY = 6  # rows


def key(b: int, t: int) -> str:
    return f"{b},{t}"


def quoted(batch: Batch, b: int, t: int) -> Message:
    text = batch.label(b, t)
    text = text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
    return verbatim(f"“{text}”" if batch.tokens else text)


def cell_cost(batch: Batch) -> int:
    """How many plain cells one token's cell counts as in a scene's budget: stripes take bytes."""
    return 1 + min(batch.features or 0, 6) // 3


def rows_named(rows: Sequence[int]) -> str:
    return ", ".join(map(str, rows[:8])) + (", …" if len(rows) > 8 else "")


@dataclass(frozen=True)
class Tokens:
    batch: Batch
    window: Window
    knows: Callable[[str], bool] | None = None  # a trained network's; other words are marked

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

    def is_real(self, b: int, t: int) -> bool:
        return t < self.batch.lengths[b]

    def cell(
        self, b: int, t: int, spans: Spans = (), source: str = "", text: str | None = None
    ) -> Cell:
        """Step `t` of a right-padded row: its token, or padding."""
        real, vector = self.is_real(b, t), self.vector(b, t) if text is None else ()
        if text is None:
            text = self.text(b, t) if real else self.pad_text
        style = "pad" if not real else "unknown" if self.knows and not self.knows(text) else ""
        return Cell(text, b, style, key(b, t), spans, source, vector=vector)

    def typed(self, cell: Cell, b: int, t: int, column: int | None = None) -> Cell:
        """`cell`, which the app lets a learner change if it is a real token."""
        place = t - self.window.steps.start if column is None else column
        return replace(cell, token=(b, t, place)) if self.is_real(b, t) else cell

    def number(self, value: float) -> str:
        """A state, of which the digit network's must be seen whole."""
        return f"{value:.0f}" if self.batch.kind == "digits" else number(value)

    def state(self, b: int, t: int, value: float, spans: Spans = (), source: str = "") -> Cell:
        """Padding holds a `padding_value`, which the user typed."""
        text = self.number(value) if self.is_real(b, t) else typed_number(value)
        return self.cell(b, t, spans, source, text)

    @property
    def track(self) -> Track:
        """Of one height in all grids, so that the rows of neighbours line up."""
        height = 23 if len(self.window.rows) <= MOST_ROOMY else 18
        return Track(TOKENS, (height, height))

    def grid(
        self,
        view: View[State],
        cell: Callable[[int, int], Cell | None],
        order: Sequence[int] | None = None,
        *,
        batch_first: bool = True,
        is_editable: bool = False,
        above: Sequence[Track] = (),
    ) -> Grid[State]:
        """A tensor, whose axes stay as they are on every screen."""
        rows, steps = self.in_view(order), self.window.steps
        grid = Grid(
            view,
            rows,
            steps,
            [*above, self.track],
            after=[SIDE],
            time="across" if batch_first else "down",
            spacing=HALF,
        )
        grid.name_lanes()
        grid.number_steps()
        for b in rows:
            for t in steps:
                own = cell(b, t)
                grid.cell(b, t, self.typed(own, b, t) if own and is_editable else own)
        if is_editable:
            grid.editable(self.batch.lengths)
        return grid

    def real(self, b: int, t: int) -> Cell | None:
        return self.cell(b, t) if self.is_real(b, t) else None

    def in_view(self, order: Sequence[int] | None = None) -> list[int]:
        rows = self.window.rows
        return list(rows) if order is None else [b for b in order if b in rows]

    def runs(
        self,
        packing: Packing,
        cell: Callable[[int, int], Cell],
        spans: Callable[[int], Spans] = lambda _: (),
    ) -> list[Run]:
        """`data`, cut into time steps. `spans` says when each step's labels show."""
        return [
            Run(
                f"t={t}",
                [(packing.index(b, t), cell(b, t)) for b in self.in_view(packing.running(t))],
                spans(t),
            )
            for t in self.window.steps
            if t < len(packing.batch_sizes)
        ]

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


def as_text(tokens: Sequence[str]) -> str:
    """With spaces between them, except beside a Chinese character."""
    text = ""
    for token in tokens:
        is_joined = not text or any(east_asian_width(c) in "WF" for c in text[-1] + token[:1])
        text += token if is_joined else f" {token}"
    return text
