"""The code that the page shows is run, and must give the page's own numbers."""

from hypothesis import given
from torch.testing import assert_close

from seqviz.lessons import lstm
from tests.batches import batches, networks
from tests.lessons.helpers import NEAR, run


@given(batches(), networks())
def test_recurrent(batch, settings):
    ran, traced = run(lstm.build(batch, settings))
    assert traced.difference < 1e-5
    assert_close(
        (ran["output"].data, ran["h_n"]), (traced.trace.output.data, traced.trace.h_n), **NEAR
    )
