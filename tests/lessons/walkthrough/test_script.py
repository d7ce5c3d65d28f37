"""The code that the page shows is run, and must give the page's own numbers."""

import torch
import torch.nn.functional as F
from hypothesis import given
from torch.testing import assert_close

from seqviz.lessons import walkthrough
from seqviz.networks.recurrent import build_network, run_packed
from seqviz.settings.table import DEFAULTS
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


@given(batches())
def test_each_other_way_gives_what_a_sequence_gets_alone(batch):
    ran, _ = run(walkthrough.build(batch, DEFAULTS))
    rows = [row[None, :n] for row, n in zip(ran["x"], batch.lengths, strict=True)]
    assert_close(ran["last"], ran["h_n"][0], **NEAR)
    alone = [F.scaled_dot_product_attention(row, row, row).mean(dim=1) for row in rows]
    assert_close(ran["pooled"], torch.cat(alone), **NEAR)
    starts = ran["cu_seqlens"].tolist()
    assert [n for n, p in enumerate(ran["position_ids"][0]) if p == 0] == starts[:-1]
    assert_close(list(ran["input_ids"][0].tensor_split(starts[1:-1])), ran["sequences"])
