"""`plan_batches`: checks its arguments, and gives a `DataLoader` the batches of a strategy."""

import operator
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.plan_batches.ranks import Deal, deal
from seqviz.tools.plan_batches.strategies import (
    BY_CELLS,
    LARGEST,
    STRATEGIES,
    Epoch,
    Indices,
    Integers,
    PlanArguments,
)
from seqviz.tools.plan_batches.trainers import is_counted_once, processes_sharing
from seqviz.tools.tensors import as_array

MAX_WORLD_SIZE = 1_000_000


class BatchPlan:
    """A `batch_sampler`: iterating over it gives one list of indices per batch."""

    def __init__(self, arguments: PlanArguments, rank: int = 0, world_size: int = 1) -> None:
        self._arguments, self._rank, self._world_size = arguments, rank, world_size
        self._number, self._keeps_count = 0, False
        self._planned: tuple[Epoch, Deal] | None = None

    def set_epoch(self, epoch: int) -> None:
        """Call this before each epoch. Without it, every epoch repeats the same batches."""
        number = whole_number("epoch", epoch, least=0)
        keeps_count = number > 0 and is_counted_once()
        if (number, keeps_count) != (self._number, self._keeps_count):
            self._number, self._keeps_count, self._planned = number, keeps_count, None

    @property
    def sampler(self) -> "BatchPlan":
        """Lightning and accelerate look for `set_epoch` on a batch sampler's `sampler`."""
        return self

    def __iter__(self) -> Iterator[list[int]]:
        return _listed(self._plan()[0], self._own_batches())

    def __len__(self) -> int:
        """This rank's number of batches in the current epoch. Only under "budget" can it vary."""
        return len(self._own_batches())

    @property
    def repeated(self) -> list[int]:
        """The indices that come again in this epoch, on any rank, so that all ranks are level."""
        epoch, dealt = self._plan()
        return sorted(chain.from_iterable(_listed(epoch, dealt.repeated)))

    @property
    def dropped(self) -> list[int]:
        """The indices that `drop_last` leaves out of this epoch, on every rank."""
        epoch, dealt = self._plan()
        seen = chain.from_iterable(_listed(epoch, dealt.batches.ravel()))
        return sorted(set(range(len(self._arguments.lengths))).difference(seen))

    def _own_batches(self) -> Indices:
        steps = self._plan()[1].batches
        processes = processes_sharing(self) if self._world_size > 1 else 1
        if processes == 1:
            return steps[:, self._rank]
        if processes != self._world_size:
            raise InputError(
                msg(
                    "accelerate shares this plan among {processes} processes, but it has "
                    "`world_size={world_size}`. Make them equal, or leave out `rank` and "
                    "`world_size`.",
                    processes=processes,
                    world_size=self._world_size,
                )
            )
        return steps.ravel()  # accelerate gives each process its own batch of every step

    def _plan(self) -> tuple[Epoch, Deal]:
        if self._planned is None:
            make = self._arguments.epoch_like_first if self._keeps_count else self._arguments.epoch
            epoch = make(self._number)
            batches = np.arange(len(epoch))
            dealt = Deal(batches[:, None], batches[:0])
            if self._world_size > 1:
                dealt = deal(epoch, self._arguments, self._number, self._world_size)
            self._planned = epoch, dealt
        return self._planned


def _listed(epoch: Epoch, batches: Indices) -> Iterator[list[int]]:
    order = epoch.order.data  # a memoryview slices faster than an array does
    bounds = zip(epoch.bounds[batches].data, epoch.bounds[batches + 1].data, strict=True)
    return (order[start:stop].tolist() for start, stop in bounds)


def plan_batches(
    lengths: ArrayLike,
    strategy: str,
    *,
    batch_size: int | None = None,
    max_cells: int | None = None,
    pool_batches: int = 100,
    drop_last: bool = False,
    seed: int = 0,
    rank: int = 0,
    world_size: int = 1,
) -> BatchPlan:
    """Plan the batches of a data set from its lengths, for `DataLoader(batch_sampler=...)`.

    An epoch holds every index exactly once, and the same seed and epoch give the same batches.
    Lightning, accelerate and `transformers.Trainer` set the epoch themselves; see docs/training.md.

    Args:
        lengths: One length per sequence: a list, an array, or a tensor on any device.
        strategy: "random" shuffles. "sorted" goes from shortest to longest, alike in every epoch.
            "bucketed" sorts within shuffled pools, then shuffles the batches. "budget" does so
            too, and fills each batch as far as longest × count ≤ `max_cells` allows.
            "concatenated" gives rows whose lengths add up to `max_cells` at most, to be laid end
            to end: as few as best-fit decreasing needs.
        batch_size: Sequences per batch. For "budget" it is an optional upper limit.
        max_cells: For "budget", where an empty sequence counts as one cell, and "concatenated".
        pool_batches: About how many batches a pool holds. Larger pools pad less and shuffle less.
        drop_last: Leave out what does not fill a batch: random sequences, or for "sorted" the
            longest. Not for "budget" or "concatenated", whose batches have no fixed size.
        seed: With the epoch, decides the shuffle. No global random state is used.
        rank, world_size: This process among several. All get as many batches, of similar cost at
            each step. To that end a few batches come twice (the plan's `repeated`), or with
            `drop_last` not at all (`dropped`).

    Raises:
        InputError: An argument is unusable, or a sequence is longer than `max_cells`.
    """
    arguments = checked_arguments(
        checked_lengths(lengths).copy(),  # the caller may go on to change theirs
        strategy,
        batch_size=batch_size,
        max_cells=max_cells,
        pool_batches=pool_batches,
        drop_last=drop_last,
        seed=seed,
    )
    world_size = whole_number("world_size", world_size, least=1)
    rank = whole_number("rank", rank, least=0)
    if not rank < world_size <= MAX_WORLD_SIZE:
        raise InputError(
            msg(
                "`rank` must be below `world_size`, which is {most:,} at most. They are {rank} "
                "and {world_size}.",
                most=MAX_WORLD_SIZE,
                rank=rank,
                world_size=world_size,
            )
        )
    return BatchPlan(arguments, rank, world_size)


def checked_arguments(
    lengths: Integers,
    strategy: str,
    *,
    batch_size: int | None,
    max_cells: int | None,
    pool_batches: int,
    drop_last: bool,
    seed: int,
) -> PlanArguments:
    if not isinstance(strategy, str) or strategy not in STRATEGIES:
        raise InputError(
            msg(
                "There is no strategy `{strategy}`. The strategies are `{known}`.",
                strategy=repr(strategy),
                known=", ".join(STRATEGIES),
            )
        )
    if strategy in BY_CELLS:
        needed, unused = {"max_cells": max_cells}, {"drop_last": drop_last}
        unused["batch_size"] = strategy == "concatenated" and batch_size is not None
    else:
        needed, unused = {"batch_size": batch_size}, {"max_cells": max_cells is not None}
    for name, value in needed.items():
        if value is None:
            raise InputError(
                msg("The strategy `{strategy}` needs `{name}`.", strategy=strategy, name=name)
            )
    for name, given in unused.items():
        if given:  # ignoring it would be a promise silently broken
            raise InputError(
                msg(
                    "The strategy `{strategy}` does not take `{name}`.",
                    strategy=strategy,
                    name=name,
                )
            )

    # Any size above the number of sequences means the same, so none has to overflow.
    unlimited = len(lengths) + 1
    count = unlimited if batch_size is None else whole_number("batch_size", batch_size, least=1)
    cells = LARGEST if max_cells is None else whole_number("max_cells", max_cells, least=1)
    arguments = PlanArguments(
        lengths,
        strategy,
        batch_size=min(count, unlimited),
        max_cells=min(cells, LARGEST),
        pool_batches=min(whole_number("pool_batches", pool_batches, least=1), unlimited),
        drop_last=bool(drop_last),
        seed=whole_number("seed", seed, least=0),
    )
    if max_cells is not None:
        _check_fit(lengths, arguments.max_cells)
    return arguments


def checked_lengths(lengths: Any) -> Integers:
    """`lengths` as a flat int64 array, which may share the caller's memory."""
    values = as_array(lengths, "lengths")
    if values is None or values.ndim != 1 or values.dtype.kind not in "iuf":
        raise InputError(
            msg("`lengths` must be a flat list, array or tensor of whole numbers below 2⁶³.")
        )
    if not len(values):
        raise InputError(msg("`lengths` is empty: there is nothing to put into batches."))

    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64, copy=False)
    unusable = whole < 0
    if values.dtype.kind == "f":
        unusable |= (whole != values) | (values >= np.float64(2**63))
    if unusable.any():
        index = int(unusable.argmax())
        raise InputError(
            msg(
                "`lengths[{index}]` is {value}. A length is a whole number from 0 to 2⁶³ − 1.",
                index=index,
                value=values[index].item(),
            )
        )
    return whole


def whole_number(name: str, value: Any, *, least: int) -> int:
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < least:
        raise InputError(
            msg(
                "`{name}` must be a whole number of {least} or more, not `{value}`.",
                name=name,
                least=least,
                value=repr(value),
            )
        )
    return number


def _check_fit(lengths: Integers, max_cells: int) -> None:
    index = int(lengths.argmax())
    if lengths[index] > max_cells:
        raise InputError(
            msg(
                "Sequence {index} has length {length}, so it cannot fit `max_cells={max_cells}`. "
                "Raise `max_cells` to at least {length}, or truncate the long sequences.",
                index=index,
                length=int(lengths[index]),
                max_cells=max_cells,
            )
        )
