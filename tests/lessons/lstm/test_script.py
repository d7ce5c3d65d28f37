"""The code that the page shows is run, and must give the page's own numbers."""

import pytest
from hypothesis import given
from torch.testing import assert_close

from seqviz.lessons import lstm
from tests.batches import batches, networks
from tests.lessons.helpers import NEAR, run


@given(batches(), networks() | networks(cell="digits"))
def test_recurrent(batch, settings):
    ran, traced = run(lstm.build(batch, settings))
    assert_close(ran["h_padded"], traced.padded.result, **NEAR)
    assert ran["x"].grad[0].norm(dim=1).tolist() == pytest.approx(
        traced.padded.backward.inputs[0], abs=1e-5
    )
    assert_close(
        (ran["output"].data, ran["h_n"]), (traced.trace.output.data, traced.trace.h_n), **NEAR
    )
