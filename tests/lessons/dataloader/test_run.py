import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_packed_sequence

from seqviz.batch import Batch, InputError
from seqviz.core.collates import PadAlong
from seqviz.lessons.dataloader.run import load
from seqviz.tensors.padding import tensors

TUTORIAL = Batch.of([[1, 2, 3, 4], [5, 6, 7], [7, 8], [9]])
NUMBERS = st.floats(-9, 9, width=32)
BATCHES = st.one_of(
    st.lists(st.lists(step, max_size=4), min_size=1, max_size=6).filter(any)
    for step in (st.integers(0, 9), NUMBERS, st.tuples(NUMBERS, NUMBERS))
).map(lambda rows: Batch.of(rows, pad_id=-1))


def test_the_tutorials_example():
    epochs = (load(TUTORIAL, "longest", batch_size=2, shuffle=True, seed=s) for s in range(99))
    first = next(epoch.batches[0] for epoch in epochs if epoch.batches[0].indices == (0, 3))
    padded, lengths, labels = first.result.output
    assert padded.tolist() == [[1, 2, 3, 4], [9, 0, 0, 0]]
    assert (lengths.tolist(), labels.tolist()) == ([4, 1], [100, 103])
    assert first.item_shapes == ((4,), (1,))


@pytest.mark.parametrize("collate", ["fixed", "longest", "sorted", "packed", "along"])
@given(batch=BATCHES, batch_size=st.integers(1, 4), time_last=st.booleans())
def test_each_row_is_its_sequence_with_its_label(collate, batch, batch_size, time_last):
    loading = load(
        batch, collate, batch_size=batch_size, shuffle=True, fixed_length=3, time_last=time_last
    )
    sequences = tensors(batch)
    assert loading.dropped == ()
    for loaded in loading.batches:
        result = loaded.result
        if collate == "packed" and any(batch.lengths[b] == 0 for b in loaded.indices):
            assert result.kind == "RuntimeError"
            continue
        x = result.output[0]
        if collate == "packed":
            x, _ = pad_packed_sequence(x, batch_first=True, padding_value=-1)
        elif loading.time_last:
            x = x.movedim(-1, 1)
        rows = loaded.indices
        if collate == "sorted":
            rows = tuple(sorted(rows, key=lambda b: -batch.lengths[b]))
        assert result.rows == rows
        assert result.labels == tuple(loading.labels[b] for b in rows)
        assert result.dtype == str(sequences[0].dtype)
        assert result.width == x.size(1) == (3 if collate == "fixed" else max(result.lengths))
        for row, b, length in zip(x, rows, result.lengths, strict=True):
            assert torch.equal(row[:length], sequences[b][: result.width])
            assert (row[length:] == -1).all()


def test_the_default_collate_stacks_only_equal_lengths():
    refused, stacked = load(Batch.of([[1, 2], [3], [4, 5], [6, 7]]), "default").batches
    assert refused.indices == (0, 1)
    assert "stack expects each tensor to be equal size" in refused.result.text
    assert (stacked.result.rows, stacked.result.lengths) == ((2, 3), (2, 2))


def test_a_packed_batch_tells_its_sizes_and_order():
    result = load(Batch.of([[1, 2], [3], [4, 5, 6]]), "packed", batch_size=3).batches[0].result
    assert (result.batch_sizes, result.sorted_indices) == ((3, 2, 1), (2, 0, 1))
    assert (result.rows, result.lengths, result.shape) == ((0, 1, 2), (2, 1, 3), (6,))


def test_frames_can_have_time_last():
    frames = Batch.of([[(1, 2)] * 3, [(3, 4)]])
    (loaded,) = load(frames, "along", time_last=True).batches
    assert (loaded.item_shapes, loaded.result.shape) == (((2, 3), (2, 1)), (2, 2, 3))


@pytest.mark.parametrize("dtype", [torch.float16, torch.int16, torch.bool])
def test_pad_along_keeps_the_dtype(dtype):
    padded, _, _ = PadAlong(1)([(torch.ones(2, n, 4, dtype=dtype), 0) for n in (1, 3)])
    assert (padded.dtype, padded.shape) == (dtype, (2, 2, 3, 4))


def test_drop_last_can_leave_no_batch():
    assert load(TUTORIAL, "longest", batch_size=3, drop_last=True).dropped == (3,)
    nothing = load(TUTORIAL, "longest", batch_size=5, drop_last=True)
    assert (nothing.batches, nothing.dropped) == ((), (0, 1, 2, 3))


def test_the_global_generator_is_left_alone():
    before = torch.get_rng_state()
    load(TUTORIAL, "longest", shuffle=True)
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("length", [0, 10**9])
def test_the_fixed_length_is_bounded(length):
    with pytest.raises(InputError, match="fixed length"):
        load(TUTORIAL, "fixed", fixed_length=length)
