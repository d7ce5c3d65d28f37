"""Finds each sample's own tensor within the batch's, and measures how far apart they are."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, product
from typing import NamedTuple

import torch
from torch import Tensor

from seqviz.tools.audit.placing import Placing

Order = tuple[int, ...]  # the samples, as they come along an axis
Span = range | tuple[int, ...]
PROBE = 8  # features that are enough to choose between two ways of lining up
PROBED_FROM = 64  # an axis of more features than this is only probed
MASK_FILL = 1e4  # values as large as this say nothing about the scale of the others
SCALE_CELLS = 4099  # that give a tensor's scale; a prime, so that no stride matches a shape
LEAST_SCALE = 0.05  # values near zero came from larger ones, and carry their rounding
LEAST_SCALE_OVER_LARGEST = 100  # unless all of them are tiny
AGREEING = 3  # times the rounding: a mean error within it counts as the same place
CERTAIN = 100  # an error this many times smaller again ends the search


class Axis(NamedTuple):
    spans: Mapping[int, Span]  # by sample
    is_batch: bool = False  # it tells the samples apart
    is_time: bool = False
    is_moved: bool = False  # from where the samples lie in the input


@dataclass(frozen=True)
class Match:
    axes: tuple[Axis, ...]
    order: Order
    alone: Mapping[int, Tensor]  # with the axes that a `squeeze()` took put back
    differences: Mapping[int, float]
    gaps: Mapping[int, float]  # relative to the size of the values

    @property
    def batch_axis(self) -> int | None:
        return next((n for n, axis in enumerate(self.axes) if axis.is_batch), None)

    @property
    def time_axis(self) -> int | None:
        return next((n for n, axis in enumerate(self.axes) if axis.is_time), None)

    def index(self, b: int) -> tuple[slice | list[int], ...]:
        return _index([axis.spans[b] for axis in self.axes])


def _index(spans: Sequence[Span]) -> tuple[slice | list[int], ...]:
    return tuple(slice(s.start, s.stop, s.step) if isinstance(s, range) else list(s) for s in spans)


def errors(found: Tensor, alone: Tensor) -> Tensor:
    """Absolute differences. Two NaNs agree, and one alone is infinitely wrong."""
    dtype = torch.promote_types(torch.promote_types(found.dtype, alone.dtype), torch.float32)
    if not (found.is_floating_point() or found.is_complex()):
        found, dtype = found.cpu(), torch.float64  # Apple's GPUs have no float64
    found, alone = found.to(dtype), alone.to(found.device).to(dtype)
    error = (found - alone).abs()
    if error.numel() and not math.isfinite(error.max()):
        is_same = (found == alone) | (found.isnan() & alone.isnan())
        error = error.nan_to_num(math.inf, math.inf).masked_fill(is_same, 0)
    return error


def typical_size(tensors: Sequence[Tensor]) -> float:
    """What rounding is relative to."""
    cells = torch.cat([t.flatten()[:: 1 + t.numel() // SCALE_CELLS] for t in tensors])
    sizes = (cells * 1.0).abs().float()
    sizes = sizes[sizes < MASK_FILL]
    if not sizes.numel():
        return 1.0
    floor = min(LEAST_SCALE, LEAST_SCALE_OVER_LARGEST * float(sizes.max()))
    return max(float(sizes.mean()), floor, torch.finfo(torch.float32).tiny)


def distance(found: Tensor, alone: Tensor, size: float) -> tuple[float, float]:
    """The largest difference, as it is and relative to the values."""
    error = errors(found, alone)
    largest = float(error.max()) if error.numel() else 0.0
    if largest in (0, math.inf):
        return largest, largest
    if not (found.is_floating_point() or found.is_complex()):
        return largest, math.inf
    return largest, float((error / (alone.abs().nan_to_num().to(error) + size)).max())


def line_up(
    found: Tensor,
    alone: Mapping[int, Tensor],
    placing: Placing,
    orders: Sequence[Order],
    rounding: float,
    is_output: bool = False,
) -> Match | None:
    """The way in which most samples agree, or else the nearest. None if the shapes allow none."""
    singles = {b: _unsqueezed(t, found.shape, placing.shape[0]) for b, t in alone.items()}
    if not singles or any(t.ndim != found.ndim for t in singles.values()):
        return None
    inexact = [t for t in singles.values() if t.is_floating_point() or t.is_complex()]
    size = typical_size(inexact) if inexact else 1.0
    ways = [
        (order, axes) for order in orders for axes in _ways(found.shape, singles, placing, order)
    ]
    if placing.is_concatenated:  # a sequence that comes twice also fits where its copy lies
        ways = [way for way in ways if _is_own_place(way[1], found.shape, placing, is_output)]
    if not ways:
        return None

    whole = [
        n for n, size in enumerate(found.shape) if all(t.shape[n] == size for t in singles.values())
    ]
    probe = tuple(
        slice(PROBE if n in whole and found.shape[n] > PROBED_FROM else None)
        for n in range(found.ndim)
    )
    probed = {b: tensor[probe] for b, tensor in singles.items()}
    best, best_score, limit = ways[0], (-1, False, 0, 0.0), AGREEING * rounding * size
    for order, axes in ways if len(ways) > 1 else ():
        # Another order or another side needs better evidence than being nearer.
        usual = (order == orders[0], -sum(axis.is_moved for axis in axes))
        agreeing, total = len(singles), 0.0
        for b, tensor in probed.items():
            if (agreeing, *usual, -total) <= best_score:
                break  # the score only falls from here
            error = errors(found[_index([axis.spans[b] for axis in axes])][probe], tensor)
            mean = float(error.clamp(max=MASK_FILL).mean()) if error.numel() else 0.0
            agreeing, total = agreeing - (mean > limit), total + mean
        if (score := (agreeing, *usual, -total)) > best_score:
            best, best_score = (order, axes), score
            if total <= limit / CERTAIN:
                break
    order, axes = best
    apart = {
        b: distance(found[_index([a.spans[b] for a in axes])], t, size) for b, t in singles.items()
    }
    differences, gaps = ({b: pair[n] for b, pair in apart.items()} for n in (0, 1))
    return Match(axes, order, singles, differences, gaps)


def _is_own_place(
    axes: Sequence[Axis], shape: torch.Size, placing: Placing, is_output: bool
) -> bool:
    """Only what all the sequences share, such as a table of positions, may lie elsewhere."""
    is_moved = any(a.is_moved and n == placing.shape[1] for a, n in zip(axes, shape, strict=True))
    return not is_moved or not (is_output or any(axis.is_batch for axis in axes))


def _unsqueezed(tensor: Tensor, shape: torch.Size, rows: int) -> Tensor:
    if tensor.ndim >= len(shape):
        return tensor

    def with_ones(axes: tuple[int, ...]) -> list[int]:
        sizes = iter(tensor.shape)
        return [1 if axis in axes else next(sizes) for axis in range(len(shape))]

    def fit(sizes: list[int]) -> tuple[bool, int]:
        pairs = list(zip(sizes, shape, strict=True))
        return all(n <= most for n, most in pairs), sum(most in (n, n * rows) for n, most in pairs)

    options = map(with_ones, combinations(range(len(shape)), len(shape) - tensor.ndim))
    return tensor.reshape(max(options, key=fit))


def _ways(
    shape: torch.Size, singles: Mapping[int, Tensor], placing: Placing, order: Order
) -> Iterator[tuple[Axis, ...]]:
    choices = []
    for n, total in enumerate(shape):
        found: list[Axis] = []
        for axis in _readings(total, {b: t.shape[n] for b, t in singles.items()}, placing, order):
            fits = all(not s or 0 <= s[0] <= s[-1] < total for s in axis.spans.values())
            if fits and all(axis.spans != other.spans for other in found):
                found.append(axis)
        choices.append(found)
    for axes in product(*choices):
        batch_axes = sum(axis.is_batch for axis in axes)
        is_indexed = sum(isinstance(next(iter(axis.spans.values())), tuple) for axis in axes)
        is_new = batch_axes or order == placing.order
        if is_new and is_indexed <= 1 and (batch_axes <= 1 or placing.is_concatenated):
            yield axes


def _readings(
    total: int, sizes: Mapping[int, int], placing: Placing, order: Order
) -> Iterator[Axis]:
    """What an axis of `total` cells may be, when it has `sizes` alone."""

    def axis(
        starts: Mapping[int, int], is_batch: bool, is_time: bool = True, step: int = 1
    ) -> Axis:
        spans = {b: range(starts[b], starts[b] + n * step, step) for b, n in sizes.items()}
        return Axis(spans, is_batch, is_time)

    first, count = dict.fromkeys(sizes, 0), len(order)
    if set(sizes.values()) == {total}:
        yield axis(first, False, False)
        return
    rank = {b: place for place, b in enumerate(order)}
    if {n * count for n in sizes.values()} == {total}:  # the batch, perhaps merged with heads
        yield axis({b: rank[b] * n for b, n in sizes.items()}, True, False)
        yield axis(rank, True, False, count)
        if len(sizes) > 1:
            return
    rows, is_shared = placing.shape[0], placing.is_concatenated
    if is_shared and total == rows and set(sizes.values()) == {1}:
        yield axis(dict(enumerate(placing.rows)), True, False)
        return
    starts = dict(enumerate(placing.starts))
    yield axis(starts, is_shared)
    for share in (0, 1, 0.5):  # relative positions are counted from the middle
        moved = axis({b: int((total - n) * share) for b, n in sizes.items()}, False)
        yield moved._replace(is_moved=bool(placing.lengths) or share == 0.5)

    steps, row = total // rows, dict(enumerate(placing.rows)) if is_shared else rank
    if total % rows == 0 and steps >= max(sizes.values()):  # batch and time, flattened
        for skipped in (starts, first, {b: steps - n for b, n in sizes.items()}):
            by_row = axis({b: row[b] * steps + skipped[b] for b in sizes}, True)
            by_step = axis({b: row[b] + skipped[b] * rows for b in sizes}, True, step=rows)
            is_moved = bool(placing.lengths) and skipped is not starts
            yield from (each._replace(is_moved=is_moved) for each in (by_row, by_step))
    if len(sizes) == count and sum(sizes.values()) <= total:  # end to end
        ends = accumulate(sizes[b] for b in order)
        yield axis({b: end - sizes[b] for b, end in zip(order, ends, strict=True)}, True)
    if len(sizes) == count and sum(sizes.values()) == total:  # a PackedSequence's data
        ranked = sorted(order, key=lambda b: -sizes[b])
        counts = (sum(n > t for n in sizes.values()) for t in range(sizes[ranked[0]]))
        offsets = [0, *accumulate(counts)]
        spans = {b: tuple(at + n for at in offsets[: sizes[b]]) for n, b in enumerate(ranked)}
        yield Axis(spans, True, True)
