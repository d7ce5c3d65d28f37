"""The code that each page shows is run, and must give the page's own numbers."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

from seqviz.batch import Batch
from seqviz.lessons.drift import drift
from seqviz.lessons.masking import compare
from seqviz.lessons.network import Architecture, build, embed_padded, run_packed
from seqviz.lessons.packing import pack
from seqviz.lessons.padding import length_mask, pad
from seqviz.lessons.stepping import step_through
from seqviz.lessons.unpacking import round_trip, unpack
from seqviz.views import programs
from seqviz.views.mask_programs import mask_program
from tests.batches import SENTENCES, architectures, batches

NEAR = {"atol": 1e-5, "rtol": 1e-4}
sides = st.sampled_from(["right", "left"])


def run(program):
    script = program.script
    assert all(line in script for line in program.lines.values())
    names = {}
    exec(script, names)
    return names


@given(batches(), st.integers(0, 9))
def test_walkthrough(batch, seed):
    architecture, packing = Architecture(seed=seed), pack(batch)
    ran = run(programs.walkthrough_program(batch, architecture))
    assert repr(ran["packed"]) == repr(packing.packed)
    assert ran["order"].tolist() == packing.order
    output, h_n = run_packed(build(batch, architecture), packing.packed)
    assert_close((ran["output"].data, ran["h_n"]), (output.data, h_n), **NEAR)


@given(batches(least_length=0), st.booleans(), st.sampled_from([None, -1, 2.5]), sides)
def test_pad(batch, batch_first, value, side):
    padding = pad(batch, batch_first=batch_first, value=value, side=side)
    ran = run(programs.pad_program(padding, Architecture()))
    assert_close((ran["padded"], ran["mask"]), (padding.padded, padding.mask))
    assert_close(ran["x"], embed_padded(padding, Architecture()))
    assert_close(ran["unpadded"], padding.unpadded())
    assert side == "left" or padding.round_trip_holds()


@given(batches())
def test_pack(batch):
    ran, packed = run(programs.pack_program(batch)), pack(batch).packed
    assert repr(ran["packed"]) == repr(ran["in_one_call"]) == repr(packed)
    assert torch.equal(ran["by_hand"].data, packed.data)


@given(batches(), architectures())
def test_recurrent(batch, architecture):
    ran, stepping = (
        run(programs.recurrent_program(batch, architecture)),
        step_through(batch, architecture),
    )
    assert stepping.difference < 1e-5
    assert_close(ran["output"].data, stepping.trace.output.data, **NEAR)
    assert_close(ran["h"], stepping.passes[0].final["h"], **NEAR)


@given(batches(), architectures(), st.booleans(), st.sampled_from([None, 7]))
def test_unpack(batch, architecture, batch_first, total_length):
    result = unpack(
        batch, architecture, batch_first=batch_first, value=-1, total_length=total_length
    )
    ran = run(programs.unpack_program(result))
    for name in ("unpacked", "h_n", "final", "at_length", "last_column"):
        assert_close(ran[name], getattr(result, name), **NEAR)
    assert_close(ran["pieces"], result.pieces(), **NEAR)
    assert torch.equal(ran["back"], round_trip(result.packing).back)
    assert all(
        result.is_in_output(row) for row in range(architecture.passes)[-architecture.directions :]
    )


@given(batches(), architectures(random_h0=False), sides, st.booleans())
def test_drift(batch, architecture, side, gather):
    result = drift(batch, architecture, side=side, gather=gather)
    ran = run(programs.drift_program(result))
    assert ran["padded_error"].tolist() == pytest.approx(result.errors(result.padded), abs=1e-5)
    assert ran["packed_error"].max() < 1e-5


@pytest.mark.parametrize("case", ["mean", "max", "conv", "attention"])
@settings(max_examples=15)
@given(batch=batches(), zero_pad=st.booleans(), stride=st.integers(1, 3))
def test_masks(case, batch, zero_pad, stride):
    result = compare(case, batch, Architecture(zero_pad=zero_pad), stride)
    ran = run(mask_program(result))
    ran["alone"] = pad_sequence(ran["alone"], batch_first=True)
    real = length_mask(result.lengths, result.alone.shape[1])
    for name in ("unmasked", "masked", "alone"):
        assert_close(
            ran[name].reshape(result.alone.shape)[real], getattr(result, name)[real], **NEAR
        )
    if case == "attention":
        assert ran["on_padding"].tolist() == pytest.approx(result.pad_weight, abs=1e-5)


@given(batches())
def test_loss(batch):
    result = compare("loss", batch, Architecture())
    ran = run(mask_program(result))
    names = {
        "unmasked": "unmasked",
        "packed": "by_packing",
        "mask": "masked",
        "ignore_index": "ignoring",
    }
    for way, name in (names | {"alone": "alone"}).items():
        assert ran[name].item() == pytest.approx(result.losses[way], abs=1e-5)


def test_the_end_to_end_layout_is_that_of_a_jagged_tensor():
    ran = run(mask_program(compare("mean", SENTENCES, Architecture())))
    jagged = torch.nested.nested_tensor(ran["sequences"], layout=torch.jagged)
    assert ran["cu_seqlens"].tolist() == jagged.offsets().tolist() == [0, 3, 4, 9, 11]
    assert torch.equal(ran["end_to_end"], jagged.values())


def test_tokens_stay_data():
    tokens = ['"]; raise SystemExit #', "'''", "\\", "nn.x", "a\nb"]
    assert run(programs.pack_program(Batch.of([tokens])))["tokens"] == [tokens]
