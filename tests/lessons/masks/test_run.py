"""Masked layers, held against each sequence run alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqviz.lessons.masks.run import compare
from seqviz.networks.recurrent import Architecture
from seqviz.settings.table import CASES
from tests.batches import SENTENCES, batches

YES = 1


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=25)
@given(batch=batches(), seed=st.integers(0, 9), zero_pad=st.booleans(), stride=st.integers(1, 3))
def test_masked_equals_alone(case, batch, seed, zero_pad, stride):
    result = compare(case, batch, Architecture(seed=seed, zero_pad=zero_pad), stride)
    parts = result.parts
    assert not result.wrong(result.masked).any()
    if case == "conv":
        assert not result.wrong(parts["first of zeros"], parts["first alone"]).any()
    for way in ("unmasked", "masked") if case == "attention" else ():
        assert not result.wrong(parts[f"causal {way}"], parts["causal alone"]).any()
    for way in ("empty", "fused") if case == "attention" else ():
        assert not result.wrong(parts[way]).any()


@pytest.mark.parametrize("case", ["mean", "max", "conv", "attention"])
def test_unmasked_is_wrong_even_with_a_zero_pad_embedding(case):
    result = compare(case, SENTENCES, Architecture(zero_pad=True))
    wrong_rows = result.wrong(result.unmasked).flatten(1).any(dim=1)
    assert wrong_rows[YES] and not wrong_rows[2]
