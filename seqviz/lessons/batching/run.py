"""What each batching strategy costs on a data set, and which one the figures favour."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from seqviz.batch import InputError
from seqviz.lessons.batching.distribution import countable_lengths
from seqviz.messages import Message, msg
from seqviz.tools.plan_batches.plan import checked_arguments, whole_number
from seqviz.tools.plan_batches.strategies import (
    BY_CELLS,
    STRATEGIES,
    Epoch,
    Indices,
    Integers,
    PlanArguments,
)

KEYS = ("global", *STRATEGIES)  # "global" is random batches, all padded to the longest sequence
SAMPLED_BATCHES = 48
SAMPLED_LENGTHS = 32

WORTH_SAVING = 0.05  # a smaller share of padding does not pay for a more involved loader
WORTH_A_BUDGET = 3  # times fewer cells in the largest batch
LITTLE_SHUFFLING = 0.5  # of batch-mates meet again
OUTSIZED = 10  # times the cells of an average batch


@dataclass(frozen=True)
class SampledBatch:
    index: int  # its place in the epoch
    count: int
    width: int
    real_cells: int
    lengths: tuple[int, ...]  # longest first: all, or evenly spaced from longest to shortest
    is_one_row: bool = False  # the sequences lie end to end, within `width`


@dataclass(frozen=True)
class Figures:
    """The cost of a strategy's first epoch."""

    batches: int
    real_cells: int
    padded_cells: int  # real cells and padding
    largest_batch: int  # in padded cells
    meet_again: float | None  # of the pairs in a batch, the share together in the next epoch
    sample: tuple[SampledBatch, ...]

    @property
    def padding_share(self) -> float:
        return 1 - self.real_cells / self.padded_cells if self.padded_cells else 0.0


@dataclass(frozen=True)
class Recommendation:
    strategy: str  # one of KEYS
    reason: Message
    caveats: tuple[Message, ...] = ()


@dataclass(frozen=True)
class Comparison:
    batch_size: int  # for the strategies that do not go by cells
    max_cells: int  # for "budget" and "concatenated"
    pool_batches: int
    seed: int
    figures: dict[str, Figures]  # in the order of KEYS, without those that failed
    failures: dict[str, Message]
    recommendation: Recommendation


def compare(
    lengths: ArrayLike,
    *,
    batch_size: int,
    max_cells: int | None = None,
    pool_batches: int = 100,
    seed: int = 0,
) -> Comparison:
    values = countable_lengths(lengths)
    batch_size = whole_number("batch_size", batch_size, least=1)
    if max_cells is None:
        max_cells = default_max_cells(values, batch_size)
    max_cells = whole_number("max_cells", max_cells, least=1)

    figures: dict[str, Figures] = {}
    failures: dict[str, Message] = {}
    for strategy in STRATEGIES:
        by_cells = strategy in BY_CELLS
        try:
            arguments = checked_arguments(
                values,
                strategy,
                batch_size=None if by_cells else batch_size,
                max_cells=max_cells if by_cells else None,
                pool_batches=pool_batches,
                drop_last=False,
                seed=seed,
            )
        except InputError as error:
            if not by_cells:
                raise
            failures[strategy] = error.message
        else:
            figures[strategy] = _measure(arguments)
    figures = {"global": _padded_to_longest(figures["random"], values), **figures}
    return Comparison(
        batch_size, max_cells, pool_batches, seed, figures, failures, recommend(figures)
    )


def default_max_cells(lengths: Integers, batch_size: int) -> int:
    """The cells of `batch_size` average sequences, rounded up, or enough for the longest one."""
    cells = max(1, int(lengths.max()), batch_size * int(lengths.sum()) // len(lengths))
    unit: int = 10 ** max(0, len(str(cells)) - 2)  # two significant digits
    return -(-cells // unit) * unit


def recommend(figures: dict[str, Figures]) -> Recommendation:
    """The simplest strategy that no other clearly beats. Never "sorted": it does not shuffle."""
    fixed, random, bucketed = figures["global"], figures["random"], figures["bucketed"]
    if fixed.padding_share < WORTH_SAVING:
        reason = msg(
            "Pad everything to the longest sequence: only {share:.1%} of the cells are padding.",
            share=fixed.padding_share,
        )
        return Recommendation("global", reason)

    budget = figures.get("budget")
    key = "budget" if budget and _budget_is_better(budget, bucketed) else "bucketed"
    grouped = figures[key]
    if random.padding_share - grouped.padding_share < WORTH_SAVING:
        reason = msg(
            "Use `random`, and pad each batch to its longest. Padding is {share:.1%}, "
            "and `{other}` would still leave {other_share:.1%}.",
            share=random.padding_share,
            other=key,
            other_share=grouped.padding_share,
        )
        return Recommendation("random", reason, _outsized(random))

    if key == "budget":
        reason = msg(
            "Use `budget`. Padding falls from {before:.1%} in random batches to {after:.1%}. "
            "The largest batch has {cells:,} cells, against {other_cells:,} with `bucketed`.",
            before=random.padding_share,
            after=grouped.padding_share,
            cells=grouped.largest_batch,
            other_cells=bucketed.largest_batch,
        )
    else:
        reason = msg(
            "Use `bucketed`. Padding falls from {before:.1%} in random batches to {after:.1%}, "
            "and the order of the batches changes every epoch.",
            before=random.padding_share,
            after=grouped.padding_share,
        )
    return Recommendation(key, reason, _little_shuffling(grouped) + _outsized(grouped))


def _little_shuffling(figures: Figures) -> tuple[Message, ...]:
    if figures.meet_again is None or figures.meet_again < LITTLE_SHUFFLING:
        return ()
    caveat = msg(
        "{share:.0%} of batch-mates meet again next epoch. A smaller `pool_batches` mixes more.",
        share=figures.meet_again,
    )
    return (caveat,)


def _outsized(figures: Figures) -> tuple[Message, ...]:
    times = figures.largest_batch * figures.batches / figures.padded_cells
    if times < OUTSIZED:
        return ()
    caveat = msg(
        "The largest batch is {times:,.0f} times the average. Consider truncating the longest "
        "sequences.",
        times=times,
    )
    return (caveat,)


def _budget_is_better(budget: Figures, bucketed: Figures) -> bool:
    if not 0.5 <= budget.batches / bucketed.batches <= 2:
        return False  # that is another batch size altogether, so the figures do not compare
    saving = bucketed.padding_share - budget.padding_share
    much_smaller = WORTH_A_BUDGET * budget.largest_batch <= bucketed.largest_batch
    return saving >= WORTH_SAVING or (much_smaller and saving > -WORTH_SAVING)


def _measure(arguments: PlanArguments) -> Figures:
    epoch = arguments.epoch(0)
    meet_again = _meet_again(epoch, arguments)
    lengths = arguments.lengths[epoch.order]
    cells = arguments.cells(epoch)
    sample = tuple(
        _sampled(index, lengths[epoch.bounds[index] : epoch.bounds[index + 1]])
        for index in _evenly_spaced(len(epoch), SAMPLED_BATCHES)
    )
    if arguments.strategy == "concatenated":  # each row is filled up to its full length
        width, real = arguments.max_cells, int(lengths.sum())
        rows = tuple(replace(row, width=width, is_one_row=True) for row in sample)
        return Figures(len(epoch), real, width * len(epoch), width, meet_again, rows)
    return Figures(
        len(epoch), int(lengths.sum()), int(cells.sum()), int(cells.max()), meet_again, sample
    )


def _padded_to_longest(random: Figures, lengths: Integers) -> Figures:
    longest = int(lengths.max())
    return replace(
        random,
        padded_cells=longest * len(lengths),
        largest_batch=longest * random.sample[0].count,  # only the last batch can be smaller
        sample=tuple(replace(batch, width=longest) for batch in random.sample),
    )


def _meet_again(first: Epoch, arguments: PlanArguments) -> float | None:
    pairs = _pairs(first.counts)
    if not pairs:
        return None
    # Two sequences meet twice exactly when they share (first batch, second batch).
    both = _batch_numbers(first).astype(np.int64)
    both <<= 32
    both |= _batch_numbers(arguments.epoch(1))
    both.sort()
    group_bounds = np.flatnonzero(np.concatenate(([True], both[1:] != both[:-1], [True])))
    return _pairs(np.diff(group_bounds)) / pairs


def _batch_numbers(epoch: Epoch) -> Indices:
    """For each sequence, the batch that holds it."""
    numbers = np.empty_like(epoch.order)
    numbers[epoch.order] = np.repeat(np.arange(len(epoch), dtype=numbers.dtype), epoch.counts)
    return numbers


def _pairs(group_sizes: Indices) -> int:
    """The sum of n(n − 1)/2 over the groups."""
    sizes = group_sizes.astype(np.int64, copy=False)
    return int(sizes @ sizes - sizes.sum()) // 2


def _sampled(index: int, lengths: Integers) -> SampledBatch:
    ordered = np.sort(lengths)[::-1]
    shown = ordered[_evenly_spaced(len(ordered), SAMPLED_LENGTHS)]
    return SampledBatch(
        index, len(ordered), int(ordered[0]), int(ordered.sum()), tuple(shown.tolist())
    )


def _evenly_spaced(count: int, most: int) -> list[int]:
    """At most `most` of `range(count)`, the first and the last among them."""
    if count <= most:
        return list(range(count))
    return [step * (count - 1) // (most - 1) for step in range(most)]
