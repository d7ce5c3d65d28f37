"""The code that the page shows is run, and must give the page's own numbers."""

import torch
from hypothesis import given

from seqviz.batch import Batch
from seqviz.lessons import pack
from seqviz.settings.table import DEFAULTS
from tests.batches import batches
from tests.lessons.helpers import run


@given(batches())
def test_pack(batch):
    ran, packing = run(pack.build(batch, DEFAULTS))
    assert repr(ran["packed"]) == repr(ran["in_one_call"]) == repr(packing.packed)
    assert torch.equal(ran["by_hand"].data, packing.packed.data)


def test_tokens_stay_data():
    tokens = ['"]; raise SystemExit #', "'''", "\\", "nn.x", "a\nb"]
    assert run(pack.build(Batch.of([tokens]), DEFAULTS))[0]["tokens"] == [tokens]
