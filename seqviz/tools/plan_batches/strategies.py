"""Five ways to split a data set into batches, as arithmetic on its lengths.

`random` shuffles and cuts. `sorted` sorts and cuts. `bucketed` shuffles, sorts within pools, cuts,
and shuffles the batches. `budget` does the same, but cuts by padded cells instead of by count.
`concatenated` fills rows by best-fit decreasing; the shuffle decides among equal lengths.
"""

from array import array
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from seqviz.tools.plan_batches.best_fit import best_fit_rows

Strategy = Literal["random", "sorted", "bucketed", "budget", "concatenated"]
STRATEGIES: tuple[Strategy, ...] = ("random", "sorted", "bucketed", "budget", "concatenated")
BY_CELLS = ("budget", "concatenated")  # these take `max_cells`

Integers = NDArray[np.int64]
Indices = NDArray[np.signedinteger]
LARGEST = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Epoch:
    """One pass over the data. Batch `k` is `order[bounds[k]:bounds[k + 1]]`."""

    order: Indices
    bounds: Indices

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def counts(self) -> Indices:
        return np.diff(self.bounds)


@dataclass(frozen=True, eq=False)
class PlanArguments:
    """Checked arguments, from which every epoch follows."""

    lengths: Integers
    strategy: Strategy
    batch_size: int  # for "budget", the most sequences that a batch may hold
    max_cells: int
    pool_batches: int
    drop_last: bool
    seed: int

    def epoch(self, number: int) -> Epoch:
        size = len(self.lengths)
        kept = size - size % self.batch_size if self.drop_last else size
        # 32 bits halve the memory, and leave room to add two positions.
        order: Indices = np.arange(size, dtype=np.int32 if size < 2**30 else np.int64)
        if self.strategy == "sorted":
            return _cut(_sort_pools(order, self.lengths.copy(), size)[:kept], self.batch_size)

        # A stream of its own for each (seed, epoch): seed 1 is not seed 0 an epoch later.
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(number,)))
        # Dropping before sorting loses random sequences, and not a pool's longest every time.
        order = rng.permutation(size)[:kept].astype(order.dtype)
        if self.strategy == "random" or not kept:
            return _cut(order, self.batch_size)
        if self.strategy == "bucketed":
            pool = min(kept, self.pool_batches * self.batch_size)
            order = _sort_pools(order, self.lengths[order], pool)
            return _shuffle_batches(_cut(order, self.batch_size), rng)
        if self.strategy == "concatenated":
            return self._fill_rows(order, rng)
        return _shuffle_batches(self._fill_budget(order), rng)

    def epoch_like_first(self, number: int) -> Epoch:
        """`epoch`, in exactly as many batches as epoch 0. Only "budget" has to change for that."""
        arguments, epoch = self, self.epoch(number)
        if self.strategy != "budget":
            return epoch
        # This ends, because one pool of everything gives the fewest batches that are possible.
        while len(epoch) > self._first_count:
            arguments = replace(arguments, pool_batches=2 * arguments.pool_batches)
            epoch = arguments.epoch(number)
        return _halve_fullest(epoch, self._first_count)

    def cells(self, epoch: Epoch) -> Integers:
        """What each batch computes: its tokens if they are concatenated, or else a rectangle."""
        lengths, starts = self.lengths[epoch.order], epoch.bounds[:-1]
        if self.strategy == "concatenated":
            return np.add.reduceat(lengths, starts)
        cells: Integers = np.maximum.reduceat(lengths, starts) * epoch.counts
        return cells

    @cached_property
    def _first_count(self) -> int:
        return len(self.epoch(0))

    @cached_property
    def _rows(self) -> tuple[Integers, int]:
        return best_fit_rows(self.lengths, self.max_cells)  # the same in every epoch

    def _fill_rows(self, order: Indices, rng: np.random.Generator) -> Epoch:
        size, (rows, count) = len(order), self._rows
        places = np.arange(size, dtype=order.dtype)
        longest_first = _sort_pools(places, self.lengths.max() - self.lengths[order], size)
        row_of = np.empty(size, dtype=np.int64)
        row_of[longest_first] = rng.permutation(count)[rows]
        bounds = np.zeros(count + 1, dtype=order.dtype)
        np.cumsum(np.bincount(row_of, minlength=count), out=bounds[1:])
        return Epoch(_sort_pools(order, row_of, size), bounds)

    def _fill_budget(self, order: Indices) -> Epoch:
        size = len(order)
        pool = budget_pool(self.lengths, self.max_cells, self.pool_batches, self.batch_size)

        # Longest first, so that a batch's first sequence sets its width, and with it its count.
        order = _sort_pools(order, self.lengths.max() - self.lengths[order], pool)
        counts = self.lengths[order]
        np.maximum(counts, 1, out=counts)  # or any number of empty sequences would fit
        np.floor_divide(self.max_cells, counts, out=counts)
        np.minimum(counts, self.batch_size, out=counts)

        count_from = counts.data  # a memoryview gives plain ints, much faster than an array does
        bounds, start = array("q", [0]), 0
        while start < size:
            pool_end = min(start + pool, size)
            while (start := start + count_from[start]) < pool_end:
                bounds.append(start)
            bounds.append(start := pool_end)
        return Epoch(order, np.array(bounds, dtype=order.dtype))


def budget_pool(lengths: Integers, max_cells: int, pool_batches: int, most: int = LARGEST) -> int:
    """How many sequences make about `pool_batches` batches, each of `most` sequences at most."""
    typical_count = min(most, max_cells / max(1.0, float(lengths.mean())))
    return min(len(lengths), max(1, round(pool_batches * typical_count)))


def _cut(order: Indices, batch_size: int) -> Epoch:
    bounds = np.arange(0, len(order) + batch_size, batch_size, dtype=order.dtype)
    bounds[-1] = len(order)
    return Epoch(order, bounds)


def _halve_fullest(epoch: Epoch, count: int) -> Epoch:
    """Cut the batches with the most sequences in two, until there are `count` batches."""
    while len(epoch) < count:
        fullest = np.argsort(-epoch.counts, kind="stable")[: count - len(epoch)]
        middles = epoch.bounds[fullest] + epoch.counts[fullest] // 2
        epoch = Epoch(epoch.order, np.union1d(epoch.bounds, middles))
    return epoch


def _sort_pools(order: Indices, keys: Integers, pool: int) -> Indices:
    """Each run of `pool` entries of `order`, sorted by `keys`, which it overwrites. Ties stay."""
    size = len(order)
    position_bits = size.bit_length()
    if int(keys.max()).bit_length() + position_bits > 63:
        keys = np.unique(keys, return_inverse=True)[1]  # ranks sort alike, and are small
    # With the position in its low bits, a plain sort does a stable argsort's job, much faster.
    keys <<= position_bits
    keys |= np.arange(size, dtype=order.dtype)
    whole_pools = size - size % pool
    keys[:whole_pools].reshape(-1, pool).sort()
    keys[whole_pools:].sort()
    keys &= (1 << position_bits) - 1
    return order[keys]


def _shuffle_batches(epoch: Epoch, rng: np.random.Generator) -> Epoch:
    turns = rng.permutation(len(epoch))
    counts = epoch.counts[turns]
    bounds = np.zeros_like(epoch.bounds)
    np.cumsum(counts, out=bounds[1:])
    # Every member of a batch moves as far as the batch's start does.
    source = np.repeat(epoch.bounds[turns] - bounds[:-1], counts)
    source += np.arange(len(source), dtype=source.dtype)
    return Epoch(epoch.order[source], bounds)
