"""Keeps the activations of a real model within a budget.

A large activation is folded: each sixteen of its features become one weighted sum. A difference
in any feature still shows, and every position keeps a cell of its own.
"""

import math
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

import psutil
import torch
from torch import Tensor

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.graph import Fold, Operation, Value

LARGEST_WHOLE_RUN = 600 * 10**6  # bytes; with a larger batch, folding saves time as well
LARGEST_WHOLE_TENSOR = 250_000  # bytes, once a run is folded
# Unequal, so that two features that swap do not cancel; of norm 1, so that errors keep their size.
_RAW_WEIGHTS = [1 + math.sqrt(n) % 1 + n / 16 for n in range(2, 18)]
_WEIGHTS = [weight / math.hypot(*_RAW_WEIGHTS) for weight in _RAW_WEIGHTS]


class OverBudget(InputError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            msg(
                "The activations that the audit keeps pass `max_memory`, which is {limit:.2g} GB. "
                "Give it fewer or shorter samples: two of unequal length are enough.",
                limit=limit / 1e9,
            )
        )


class Budget:
    """Shared by the recordings of one audit."""

    def __init__(self, limit: int) -> None:
        self.limit, self.used = limit, 0

    def spend(self, size: int) -> None:
        self.used += size
        if self.used > self.limit:
            raise OverBudget(self.limit)

    @contextmanager
    def at_most(self, size: int | None) -> Iterator[None]:
        limit = self.limit
        self.limit = limit if size is None else min(limit, size)
        try:
            yield
        finally:
            self.limit = limit


def default_limit() -> int:
    return psutil.virtual_memory().available // 2


def fits(fold: Fold, tensor: Tensor) -> bool:
    is_shaped = tensor.ndim == fold.shape_rank and tensor.shape[fold.axis] == fold.size
    return is_shaped and tensor.is_floating_point()


@torch.no_grad()
def folded(tensor: Tensor, fold: Fold) -> Tensor:
    first, *others = tensor.split(math.ceil(fold.size / len(_WEIGHTS)), fold.axis)
    total: Tensor = first * _WEIGHTS[0]
    for chunk, weight in zip(others, _WEIGHTS[1:], strict=False):
        total.narrow(fold.axis, 0, chunk.shape[fold.axis]).add_(chunk, alpha=weight)
    return total


def in_fold(value: Value, fold: Fold | None) -> Tensor | None:
    """A value as it would have been kept with `fold`. None if it was folded in another way."""
    if value.fold == fold:
        return value.tensor
    return (
        folded(value.tensor, fold) if fold and not value.fold and fits(fold, value.tensor) else None
    )


class Folding:
    """Which outputs are folded. The batch decides, and every later run does the same."""

    def __init__(self, shortest: Iterable[Operation], limit: int) -> None:
        """Features are the axes that the batch and its shortest sample have in common."""
        self._shapes = {
            (operation.stack, n): value.tensor.shape
            for operation in shortest
            for n, value in enumerate(operation.outputs)
        }
        self._largest_whole = min(LARGEST_WHOLE_TENSOR, limit // 1000)
        self._folds: dict[Hashable, Fold | None] = {}

    def fold_of(self, operation: Operation, n: int, tensor: Tensor) -> Fold | None:
        key = operation.stack, n
        if key not in self._folds:
            self._folds[key] = self._choose(tensor, self._shapes.get(key))
        fold = self._folds[key]
        return fold if fold and fits(fold, tensor) else None

    def _choose(self, tensor: Tensor, short: torch.Size | None) -> Fold | None:
        if short is None or short == tensor.shape or len(short) != tensor.ndim:
            return None
        if tensor.nbytes <= self._largest_whole:
            return None
        # The first one: of heads and their features, rotary positions need the features whole.
        shared = (axis for axis, size in enumerate(short) if 1 < size == tensor.shape[axis])
        return next((Fold(axis, tensor.ndim, short[axis]) for axis in shared), None)
