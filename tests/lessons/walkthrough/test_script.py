"""The code that the page shows is run, and must give the page's own numbers."""

from hypothesis import given
from torch.testing import assert_close

from seqviz.lessons import walkthrough
from seqviz.lessons.common.network import build_network, run_packed
from tests.batches import batches, networks
from tests.lessons.helpers import NEAR, run


@given(batches(), networks())
def test_walkthrough(batch, settings):
    ran, story = run(walkthrough.build(batch, settings))
    packing = story.lstm.packed.packing
    assert ran["packed"].sorted_indices.tolist() == packing.order
    output, h_n = run_packed(build_network(batch, settings.plain_lstm), packing.packed)
    assert_close((ran["output"].data, ran["h_n"]), (output.data, h_n), **NEAR)
    assert_close(story.lstm.packed.result, h_n, **NEAR)
