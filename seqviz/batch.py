"""The user's sequences as the lessons take them, their limits, and the error for bad input."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from string import ascii_lowercase
from typing import Any, Literal

from seqviz.messages import Message, msg

MAX_ROWS = 128
MAX_STEPS = 2_048
MAX_CELLS = 16_384  # rows × longest
MAX_VALUES = 262_144  # rows × longest × features

# torch takes `padding_value` as a double, and browsers hold numbers as doubles.
MAX_INTEGER = 2**53
# Squares and sums of these still fit in float32.
MAX_FLOAT = 1e15

PAD_TOKEN = "<pad>"

Value = int | float | tuple[float, ...]
Kind = Literal["tokens", "ids", "numbers", "frames", "digits"]


class InputError(ValueError):
    """Input that seqviz cannot use. The message names the cause and the place."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


Rectangle = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Given:
    """The padded tensors that a batch came in, batch first and all of one shape."""

    ids: Rectangle
    mask: Rectangle
    others: Mapping[str, Rectangle]  # "position_ids" and "labels", where there are any
    has_mask: bool = True  # or else `mask` is made from the lengths
    has_decoder: bool = False
    not_compared: tuple[str, ...] = ()  # tensors that came along, in another shape or type

    @classmethod
    def of(cls, ids: Any, named: Mapping[str, Any], batch: "Batch") -> "Given | None":
        """None where `ids` say no more than `batch` does, or are not its rows at all."""
        rows = _rectangle(ids)
        if rows is None or batch.kind != "ids":
            return None
        names = ("attention_mask", "position_ids", "labels")
        alike = {
            name: found
            for name in names
            if (found := _rectangle(named.get(name)))
            and (len(found), len(found[0])) == (len(rows), len(rows[0]))
        }
        unlike = tuple(name for name in names if name not in alike and named.get(name) is not None)
        has_decoder = named.get("decoder_input_ids") is not None
        if len(rows) != batch.size:  # the reader cuts a row wherever its positions start again
            has_mask = "attention_mask" in alike
            mask = alike.pop("attention_mask", ((1,) * len(rows[0]),) * len(rows))
            is_whole = [*compress(chain(*rows), chain(*mask))] == [*chain(*batch.values)]
            return cls(rows, mask, alike, has_mask, has_decoder, unlike) if is_whole else None
        pads = [(0,) * (len(rows[0]) - length) for length in batch.lengths]
        is_right = all(row[: len(own)] == own for row, own in zip(rows, batch.values, strict=True))
        is_left = all(
            row[len(pad) :] == own for row, own, pad in zip(rows, batch.values, pads, strict=True)
        )
        if "attention_mask" in alike:
            return cls(rows, alike.pop("attention_mask"), alike, True, has_decoder, unlike)
        if not (is_left and not is_right) and not (is_right and alike):
            return None
        ones = [(1,) * length for length in batch.lengths]
        halves = zip(ones, pads, strict=True) if is_right else zip(pads, ones, strict=True)
        mask = tuple(first + second for first, second in halves)
        return cls(rows, mask, alike, False, has_decoder, unlike)

    @property
    def is_left(self) -> bool:
        return any(any(row) and not row[0] for row in self.mask)


def _rectangle(rows: Any) -> Rectangle | None:
    if not isinstance(rows, list) or not all(isinstance(row, list) and row for row in rows):
        return None
    if len(set(map(len, rows))) != 1 or not all(isinstance(n, int) for row in rows for n in row):
        return None
    return tuple(tuple(map(int, row)) for row in rows)


@dataclass(frozen=True)
class Batch:
    """A few sequences, small enough to run on every edit. A sequence may be empty."""

    kind: Kind
    values: tuple[tuple[Value, ...], ...]  # what goes into the tensors
    tokens: tuple[tuple[str, ...], ...] | None = None  # the text behind the ids, or digits
    pad_id: int | float = 0
    pad_token: str = PAD_TOKEN
    tags: tuple[tuple[str, ...], ...] | None = None  # one for each token, from a CoNLL file
    given: Given | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls, rows: Sequence[Sequence[Any]], pad_id: int | float = 0, *, any_size: bool = False
    ) -> "Batch":
        """From rows of tokens, integers, floats or feature frames.

        Tokens are numbered in sorted order from 1, and padded with 0 whatever `pad_id` says.
        """
        if not any_size:
            check_size([len(row) for row in rows])
        items = [item for row in rows for item in row]
        if any(isinstance(item, list | tuple) for item in items):
            return cls("frames", _frames(rows, any_size), pad_id=pad_id)
        if any(isinstance(item, str) for item in items):
            tokens = tuple(tuple(map(str, row)) for row in rows)
            ids = {token: n for n, token in enumerate(sorted(set(map(str, items))), 1)}
            return cls("tokens", tuple(tuple(ids[t] for t in row) for row in tokens), tokens)
        for b, row in enumerate(rows):
            check_numbers(row, b)
        if all(isinstance(item, int) for item in items) and float(pad_id).is_integer():
            return cls("ids", tuple(tuple(map(int, row)) for row in rows), pad_id=int(pad_id))
        return cls("numbers", tuple(tuple(map(float, row)) for row in rows), pad_id=pad_id)

    @classmethod
    def of_lengths(cls, lengths: Sequence[int]) -> "Batch":
        """With stand-in tokens: a0 a1 …, b0 b1 …, and after z come aa, ab, …"""
        check_size(lengths)
        names = (first + last for first in ("", *ascii_lowercase) for last in ascii_lowercase)
        rows = zip(names, lengths, strict=False)
        return cls.of([[f"{name}{t}" for t in range(length)] for name, length in rows])

    @cached_property
    def lengths(self) -> list[int]:
        return [len(row) for row in self.values]

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def longest(self) -> int:
        return max(self.lengths)

    @property
    def is_integer(self) -> bool:
        return self.kind in ("tokens", "ids")

    @cached_property
    def features(self) -> int | None:
        """The width of a frame, or None where a step is one number."""
        first = next((row[0] for row in self.values if row), None)
        return len(first) if isinstance(first, tuple) else None

    @cached_property
    def largest_feature(self) -> float:
        frames = (frame for row in self.values for frame in row if isinstance(frame, tuple))
        return max((max(map(abs, frame)) for frame in frames), default=0)

    @cached_property
    def vocabulary(self) -> dict[str, Value]:
        """Token → id for the tokens in use, in order of id."""
        pairs: set[tuple[Any, str]] = set()
        for ids, tokens in zip(self.values, self.tokens or (), strict=False):
            pairs.update(zip(ids, tokens, strict=True))
        return {token: number for number, token in sorted(pairs)}

    @cached_property
    def has_own_ids(self) -> bool:
        """Whether `of` numbered the tokens, so that an id changes when another token is typed."""
        numbered = {token: n for n, token in enumerate(sorted(self.vocabulary), 1)}
        return self.kind == "tokens" and self.vocabulary == numbered

    @cached_property
    def tag_names(self) -> list[str]:
        """A tag's place in this list is its number."""
        return sorted({tag for row in self.tags or () for tag in row})

    @property
    def tag_numbers(self) -> list[list[int]]:
        return [[self.tag_names.index(tag) for tag in row] for row in self.tags or ()]

    def label(self, b: int, t: int) -> str:
        """What stands for step `t` of sequence `b` in a picture."""
        return self.tokens[b][t] if self.tokens else format_value(self.values[b][t])


def format_value(value: Value | list[float]) -> str:
    if isinstance(value, tuple | list):
        shown = ", ".join(f"{number:.3g}" for number in value[:3])
        return f"[{shown}{', …' if len(value) > 3 else ''}]"
    return str(value) if isinstance(value, int) else f"{value:.4g}"


def check_size(lengths: Sequence[int], features: int = 1) -> None:
    """Refuse a batch that is too large for the lessons, before anything is allocated."""
    if not any(lengths):
        raise InputError(msg("There is nothing to draw: give at least one sequence with a token."))
    rows, longest = len(lengths), max(lengths)
    cells = rows * longest
    if rows > MAX_ROWS or longest > MAX_STEPS or cells > MAX_CELLS or cells * features > MAX_VALUES:
        raise InputError(
            msg(
                "This batch is too large to draw: its shape is {shape}. The limits are "
                "{rows} sequences, {steps:,} steps, {cells:,} padded cells and {values:,} numbers.",
                shape=(rows, longest, features) if features > 1 else (rows, longest),
                rows=MAX_ROWS,
                steps=MAX_STEPS,
                cells=MAX_CELLS,
                values=MAX_VALUES,
            )
        )


def check_numbers(numbers: Sequence[Any], b: int) -> None:
    for number in numbers:
        if isinstance(number, int):
            usable = abs(number) <= MAX_INTEGER
        else:
            usable = isinstance(number, float) and math.isfinite(number)
            usable = usable and abs(number) <= MAX_FLOAT
        if not usable:
            raise InputError(
                msg(
                    "Sequence {b} holds a value that is not a finite number within ±{limit:g}.",
                    b=b,
                    limit=MAX_FLOAT,
                )
            )


def _frames(rows: Sequence[Sequence[Any]], any_size: bool) -> tuple[tuple[Value, ...], ...]:
    width = next(len(item) for row in rows for item in row if isinstance(item, list | tuple))
    if not any_size:
        check_size([len(row) for row in rows], width)
    for b, row in enumerate(rows):
        for t, frame in enumerate(row):
            found = len(frame) if isinstance(frame, list | tuple) else 0
            if found != width or not width:
                raise InputError(
                    msg(
                        "Step {t} of sequence {b} is a frame of width {found}, but the first frame "
                        "has width {width}. Every frame needs the same width, of 1 or more.",
                        t=t,
                        b=b,
                        found=found,
                        width=width,
                    )
                )
            check_numbers(frame, b)
    return tuple(tuple(tuple(map(float, frame)) for frame in row) for row in rows)
