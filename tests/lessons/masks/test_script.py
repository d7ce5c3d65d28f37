"""The code that the page shows is run, and must give the page's own numbers."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

from seqviz.core.padding import length_mask
from seqviz.lessons import masks
from seqviz.lessons.common.settings import DEFAULTS
from tests.batches import SENTENCES, batches, networks
from tests.lessons.helpers import NEAR, run


@pytest.mark.parametrize("case", ["mean", "max", "conv", "attention"])
@settings(max_examples=15)
@given(batch=batches(), chosen=networks(), stride=st.integers(1, 3))
def test_masks(case, batch, chosen, stride):
    ran, result = run(masks.build(batch, chosen.changed(case=case, stride=stride)))
    ran["alone"] = pad_sequence(ran["alone"], batch_first=True)
    real = length_mask(result.lengths, result.alone.shape[1])
    for name in ("unmasked", "masked", "alone"):
        assert_close(
            ran[name].reshape(result.alone.shape)[real], getattr(result, name)[real], **NEAR
        )
    if case == "attention":
        assert ran["on_padding"].tolist() == pytest.approx(result.pad_weight, abs=1e-5)


@given(batches(), networks(case="loss"))
def test_loss(batch, settings):
    ran, result = run(masks.build(batch, settings))
    names = {
        "unmasked": "unmasked",
        "packed": "by_packing",
        "mask": "masked",
        "ignore_index": "ignoring",
    }
    for way, name in (names | {"alone": "alone"}).items():
        assert ran[name].item() == pytest.approx(result.losses[way], abs=1e-5)


def test_the_end_to_end_layout_is_that_of_a_jagged_tensor():
    ran, _ = run(masks.build(SENTENCES, DEFAULTS))
    jagged = torch.nested.nested_tensor(ran["sequences"], layout=torch.jagged)
    assert ran["cu_seqlens"].tolist() == jagged.offsets().tolist() == [0, 3, 4, 9, 11]
