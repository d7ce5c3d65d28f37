"""What a question holds, and the rng and the source that all kinds of question share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TypeVar

from seqviz.batch import Batch
from seqviz.lessons.common.snippets import execute, lines, with_imports
from seqviz.messages import Message

Item = TypeVar("Item")
Numbers = tuple[int, ...]
Cells = tuple[tuple[int, int], ...]  # (b, t), with b in the original order

PACK = "packed = pack_sequence(sequences, enforce_sorted=False)"


@dataclass(frozen=True)
class Question:
    kind: str
    batch: Batch
    prompt: Message
    hint: Message  # on the form of the answer
    answer: Numbers
    explanation: Message
    code: str  # the script that computed `answer`, and prints it
    focus: Cells = ()  # what the prompt points at
    shows_batch: bool = True
    # The rest is for grading.
    confusions: tuple[tuple[Numbers, Message], ...] = ()  # typical wrong answers, diagnosed
    evidence: tuple[Cells, ...] = ()  # for each number of the answer, the cells that it comes from
    choices: tuple[tuple[Numbers, Cells], ...] = ()  # for whatever can be chosen, its cells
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
    """A batch with distinct lengths and distinct ids, and the ways to point into it."""

    rows: tuple[Numbers, ...]

    @classmethod
    def random(cls, rng: StableRandom) -> "Example":
        lengths = rng.sample(range(1, 7), rng.choice((3, 4)))
        ids = iter(rng.sample(range(10, 100), sum(lengths)))
        return cls(tuple(tuple(next(ids) for _ in range(length)) for length in lengths))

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

    def ids(self, cells: Iterable[tuple[int, int]]) -> Numbers:
        return tuple(self.rows[b][t] for b, t in cells)

    def solve(self, *steps: str) -> tuple[Numbers, str]:
        """Let torch work out `answer` by these steps. Returns it, and the script that ran."""
        listed = (f"    torch.tensor({list(row)})," for row in self.rows)
        code = with_imports(lines("sequences = [", *listed, "]", *steps, "print(answer)"))
        return tuple(map(int, execute(code)["answer"])), code
