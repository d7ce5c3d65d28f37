"""Losses and metrics: one value for the whole batch, which must be made of the samples' own."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import torch
from torch import Tensor

from seqviz.tools.audit.alignment import distance, typical_size
from seqviz.tools.audit.comparison import Comparison, Counterparts
from seqviz.tools.audit.graph import Operation
from seqviz.tools.audit.operators import DIVISIONS

Weights = Sequence[float]  # by sample
OVER_LABELS = ("cross_entropy", "nll_loss")
IGNORE_INDEX = -100  # torch's default
SAME_NUMBER = 1e-6
SAME_COUNT = 1e-5  # relative: class weights make a count inexact
# An untrained model gives all samples nearly one loss, so a wrong total easily comes close to some
# sound one. The nearer they are to each other, the stricter the test, down to a tenth of rounding.
WIDE_SPREAD, MOST_STRICT = 0.1, 10


def is_total(found: Tensor, alone: Mapping[int, Tensor], count: int) -> bool:
    return len(alone) == count and all(each.shape == found.shape for each in alone.values())


def cells_counted(operation: Operation) -> float:
    """How many cells a mean or a loss was taken over."""
    target, weight = operation.tensor("target"), operation.tensor("weight")
    if operation.name in OVER_LABELS and target is not None:
        if target.is_floating_point():
            return target.numel()
        target = target[target != operation.option("ignore_index", IGNORE_INDEX)]
        return target.numel() if weight is None else float(weight[target].sum())
    return max((value.tensor.numel() for value in operation.inputs.values()), default=1)


def _divisor(operation: Operation) -> float | None:
    """What an operation that gives one number has divided by."""
    if not operation.outputs or operation.outputs[0].tensor.numel() != 1:
        return None
    if operation.name in DIVISIONS:
        other = operation.tensor("other")
        return float(operation.option("other", 1) if other is None else other)
    is_mean = operation.family in ("mean", "loss") and operation.option("reduction") != "sum"
    return cells_counted(operation) if is_mean else None


def divisors(runs: Sequence[Iterable[Operation]]) -> list[Weights]:
    """For each division that all the single runs make, what each of them divides by."""
    found = [{op.key: d for op in run if (d := _divisor(op)) is not None} for run in runs]
    shared = (key for key in found[0] if all(key in each for each in found))
    return [[each[key] for each in found] for key in shared]


def normalised(weights: Weights) -> Weights:
    return [weight / (sum(weights) or 1) for weight in weights]


def shares_of(weights: Sequence[Weights], count: int) -> list[Weights]:
    """The sound ways to add samples up: a mean by each of `weights`, the plain mean, the sum."""
    fitting = [each for each in weights if len(each) == count]
    return [*map(normalised, (*fitting, [1.0] * count)), [1.0] * count]


def _stacked(alone: Mapping[int, Tensor]) -> Tensor:
    return torch.stack([tensor.detach().cpu().double() for tensor in alone.values()])


def _weighted(singles: Tensor, shares: Weights) -> Tensor:
    weight = torch.tensor(shares, dtype=singles.dtype).reshape(-1, *[1] * (singles.ndim - 1))
    return (singles * weight).masked_fill(weight == 0, 0).sum(0)


def _distance(total: Tensor, combined: Tensor, singles: Tensor) -> tuple[float, float]:
    size = typical_size([singles])
    difference, gap = distance(total, combined, size)
    spread = distance(singles.amax(0), singles.amin(0), size)[1]
    return difference, gap * min(max(WIDE_SPREAD / spread, 1), MOST_STRICT) if spread else gap


def nearest_shares(
    found: Tensor, alone: Mapping[int, Tensor], options: Sequence[Weights]
) -> tuple[float, float, Weights]:
    """The difference, as it is and relative, from the nearest weighted sum; and its weights."""
    singles, total = _stacked(alone), found.detach().cpu().double()
    return min((*_distance(total, _weighted(singles, each), singles), each) for each in options)


def distance_of_total(
    found: Tensor, alone: Mapping[int, Tensor], weights: Sequence[Weights]
) -> tuple[float, float]:
    """From the nearest sound way to combine the samples' own values."""
    singles, total = _stacked(alone), found.detach().cpu().double()

    def ways() -> Iterator[Tensor]:
        yield from (_weighted(singles, each) for each in shares_of(weights, len(singles)))
        yield from (singles.amax(0), singles.amin(0), singles.square().sum(0).sqrt())

    return min(_distance(total, way, singles) for way in ways())


def has_padding(comparison: Comparison, operation: Operation) -> bool:
    """Whether an input has more cells than the single runs' have between them."""
    for slot, value in operation.inputs.items():
        alone = [each.tensor.numel() for each in comparison.inputs_alone(operation, slot).values()]
        if value.tensor.numel() > sum(alone) and value.producers:
            return True
    return False


def counts_other_labels(comparison: Comparison, operation: Operation) -> bool:
    """Whether a loss is over more labels than the samples have, or fewer, whatever its value."""
    if operation.name not in OVER_LABELS or operation.option("reduction") == "none":
        return False
    alone = [calls.get(operation.stack, ()) for calls in comparison.baseline.alone]
    if {comparison.baseline.repeats.get(operation.stack), *map(len, alone)} != {1}:
        return False
    counts = [cells_counted(own) for (own,) in alone]
    found = cells_counted(operation)
    return set(counts) != {found} and not math.isclose(found, sum(counts), rel_tol=SAME_COUNT)


def limit_of(comparison: Comparison, operation: Operation | None) -> float:
    """For a total's gap. One over the right number of labels needs no test below rounding."""
    is_counted = operation and operation.name in OVER_LABELS
    is_right = operation and is_counted and not counts_other_labels(comparison, operation)
    return comparison.rounding * (MOST_STRICT if is_right else 1)


def counts_padding(operation: Operation, counterparts: Counterparts) -> bool:
    """Whether a plain number among its arguments is neither a constant nor the samples' sum."""
    for slot, number in operation.options.items():
        alone = [own.options.get(slot) for own in counterparts.values()]
        numbers = [each for each in alone if isinstance(each, int | float)]
        is_number = isinstance(number, int | float) and numbers
        if is_number and set(numbers) != {number} and abs(sum(numbers) - number) > SAME_NUMBER:
            return True
    return False
