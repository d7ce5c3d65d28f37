"""The code that the page shows is run, and must give the page's own numbers."""

from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from seqviz.lessons import pad
from seqviz.lessons.common.network import embed_padded
from seqviz.lessons.common.settings import Settings
from tests.batches import batches, sides
from tests.lessons.helpers import run


@given(batches(least_length=0), st.booleans(), st.sampled_from([None, -1, 2.5]), sides)
def test_pad(batch, batch_first, value, side):
    chosen = Settings(batch_first=batch_first, padding_value=value, padding_side=side)
    ran, padding = run(pad.build(batch, chosen))
    assert_close((ran["padded"], ran["mask"]), (padding.padded, padding.mask))
    assert_close(ran["x"], embed_padded(padding, chosen.architecture))
    assert_close(ran["unpadded"], padding.unpadded())
    assert side == "left" or padding.round_trip_holds()
