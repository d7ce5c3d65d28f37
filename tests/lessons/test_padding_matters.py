"""Drift, masks and training: what padding does, held against each sequence run alone."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seqviz.batch import Batch, InputError
from seqviz.lessons.common.network import Architecture, build_network
from seqviz.lessons.masks.run import compare
from seqviz.lessons.why_pack.run import drift, drift_curve
from seqviz.lessons.why_pack.training import train
from tests.batches import SENTENCES, architectures, batches

CASES = ["mean", "max", "conv", "attention", "loss"]
YES = 1


@given(batches(), architectures(h0=False), st.sampled_from(["right", "left"]))
def test_packed_equals_alone(batch, architecture, side):
    result = drift(batch, architecture, side=side)
    assert max(result.errors(result.packed)) < 1e-5
    torch.testing.assert_close(result.packed.output, result.alone.output, atol=1e-5, rtol=0)
    curve = drift_curve(result, 0)
    assert curve[0] < 1e-5
    here = curve[batch.longest - batch.lengths[0]]
    assert here == pytest.approx(result.errors(result.padded)[0], abs=1e-5)


@pytest.mark.parametrize(
    ("architecture", "options", "is_cured"),
    [
        (Architecture(), {}, False),
        (Architecture(zero_pad=True), {}, False),
        (Architecture(), {"gather": True}, True),
        (Architecture(bidirectional=True), {"gather": True}, False),
        (Architecture(), {"side": "left"}, False),
        (Architecture(zero_pad=True), {"side": "left", "gather": True}, False),
    ],
)
def test_only_gathering_in_one_direction_cures_the_drift(architecture, options, is_cured):
    result = drift(SENTENCES, architecture, **options)
    assert (result.errors(result.padded)[YES] < 1e-5) == is_cured
    assert result.errors(result.padded)[2] < 1e-5  # the longest row has no padding


def test_real_positions_go_wrong_only_with_both_directions():
    assert drift(SENTENCES, Architecture()).token_errors(YES)[0] < 1e-5
    assert drift(SENTENCES, Architecture(bidirectional=True)).token_errors(YES)[0] > 0.01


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


def test_work_is_bounded_before_it_starts():
    long = Batch.of([[1] * 2_000])
    with pytest.raises(InputError, match="12,000 steps"):
        build_network(long, Architecture(layers=3, bidirectional=True))
    with pytest.raises(InputError, match="4,000,000 weights"):
        compare("attention", long, Architecture())


def test_weights_do_not_depend_on_other_threads():
    def weights(seed):
        return build_network(SENTENCES, Architecture(seed=seed)).rnn.weight_hh_l0

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(weights, [0, 1] * 20))
    assert all(torch.equal(each, weights(n % 2)) for n, each in enumerate(found))


def test_both_models_start_alike_and_the_packed_one_learns_first():
    reports = []
    result = train(0, reports.append, steps=20)
    assert result.steps == [0, 5, 10, 15, 20] and reports[-1] == 1
    assert max(result.packed[0], result.padded[0]) < 0.3
    assert result.packed[-1] > 0.95 > result.padded[-1]
