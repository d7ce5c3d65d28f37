"""What padding does to a state, held against each sequence run alone."""

import pytest
from hypothesis import given

from seqviz.lessons import why_pack
from seqviz.lessons.why_pack.run import drift_curve
from seqviz.settings.table import Settings
from tests.batches import SENTENCES, batches, networks, sides

YES = 1


def drift(**chosen):
    return why_pack.build(SENTENCES, Settings(**chosen)).result


@given(batches(), networks(), sides)
def test_packed_equals_alone(batch, settings, side):
    result = why_pack.build(batch, settings.changed(padding_side=side)).result
    assert max(result.packed.errors) < 1e-5
    curve = drift_curve(result, 0)
    assert curve[0] < 1e-5
    here = curve[batch.longest - batch.lengths[0]]
    assert here == pytest.approx(result.padded.errors[0], abs=1e-5)


@pytest.mark.parametrize(
    ("chosen", "is_cured"),
    [
        ({}, False),
        ({"zero_pad": True}, False),
        ({"gather": True}, True),
        ({"bidirectional": True, "gather": True}, False),
        ({"padding_side": "left"}, False),
        ({"zero_pad": True, "padding_side": "left", "gather": True}, False),
    ],
)
def test_only_gathering_in_one_direction_cures_the_drift(chosen, is_cured):
    padded = drift(**chosen).padded
    assert (padded.errors[YES] < 1e-5) == is_cured == (YES not in padded.wrong_rows)
    assert padded.errors[2] < 1e-5  # the longest row has no padding


def test_real_positions_go_wrong_only_where_padding_is_read_first():
    assert (0, YES, 0) not in drift().padded.harmed
    harmed = drift(bidirectional=True).padded.harmed
    assert (1, YES, 0) in harmed and (0, YES, 0) not in harmed
    assert (0, YES, 4) in drift(padding_side="left").padded.harmed
