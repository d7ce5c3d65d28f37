"""Where each sample lies in the batch that the model was given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Placing:
    rows: tuple[int, ...]  # by sample
    starts: tuple[int, ...]
    lengths: tuple[int, ...]  # empty if no tensor holds all the samples
    shape: tuple[int, int]  # rows and steps

    @classmethod
    def in_order(cls, count: int) -> "Placing":
        return cls(tuple(range(count)), (0,) * count, (), (count, 0))

    @property
    def is_concatenated(self) -> bool:
        return self.shape[0] < len(self.rows)

    @property
    def order(self) -> tuple[int, ...]:
        """The samples as they come in the batch."""
        return tuple(sorted(range(len(self.rows)), key=lambda b: (self.rows[b], self.starts[b])))

    @property
    def padding_share(self) -> float | None:
        return 1 - sum(self.lengths) / (self.shape[0] * self.shape[1]) if self.lengths else None


def find_placing(found: Tensor, alone: Mapping[int, Tensor]) -> Placing | None:
    """None unless the lone tensors differ in length, and `found` holds each of them."""
    if any(each.ndim != found.ndim or not each.numel() for each in alone.values()):
        return None
    sizes = [{each.shape[axis] for each in alone.values()} for axis in range(found.ndim)]
    varying = [axis for axis, each in enumerate(sizes) if len(each) > 1]
    across = [axis for axis, each in enumerate(sizes) if each == {1} and found.shape[axis] > 1]
    if len(varying) != 1 or len(across) > 1:
        return None

    def as_rows(tensor: Tensor) -> Tensor:
        moved = tensor.movedim([*across, *varying], list(range(len(across) + 1)))
        moved = moved if across else moved[None]
        return moved.reshape(*moved.shape[:2], -1)

    grid, lone = as_rows(found), {b: as_rows(each)[0] for b, each in alone.items()}
    taken = torch.zeros(grid.shape[:2], dtype=torch.bool)
    is_shared = len(grid) < len(lone)
    places = {}
    # Longest first, since a short sample may also be the start of a longer one.
    for b in sorted(lone, key=lambda b: -len(lone[b])):
        n, in_turn = len(lone[b]), sum(len(lone[other]) for other in range(b))
        for row, start in _candidates(grid, lone[b], b, in_turn if is_shared else None):
            span = slice(start, start + n) if is_shared else slice(None)
            if not taken[row, span].any() and torch.equal(grid[row, start : start + n], lone[b]):
                taken[row, span], places[b] = True, (row, start)
                break
        else:
            return None
    rows, starts = zip(*(places[b] for b in sorted(places)), strict=True)
    lengths = tuple(len(lone[b]) for b in sorted(lone))
    return Placing(rows, starts, lengths, (len(grid), grid.shape[1]))


def _candidates(
    grid: Tensor, sample: Tensor, b: int, in_turn: int | None
) -> Iterator[tuple[int, int]]:
    last = grid.shape[1] - len(sample)
    if last < 0 or grid.shape[2] != sample.shape[1]:
        return
    if in_turn is None:
        for row in sorted(range(len(grid)), key=lambda row: row != b):
            yield from ((row, 0), (row, last))
    else:
        yield 0, in_turn
        yield from map(tuple, (grid == sample[0]).all(dim=2).nonzero().tolist())
