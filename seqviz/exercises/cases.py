"""The batches that an answer is tried on, and the smaller ones that a failure shrinks to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import torch
from torch import Tensor

Row = tuple[float, ...]

RANDOM_CASES = 8
# Beyond what `exp` can hold and below a fill of -999, but above the customary -1e4 and -1e9.
EXTREME = 9000
MANY_ROWS = 18  # torch's sort stops being stable at 17
LONG_ROW = 65  # beyond the usual fixed widths of 20, 32, 50 and 64
CLASSES = 23  # a prime above MANY_ROWS, so that no two rows share a label


@dataclass(frozen=True)
class Case:
    rows: tuple[Row, ...]
    filler: int = 0
    spare: int = 0  # columns of nothing but padding
    is_left: bool = False
    features: int = 1
    is_float: bool = False
    slope: int = 0  # what the filler gains from column to column, as a network's states drift

    @property
    def steps(self) -> int:
        return max(map(len, self.rows)) + self.spare

    @property
    def has_ties(self) -> bool:
        return self._different_lengths < len(self.rows)

    @property
    def _different_lengths(self) -> int:
        return len(set(map(len, self.rows)))

    @property
    def is_extreme(self) -> bool:
        return max(abs(value) for row in self.rows for value in (*row, self.filler)) >= EXTREME

    # Each of these makes new tensors, because an answer may change the ones that it is given.

    def lengths(self) -> Tensor:
        return torch.tensor([len(row) for row in self.rows])

    def labels(self) -> Tensor:
        return (2 + 14 * torch.arange(len(self.rows))) % CLASSES

    def mask(self) -> Tensor:
        mask = torch.arange(self.steps) < self.lengths()[:, None]
        return mask.flip(1) if self.is_left else mask

    def sequences(self) -> list[Tensor]:
        dtype = torch.get_default_dtype() if self.is_float else torch.int64
        return [torch.tensor(row, dtype=dtype) for row in self.rows]

    def frames(self) -> list[Tensor]:
        """Each (length, F). The features keep their signs, and peak at different steps."""
        return [
            torch.stack([row.roll(f) * (f + 1) for f in range(self.features)], dim=1)
            for row in self.sequences()
        ]

    def padded(self, sequences: list[Tensor]) -> Tensor:
        tokens = torch.cat(sequences)
        padded = tokens.new_empty((len(self.rows), self.steps, *tokens.shape[1:]))
        for t in range(self.steps):
            padded[:, t] = self.filler + self.slope * t
        padded[self.mask()] = tokens
        return padded

    def padded_with_zeros(self, sequences: list[Tensor]) -> Tensor:
        return replace(self, filler=0, slope=0).padded(sequences)

    def alone(self, b: int) -> "Case":
        return replace(self, rows=(self.rows[b],), spare=0)

    def smaller(self) -> Iterator["Case"]:
        """Each is one step simpler. Two lengths stay, since a picture of one shows no padding."""
        least = min(2, self._different_lengths)
        return (case for case in self._simplified() if case._different_lengths >= least)

    def _simplified(self) -> Iterator["Case"]:
        rows = self.rows
        for b in range(len(rows)) if len(rows) > 1 else ():
            yield replace(self, rows=rows[:b] + rows[b + 1 :])
        for b, row in enumerate(rows):
            for shorter in (row[:-1], row[1:]) if len(row) > 1 else ():
                yield replace(self, rows=(*rows[:b], shorter, *rows[b + 1 :]))
        simpler = (
            replace(self, features=max(1, self.features - 1)),
            replace(self, spare=max(0, self.spare - 1)),
            replace(self, is_left=False),
            replace(self, slope=0),
            replace(self, filler=0),
        )
        yield from (case for case in simpler if case != self)


EXAMPLE = Case(((4, 5), (7,), (1, 2, 3, 6)))

_TRAPS = (
    replace(EXAMPLE, features=2),
    replace(EXAMPLE, filler=9, features=2),
    Case(((-4, -5), (-7,), (-3, -2, -8, -6)), features=2),  # a padding of 0 is the largest
    Case(((4, 5), (7,), (1, 2, 3)), filler=-1, features=3),  # B = T = F hides swapped axes
    Case(((3, 0, 8), (0,), (5, 0), (0, 2, 1, 4, 6))),  # real zeros
    Case(((3, 9), (9, 2, 5), (9,)), filler=9),  # real tokens that equal the filler
    Case(((4, 5), (7,), (1, 2, 3), (8, 6), (9,)), features=2),  # equal lengths
    Case(((5, 5, 2), (3, 3), (5, 5, 2)), filler=7),  # equal values, and equal rows
    Case(((4, 5), (1, 2))),  # no padding at all
    Case(((4, 5, 6),), features=2),  # one row, which `squeeze()` loses
    Case(((7,),)),
    replace(EXAMPLE, filler=9, spare=2, features=2, slope=1),
    replace(EXAMPLE, filler=9, is_left=True, features=2),
    replace(EXAMPLE, filler=-1, is_left=True, spare=1),
    Case(((0.5, -1.25), (2.75,), (1.5, 0.25, -3.5, 4.5)), filler=-1, is_float=True),
    Case(((3, 1), tuple(t % 7 + 1 for t in range(13))), filler=8),
    Case(((3, 1), tuple(t % 7 + 1 for t in range(LONG_ROW))), filler=8),
)
_EXTREMES = (
    Case(((-EXTREME - 1, -EXTREME - 2), (-EXTREME,), (1, 2, 3))),
    Case(((EXTREME + 1, EXTREME + 2), (EXTREME,), (1, 2, 3))),
    replace(EXAMPLE, filler=EXTREME),
)


@cache
def all_cases() -> tuple[Case, ...]:
    """The same on every call, so that a mark never depends on luck."""
    generator = torch.Generator().manual_seed(0)

    def draw(low: int, high: int) -> int:
        return int(torch.randint(low, high + 1, (), generator=generator))

    def random_case(size: int, longest: int) -> Case:
        rows = tuple(tuple(draw(-9, 9) for _ in range(draw(1, longest))) for _ in range(size))
        return Case(rows, draw(-9, 9), draw(0, 1), bool(draw(0, 1)), draw(1, 3), bool(draw(0, 1)))

    drawn = [random_case(draw(2, 5), 6) for _ in range(RANDOM_CASES)]
    return (*_TRAPS, *drawn, random_case(MANY_ROWS, 3), *_EXTREMES)
