"""A data set's lengths: generated examples, their histogram, and what truncating loses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.plan_batches.plan import checked_lengths, whole_number
from seqviz.tools.plan_batches.strategies import LARGEST, Integers

PERCENTILES = (50, 90, 95, 99)
MAX_BINS = 60


# The generators are copied into the code that users download, so they need nothing but numpy.
def text_like(count: int, seed: int) -> np.ndarray:
    """Generated sentence lengths in tokens: most are short, and a few are very long."""
    rng = np.random.default_rng(seed)
    return rng.lognormal(mean=3.0, sigma=0.6, size=count).round().clip(1, 512).astype(np.int64)


def speech_like(count: int, seed: int) -> np.ndarray:
    """Generated clip lengths, 100 frames a second: 1 to 16 seconds, and more long than short."""
    rng = np.random.default_rng(seed)
    seconds = 1 + 15 * rng.beta(2.2, 1.5, size=count)
    return (100 * seconds).round().astype(np.int64)


GENERATORS = {"text": text_like, "speech": speech_like}


@dataclass(frozen=True)
class Generated:
    """Names a set of generated lengths, so it can be a cache key or be written as code."""

    kind: str  # a key of GENERATORS
    count: int
    seed: int = 0

    def lengths(self) -> Integers:
        return GENERATORS[self.kind](self.count, self.seed)


@dataclass(frozen=True)
class Distribution:
    count: int
    empty: int  # sequences of length 0
    total: int  # real cells
    shortest: int
    longest: int
    percentiles: dict[int, int]  # p → the least length that p% of the sequences do not exceed
    edges: tuple[int, ...]  # bin k holds edges[k] ≤ length < edges[k + 1]; all are equally wide
    counts: tuple[int, ...]
    beyond: int  # outliers at or past the last edge, which would squeeze the rest into one bin

    @property
    def mean(self) -> float:
        return self.total / self.count


@dataclass(frozen=True)
class Truncation:
    limit: int
    sequences_cut: int
    sequences_share: float
    cells_lost: int
    cells_share: float  # of the real cells
    padding_share: float  # when every sequence is then padded to `limit`


def countable_lengths(lengths: ArrayLike) -> Integers:
    """Checked lengths whose cells, however they are padded, can be counted in 64 bits."""
    values = checked_lengths(lengths)
    longest = int(values.max())
    if longest * len(values) > LARGEST:
        raise InputError(
            msg("A length of {length:,} makes too many cells to count.", length=longest)
        )
    return values


def describe(lengths: ArrayLike) -> Distribution:
    ordered = np.sort(countable_lengths(lengths))
    count, shortest, longest = len(ordered), int(ordered[0]), int(ordered[-1])
    percentiles = {p: int(ordered[_divide_up(p * count, 100) - 1]) for p in PERCENTILES}

    last_drawn = min(longest, 4 * max(1, percentiles[99]))
    # A whole width, or some bins would cover more integers than their neighbours.
    width = _divide_up(last_drawn - shortest + 1, MAX_BINS)
    edges = tuple(range(shortest, last_drawn + width + 1, width))
    below = [int(np.searchsorted(ordered, min(edge - 1, longest), "right")) for edge in edges]
    return Distribution(
        count=count,
        empty=count - int(np.count_nonzero(ordered)),
        total=int(ordered.sum()),
        shortest=shortest,
        longest=longest,
        percentiles=percentiles,
        edges=edges,
        counts=tuple(np.diff(below).tolist()),
        beyond=count - below[-1],
    )


def truncate(lengths: ArrayLike, limit: int) -> Truncation:
    values = countable_lengths(lengths)
    limit = whole_number("limit", limit, least=1)
    too_long = values[values > limit]
    total = int(values.sum())
    lost = int(too_long.sum()) - limit * len(too_long)
    return Truncation(
        limit=limit,
        sequences_cut=len(too_long),
        sequences_share=len(too_long) / len(values),
        cells_lost=lost,
        cells_share=lost / total if total else 0.0,
        padding_share=1 - (total - lost) / (limit * len(values)),
    )


def _divide_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
