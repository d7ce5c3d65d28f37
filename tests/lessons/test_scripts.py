"""The code that each page shows is run, and must give the page's own numbers."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

from seqviz.batch import Batch
from seqviz.core.padding import length_mask
from seqviz.lessons import lstm, masks, pack, pad, unpack, walkthrough, why_pack
from seqviz.lessons.common.network import build_network, embed_padded, run_packed
from seqviz.lessons.common.settings import DEFAULTS, Settings
from seqviz.lessons.unpack.run import round_trip
from tests.batches import SENTENCES, batches, networks

NEAR = {"atol": 1e-5, "rtol": 1e-4}
sides = st.sampled_from(["right", "left"])


def run(lesson):
    assert all(line in lesson.script for line in lesson.scene.code.values())
    names = {}
    exec(lesson.script, names)
    return names, lesson.result


@given(batches(), networks())
def test_walkthrough(batch, settings):
    ran, packing = run(walkthrough.build(batch, settings))
    assert ran["packed"].sorted_indices.tolist() == packing.order
    output, h_n = run_packed(build_network(batch, settings.plain_lstm), packing.packed)
    assert_close((ran["output"].data, ran["h_n"]), (output.data, h_n), **NEAR)


@given(batches(least_length=0), st.booleans(), st.sampled_from([None, -1, 2.5]), sides)
def test_pad(batch, batch_first, value, side):
    chosen = Settings(batch_first=batch_first, padding_value=value, padding_side=side)
    ran, padding = run(pad.build(batch, chosen))
    assert_close((ran["padded"], ran["mask"]), (padding.padded, padding.mask))
    assert_close(ran["x"], embed_padded(padding, chosen.architecture))
    assert_close(ran["unpadded"], padding.unpadded())
    assert side == "left" or padding.round_trip_holds()


@given(batches())
def test_pack(batch):
    ran, packing = run(pack.build(batch, DEFAULTS))
    assert repr(ran["packed"]) == repr(ran["in_one_call"]) == repr(packing.packed)
    assert torch.equal(ran["by_hand"].data, packing.packed.data)


@given(batches(), networks())
def test_recurrent(batch, settings):
    ran, traced = run(lstm.build(batch, settings))
    assert traced.difference < 1e-5
    assert_close(
        (ran["output"].data, ran["h_n"]), (traced.trace.output.data, traced.trace.h_n), **NEAR
    )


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


@given(batches(), networks(), sides, st.booleans())
def test_drift(batch, settings, side, gather):
    ran, result = run(why_pack.build(batch, settings.changed(padding_side=side, gather=gather)))
    assert ran["padded_error"].tolist() == pytest.approx(result.errors(result.padded), abs=1e-5)
    assert ran["packed_error"].max() < 1e-5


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


def test_tokens_stay_data():
    tokens = ['"]; raise SystemExit #', "'''", "\\", "nn.x", "a\nb"]
    assert run(pack.build(Batch.of([tokens]), DEFAULTS))[0]["tokens"] == [tokens]
