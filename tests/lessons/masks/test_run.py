"""Masked layers, held against each sequence run alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqviz.lessons.common.network import Architecture
from seqviz.lessons.masks.run import compare
from tests.batches import SENTENCES, batches

CASES = ["mean", "max", "conv", "attention", "loss"]
YES = 1


@pytest.mark.parametrize("case", CASES)
@given(batch=batches(), seed=st.integers(0, 9), zero_pad=st.booleans(), stride=st.integers(1, 3))
def test_masked_equals_alone(case, batch, seed, zero_pad, stride):
    result = compare(case, batch, Architecture(seed=seed, zero_pad=zero_pad), stride)
    assert not result.wrong(result.masked).any()
    for way in ("packed", "mask", "ignore_index") if case == "loss" else ():
        assert result.losses[way] == pytest.approx(result.losses["alone"], abs=1e-5)


@pytest.mark.parametrize("case", CASES[:-1])
def test_unmasked_is_wrong_even_with_a_zero_pad_embedding(case):
    result = compare(case, SENTENCES, Architecture(zero_pad=True))
    wrong_rows = result.wrong(result.unmasked).flatten(1).any(dim=1)
    assert wrong_rows[YES] and not wrong_rows[2]
