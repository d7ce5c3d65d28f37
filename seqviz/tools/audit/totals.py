"""Losses and metrics: one value for the whole batch, which must be made of the lone ones."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor

from seqviz.tools.audit.comparing import Comparison, Twins
from seqviz.tools.audit.lining_up import distance, typical_size
from seqviz.tools.audit.recording import Operation

Weights = Sequence[float]


def is_total(found: Tensor, alone: Mapping[int, Tensor], count: int) -> bool:
    return len(alone) == count and all(each.shape == found.shape for each in alone.values())


def own_weights(twins: Twins) -> Weights:
    """How many cells each lone run's mean was over."""
    return [_counted(twin) for twin in twins.values()]


def _counted(operation: Operation) -> float:
    given = {slot[0]: value.tensor for slot, value in operation.inputs.items()}
    target, weight = given.get(1, given.get("target")), given.get("weight")
    if operation.name in ("cross_entropy", "nll_loss") and target is not None:
        if target.is_floating_point():
            return target.numel()
        target = target[target != operation.option(4, "ignore_index", -100)]
        return target.numel() if weight is None else float(weight[target].sum())
    return max((tensor.numel() for tensor in given.values()), default=1)


def _combinations(lone: Tensor, weights: Sequence[Weights]) -> Iterator[Tensor]:
    for each in (*weights, [1.0] * len(lone)):
        weight = torch.tensor(each).to(lone).reshape(-1, *[1] * (lone.ndim - 1))
        yield (lone * weight).masked_fill(weight == 0, 0).sum(0) / weight.sum()
    yield from (lone.sum(0), lone.amax(0), lone.amin(0), lone.square().sum(0).sqrt())


def distance_of_total(
    found: Tensor, alone: Mapping[int, Tensor], weights: Sequence[Weights], name: str = ""
) -> tuple[float, float]:
    """From the nearest sound way to combine the lone values. With `name`, from that operation's."""
    lone, found = torch.stack([t.cpu().double() for t in alone.values()]), found.cpu().double()
    weights = [each for each in weights if len(each) == len(lone)]
    ways = list(_combinations(lone, weights))
    if name:
        ways = [lone.sum(0) if name == "sum" else ways[0]]
    return min(distance(found, way, typical_size([lone])) for way in ways)


def has_padding(comparison: Comparison, operation: Operation) -> bool:
    """Whether an input has more cells than the lone runs' have between them."""
    for slot, value in operation.inputs.items():
        lone = [each.tensor.numel() for each in comparison.lone_inputs(operation, slot).values()]
        if value.tensor.numel() > sum(lone) and value.makers:
            return True
    return False


def counts_padding(operation: Operation, twins: Twins) -> bool:
    """Whether a plain number among its arguments is neither a constant nor the lone runs' sum."""
    for slot, number in operation.options.items():
        lone = [twin.options.get(slot) for twin in twins.values()]
        numbers = [each for each in lone if isinstance(each, int | float)]
        is_number = isinstance(number, int | float) and numbers
        if is_number and set(numbers) != {number} and abs(sum(numbers) - number) > 1e-6:
            return True
    return False
