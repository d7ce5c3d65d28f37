"""The code that the page shows is run, and must give the page's own numbers."""

import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from seqviz.lessons import unpack
from seqviz.lessons.unpack.run import round_trip
from tests.batches import batches, networks
from tests.lessons.helpers import NEAR, run


@given(batches(), networks(), st.booleans(), st.sampled_from([None, 7]))
def test_unpack(batch, settings, batch_first, total_length):
    settings = settings.changed(batch_first=batch_first, fill=-1, total_length=total_length)
    ran, result = run(unpack.build(batch, settings))
    for name in ("unpacked", "h_n", "final", "at_length", "last_column"):
        assert_close(ran[name], getattr(result, name), **NEAR)
    assert_close(ran["pieces"], result.pieces(), **NEAR)
    assert torch.equal(ran["back"], round_trip(result.packing).back)
    top_rows = range(result.architecture.passes)[-result.architecture.directions :]
    assert all(map(result.is_in_output, top_rows))
