"""Where each sample lies in the batch that the model was given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from seqviz.tools.audit.hidden_padding import FIRST_OPERATIONS
from seqviz.tools.audit.outputs import parts_of
from seqviz.tools.audit.runner import Run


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
    def pads_left(self) -> bool:
        return any(self.starts) and not self.is_concatenated

    @property
    def order(self) -> tuple[int, ...]:
        """The samples as they come in the batch."""
        return tuple(sorted(range(len(self.rows)), key=lambda b: (self.rows[b], self.starts[b])))

    @property
    def padding_share(self) -> float | None:
        return 1 - sum(self.lengths) / (self.shape[0] * self.shape[1]) if self.lengths else None


def placing_of(batch: Run, alone: Sequence[Run]) -> Placing:
    found = (find_placing(*each) for each in _inputs(batch, alone))
    return next(filter(None, found), Placing.in_order(len(alone)))


def lengths_differ(batch: Run, alone: Sequence[Run]) -> bool:
    """Whether the model sees the samples at more than one length, and so has padding to show."""
    given = [singles for _, singles in _inputs(batch, alone)] if batch.given is not None else []
    if given:
        return any(len({each.shape for each in singles.values()}) > 1 for singles in given)
    made = {
        tuple(value.tensor.shape for each in run.recording.operations for value in each.outputs)
        for run in alone
    }
    return len(made) > 1 or _are_cropped(alone)


def _are_cropped(alone: Sequence[Run]) -> bool:
    """Whether they come to one length because each is cut, as by `x[-3:]`, and none is padded."""
    readings = zip(*(run.recording.operations for run in alone), strict=False)
    sizes = [
        (min(given), operations[0].outputs[0].tensor.numel())
        for operations in readings
        if operations[0].outputs
        for given in [[sum(v.tensor.numel() for v in each.inputs.values()) for each in operations]]
        if len(set(given)) > 1
    ]
    return bool(sizes) and all(made <= shortest for shortest, made in sizes)


def _inputs(batch: Run, alone: Sequence[Run]) -> Iterator[tuple[Tensor, dict[int, Tensor]]]:
    """Tensors that may hold the padded samples, each beside the single runs'."""
    parts = list(parts_of(batch.given, dict(enumerate(run.given for run in alone)), {}))
    parts.sort(key=lambda part: "'input" not in part.name)  # masks and positions are all alike
    if given := [(p.found, p.alone) for p in parts if p.found is not None and p.found.ndim > 1]:
        yield from given
        return
    by_key = [{each.key: each for each in run.recording.operations} for run in alone]
    for operation in batch.recording.operations[:FIRST_OPERATIONS]:
        singles = [each[operation.key] for each in by_key if operation.key in each]
        if len(singles) == len(alone) and all(each.outputs for each in (operation, *singles)):
            tensors = (each.outputs[0].tensor for each in singles)
            yield operation.outputs[0].tensor, dict(enumerate(tensors))


def find_placing(found: Tensor, alone: Mapping[int, Tensor]) -> Placing | None:
    """None unless the samples differ in length alone, and `found` holds each of them."""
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

    grid, singles = as_rows(found), {b: as_rows(each)[0] for b, each in alone.items()}
    taken = torch.zeros(grid.shape[:2], dtype=torch.bool)
    is_shared = len(grid) < len(singles)
    places = {}
    # Longest first, since a short sample may also be the start of a longer one.
    for b in sorted(singles, key=lambda b: -len(singles[b])):
        n, in_turn = len(singles[b]), sum(len(singles[other]) for other in range(b))
        for row, start in _candidates(grid, singles[b], b, in_turn if is_shared else None):
            span = slice(start, start + n) if is_shared else slice(None)
            if not taken[row, span].any() and torch.equal(grid[row, start : start + n], singles[b]):
                taken[row, span], places[b] = True, (row, start)
                break
        else:
            return None
    rows, starts = zip(*(places[b] for b in sorted(places)), strict=True)
    lengths = tuple(len(singles[b]) for b in sorted(singles))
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
