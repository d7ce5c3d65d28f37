"""What a question holds, and the rng and the source that all kinds of question share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, Literal, TypeVar

from torch import Tensor

from seqviz.batch import Batch
from seqviz.listings.snippets import execute, lines, with_imports
from seqviz.messages import Message, msg

Item = TypeVar("Item")
Numbers = tuple[int, ...]
Rows = tuple[Numbers, ...]
Mask = tuple[tuple[bool, ...], ...]
Cells = tuple[tuple[int, int], ...]  # (b, t), with b in the original order

LENGTHS = "lengths = torch.tensor([len(s) for s in sequences])"
PACK = "packed = pack_sequence(sequences, enforce_sorted=False)"


@dataclass(frozen=True)
class Comparison:
    """What some code gives for each sequence."""

    in_batch: tuple[float, ...]
    alone: tuple[float, ...]

    @classmethod
    def of(cls, in_batch: Tensor, alone: Tensor) -> "Comparison":
        return cls(tuple(in_batch.tolist()), tuple(alone.tolist()))

    @property
    def differing(self) -> Numbers:
        pairs = enumerate(zip(self.in_batch, self.alone, strict=True))
        return tuple(b for b, pair in pairs if not math.isclose(*pair, abs_tol=1e-3))

    @property
    def finding(self) -> Message:
        if not self.differing:
            return msg("Every sequence gives in the batch what it gives alone.")
        b = self.differing[0]
        return msg(
            "Sequence {b} gives {in_batch} in the batch, but {alone} alone.",
            b=b,
            in_batch=result_text(self.in_batch[b]),
            alone=result_text(self.alone[b]),
        )


def result_text(value: float) -> str:
    return f"{round(value, 2):g}"


@dataclass(frozen=True)
class Option:
    """An answer to a question of judgement. Options count from 1."""

    shows: str | Message | Mask  # a line of code, words, or a mask
    comparison: Comparison


@dataclass(frozen=True)
class Question:
    kind: str
    batch: Batch
    prompt: Message
    hint: Message  # on how to answer
    answer: Numbers
    explanation: Message
    code: str  # the script that computed `answer`, or that proves it
    # The picture. "row" lays the sequences end to end; "right" and "left" pad them on that side.
    layout: Literal["list", "right", "left", "row"] = "list"
    focus: Cells = ()  # what the prompt points at
    shows_batch: bool = True
    listing: tuple[str, ...] = ()  # code that the prompt asks about
    options: tuple[Option, ...] = ()
    solution: tuple[str, Rows] | None = None  # a tensor's name and values, laid out like the batch
    # Which of `choices` or `options` a learner clicks: one, several in order, or any number.
    clicks: Literal["one", "order", "set"] | None = None
    slots: str = ""  # the name of a flat tensor that is drawn empty, to be filled or clicked
    # The rest is for grading.
    confusions: tuple[tuple[Numbers, Message], ...] = ()  # typical wrong answers, diagnosed
    evidence: tuple[Cells, ...] = ()  # for each number of the answer, the cells that it comes from
    reasons: tuple[Message, ...] = ()  # for each number of the answer, how to read it off those
    choices: tuple[tuple[Numbers, Cells], ...] = ()  # for whatever can be chosen, its cells
    remarks: tuple[tuple[Numbers, Message], ...] = ()  # for whatever can be chosen, what it is
    axis_sizes: Numbers = ()  # where the answer is an index, which may count from the end


class StableRandom:
    """Built on `random()` alone, the one method that Python keeps the same across versions."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed).random

    def choice(self, items: Sequence[Item]) -> Item:
        return items[int(self._random() * len(items))]

    def sample(self, items: Iterable[Item], count: int) -> list[Item]:
        return sorted(items, key=lambda _: self._random())[:count]


@dataclass(frozen=True)
class Example:
    """A batch with distinct lengths, and the ways to point into it."""

    rows: Rows

    @classmethod
    def random(cls, rng: StableRandom) -> "Example":
        lengths = rng.sample(range(1, 7), rng.choice((3, 4)))
        ids = iter(rng.sample(range(10, 100), sum(lengths)))
        return cls(tuple(tuple(next(ids) for _ in range(length)) for length in lengths))

    @classmethod
    def of_digits(cls, rng: StableRandom) -> "Example":
        """Three short rows, with no 0 or 9, which are kept for padding."""
        lengths = rng.sample([4, *rng.sample(range(1, 4), 2)], 3)
        return cls(tuple(tuple(rng.sample(range(1, 9), length)) for length in lengths))

    @cached_property
    def batch(self) -> Batch:
        return Batch.of(self.rows)

    @property
    def lengths(self) -> Numbers:
        return tuple(map(len, self.rows))

    @property
    def longest_first(self) -> Numbers:
        return tuple(sorted(range(len(self.rows)), key=lambda b: -len(self.rows[b])))

    @property
    def packing_order(self) -> Cells:
        """The cells column by column, with the longest sequence first in each."""
        columns = range(self.batch.longest)
        return tuple((b, t) for t in columns for b in self.longest_first if t < self.lengths[b])

    def row(self, b: int) -> Cells:
        return tuple((b, t) for t in range(self.lengths[b]))

    def column(self, t: int) -> Cells:
        return tuple((b, t) for b, length in enumerate(self.lengths) if t < length)

    @property
    def end_to_end(self) -> Cells:
        return tuple(cell for b in range(len(self.rows)) for cell in self.row(b))

    def short_row(self, rng: StableRandom) -> int:
        """Not the longest, which has no padding, and not a single token."""
        return rng.choice([b for b in self.longest_first[1:] if self.lengths[b] > 1])

    def ids(self, cells: Iterable[tuple[int, int]]) -> Numbers:
        return tuple(self.rows[b][t] for b, t in cells)

    def run(self, *steps: str) -> tuple[dict[str, Any], str]:
        """The variables that these steps leave, and the script that ran."""
        listed = (f"    torch.tensor({list(row)})," for row in self.rows)
        code = with_imports(lines("sequences = [", *listed, "]", *steps))
        return execute(code), code

    def solve(self, *steps: str) -> tuple[Numbers, str]:
        """Let torch work out `answer` by these steps. Returns it, and the script that ran."""
        variables, code = self.run(*steps, "print(answer)")
        return tuple(map(int, variables["answer"])), code


def rows_of(tensor: Tensor) -> Rows:
    return tuple(tuple(map(int, row)) for row in tensor.tolist())
