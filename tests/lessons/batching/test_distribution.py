from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seqviz.batch import InputError
from seqviz.lessons.batching.distribution import GENERATORS, MAX_BINS, Generated, describe, truncate

LENGTHS = st.lists(st.integers(0, 99) | st.integers(0, 10**12), min_size=1, max_size=200)


@pytest.mark.parametrize("kind", GENERATORS)
def test_generated_lengths_follow_their_seed(kind):
    first, again, other = (Generated(kind, 500, seed).lengths().tolist() for seed in (0, 0, 1))
    assert first == again != other
    assert len(first) == 500
    assert min(first) >= 1


@given(LENGTHS)
@example([0])
@example([5] * 199 + [10**9])
def test_the_histogram_counts_every_sequence(lengths):
    found = describe(lengths)
    bins = [sum(low <= n < high for n in lengths) for low, high in pairwise(found.edges)]
    assert list(found.counts) == bins
    assert sum(bins) + found.beyond == found.count == len(lengths)
    assert 1 <= len(bins) <= MAX_BINS
    assert (found.total, found.empty) == (sum(lengths), lengths.count(0))
    for p, length in found.percentiles.items():
        assert length == np.percentile(lengths, p, method="inverted_cdf")


def test_an_outlier_does_not_squeeze_the_histogram():
    found = describe([*range(1, 201), 10**9])
    assert (found.beyond, found.longest) == (1, 10**9)
    assert max(found.counts) < 20


def test_truncation_by_hand():
    cut = truncate([2, 4, 10, 0], 4)
    assert (cut.sequences_cut, cut.sequences_share) == (1, 1 / 4)
    assert (cut.cells_lost, cut.cells_share, cut.padding_share) == (6, 6 / 16, 6 / 16)
    assert truncate([0, 0], 3).cells_share == 0


def test_cells_that_would_overflow_are_refused():
    with pytest.raises(InputError, match="too many cells"):
        describe([2**62] * 4)
