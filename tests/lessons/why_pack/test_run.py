"""What padding does to a state, held against each sequence run alone."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seqviz.lessons.common.network import Architecture
from seqviz.lessons.why_pack.run import drift, drift_curve
from tests.batches import SENTENCES, architectures, batches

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
