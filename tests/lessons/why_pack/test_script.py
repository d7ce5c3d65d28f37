"""The code that the page shows is run, and must give the page's own numbers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqviz.lessons import why_pack
from tests.batches import batches, networks, sides
from tests.lessons.helpers import run


@given(batches(), networks() | networks(cell="digits"), sides, st.booleans())
def test_drift(batch, settings, side, gather):
    ran, result = run(why_pack.build(batch, settings.changed(padding_side=side, gather=gather)))
    assert ran["padded_error"].tolist() == pytest.approx(result.padded.errors, abs=1e-5)
    assert ran["packed_error"].max() < 1e-5
