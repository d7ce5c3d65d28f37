import math

import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_padded_sequence, pack_sequence, pad_sequence

import seqviz
from seqviz.batch import InputError
from seqviz.tensors.torch_error import TorchError, catch_torch_error
from seqviz.tools.check.call import check

PADDED = torch.tensor([[4, 5, 0, 0], [7, 0, 0, 0], [1, 2, 3, 6]])
SQUARE = torch.tensor([[4, 5, 0], [7, 0, 0], [1, 2, 3]])
LOOSE = {"batch_first": True, "enforce_sorted": False, "padding_value": 0}

some_lengths = st.lists(st.integers(1, 7), min_size=2, max_size=6)
layouts = st.tuples(
    st.booleans(),
    st.sampled_from([(), (1,), (3,)]),
    st.sampled_from([0, -0.1, math.nan, -math.inf]),
)


def padded_batch(lengths, layout, side="right"):
    """Distinct positive values, so that nothing is ambiguous; and the flags of a correct call."""
    batch_first, frame, pad = layout
    values = torch.arange(1.0, sum(lengths) * math.prod(frame) + 1).view(-1, *frame)
    padded = pad_sequence(list(values.split(lengths)), batch_first, pad, side)
    return padded, {"batch_first": batch_first, "enforce_sorted": False, "padding_value": pad}


def found(padded, lengths, **flags):
    return [(f.code, f.severity, f.rows) for f in check(padded, lengths, **flags)]


@given(some_lengths, layouts, st.sampled_from([list, tuple, np.array, torch.tensor]))
def test_a_correct_call_has_no_finding(lengths, layout, container):
    padded, flags = padded_batch(lengths, layout)
    assert check(padded, container(lengths), **flags) == []
    lengths.sort(reverse=True)
    padded, flags = padded_batch(lengths, layout)
    assert check(padded, container(lengths), **flags | {"enforce_sorted": True}) == []


@given(st.lists(st.lists(st.integers(0, 1), min_size=1, max_size=4), min_size=1, max_size=4))
def test_real_pad_values_are_never_an_error_and_matter_only_at_the_end(rows):
    padded = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    findings = check(padded, [len(row) for row in rows], **LOOSE)
    assert all(finding.severity == "suspect" for finding in findings)
    if any(row[-1] == 0 for row in rows):
        assert findings
    elif len(set(map(len, rows))) > 1:  # with no padding on the right, a first 0 may be padding
        assert not findings


@given(some_lengths, layouts, st.data())
def test_one_wrong_length_gives_one_finding_on_its_row(lengths, layout, data):
    padded, flags = padded_batch(lengths, layout)
    b, steps = data.draw(st.integers(0, len(lengths) - 1)), max(lengths)
    faults = [
        (0, "length_not_positive", "error"),
        (-2, "length_not_positive", "error"),
        (lengths[b] - 0.5, "length_fractional", "error"),
        (math.nan, "length_fractional", "error"),
        (math.inf, "length_fractional", "error"),
        (steps + 1, "length_too_long", "error"),
        (10**30, "length_too_long", "error"),
    ]
    if lengths[b] > 1:
        faults.append((lengths[b] - 1, "tokens_lost", "suspect"))
    if lengths[b] < steps:
        faults.append((lengths[b] + 1, "padding_packed", "suspect"))
    for length, code, severity in faults:
        wrong = [*lengths[:b], length, *lengths[b + 1 :]]
        assert found(padded, wrong, **flags) == [(code, severity, (b,))]


@given(some_lengths, layouts)
def test_too_few_or_too_many_lengths(lengths, layout):
    padded, flags = padded_batch(lengths, layout)
    assume(abs(max(lengths) - len(lengths)) != 1)  # else the count matches the other axis
    assert found(padded, lengths[:-1], **flags) == [("length_count", "error", (len(lengths) - 1,))]
    assert found(padded, [*lengths, 1], **flags) == [("length_count", "error", ())]


@given(some_lengths, layouts)
def test_faults_of_the_whole_batch(lengths, layout):
    padded, flags = padded_batch(lengths, layout)
    ordered = sorted(lengths, reverse=True)
    assume(ordered != lengths and max(lengths) != len(lengths))
    short = tuple(b for b, length in enumerate(lengths) if length < max(lengths))
    moved = tuple(b for b, length in enumerate(lengths) if length != ordered[b])
    left, _ = padded_batch(lengths, layout, side="left")
    assert found(left, lengths, **flags) == [("left_padding", "suspect", short)]
    assert found(padded, ordered, **flags) == [("rows_out_of_step", "suspect", moved)]
    assert [f.code for f in check(padded, lengths, **flags | {"enforce_sorted": True})] == [
        "unsorted"
    ]
    for pad in (flags["padding_value"], None):
        swapped = flags | {"batch_first": not flags["batch_first"], "padding_value": pad}
        assert found(padded, lengths, **swapped) == [("batch_first", "error", ())]


@given(st.lists(st.integers(-1, 5), max_size=5), st.booleans(), st.booleans())
def test_whatever_torch_refuses_is_an_error(lengths, batch_first, enforce_sorted):
    packed = catch_torch_error(
        lambda: pack_padded_sequence(PADDED, lengths, batch_first, enforce_sorted)
    )
    findings = check(PADDED, lengths, batch_first=batch_first, enforce_sorted=enforce_sorted)
    is_sound = (
        not isinstance(packed, TorchError)
        and len(packed.data) == sum(lengths)
        and len(lengths) == PADDED.shape[0 if batch_first else 1]
    )
    assert is_sound == (findings == [])


def test_a_square_tensor_is_judged_by_its_values():
    assert found(SQUARE, [2, 1, 3], **LOOSE | {"batch_first": False}) == [
        ("batch_first", "suspect", ())
    ]
    assert found(SQUARE, [3, 3, 3], **LOOSE) == [("padding_packed", "suspect", (0, 1))]


def test_the_values_tell_an_extra_length_from_swapped_axes():
    assert found(PADDED, [2, 1, 4, 2], **LOOSE) == [("length_count", "error", ())]


def test_lengths_from_before_downsampling_name_every_row():
    assert found(PADDED, [4, 2, 8], **LOOSE) == [
        ("length_too_long", "error", (2,)),
        ("padding_packed", "suspect", (0, 1)),
    ]


def test_many_rows_are_all_named():
    padded = torch.tensor([[4, 0]] * 20 + [[4, 5], [4, 0]])
    [finding] = check(padded, [2] * 22, **LOOSE)
    assert "rows 0–19, 21 have lengths" in finding.cause


def test_a_row_with_tokens_is_never_to_be_dropped():
    miscounted, empty = check(
        torch.tensor([[4, 5, 6, 1], [7, 0, 0, 0], [0] * 4]), [4, 0, 0], **LOOSE
    )
    assert (miscounted.rows, empty.rows) == ((1,), (2,))
    assert "keep the row" in miscounted.fix and "drop it" in empty.fix


@pytest.mark.parametrize(
    "rows",
    [
        [[0, 8, 9, 2], [0, 7, 6, 2]],  # a start token that equals the pad value, and an end token
        [[8, 5, 12, 12], [1, 2, 3, 4]],  # a doubled letter
        [[1, 1, 2, 2], [2, 1, 1, 1]],  # a small vocabulary
    ],
)
def test_tokens_that_repeat_are_not_padding(rows):
    assert found(torch.tensor(rows), [4, 4], **LOOSE) == []


def test_tags_that_end_in_zeros_do_not_outweigh_their_marker():
    tags = torch.tensor([[1, 0, 0, 0, 0, 0], [1, 2, 3, 4, 5, -100]])
    assert found(tags, [6, 5], **LOOSE | {"padding_value": -100}) == []


def test_a_reversed_array_of_lengths():
    assert found(PADDED, np.array([4, 1, 2])[::-1], **LOOSE) == [("lengths_reversed", "error", ())]


def test_a_zero_length_does_not_hide_behind_the_order():
    codes = [finding.code for finding in check(SQUARE, [3, 0, 1], batch_first=True)]
    assert codes == ["length_not_positive", "unsorted"]


@pytest.mark.parametrize("pad", [9, math.nan, 10**30])
def test_another_pad_value_is_not_blamed_on_the_lengths(pad):
    assert found(PADDED, [2, 1, 4], **LOOSE | {"padding_value": pad}) == [
        ("other_padding", "suspect", (0, 1))
    ]


def test_devices():
    assert found(PADDED.to("meta"), [2, 1, 4], **LOOSE) == []
    on_meta = torch.tensor([2, 1, 4], device="meta")
    assert found(PADDED.to("meta"), on_meta, **LOOSE) == [("lengths_device", "error", ())]
    assert found(PADDED, on_meta, **LOOSE) == [("lengths_device", "error", ())]


@pytest.mark.parametrize(
    "lengths", [torch.tensor([[2], [1], [4]]), np.array([[2, 1, 4]]), PADDED != 0]
)
def test_lengths_that_are_not_a_vector(lengths):
    assert found(PADDED, lengths, **LOOSE) == [("lengths_shape", "error", ())]


def test_an_empty_batch():
    assert found(PADDED[:0], [], **LOOSE) == [("empty_batch", "error", ())]


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16, torch.uint8, torch.bool])
def test_other_dtypes(dtype):
    assert found(PADDED.to(dtype), [2, 1, 3], **LOOSE) == [("tokens_lost", "suspect", (2,))]


def test_the_arguments_are_left_alone():
    padded = PADDED.T.float().requires_grad_()
    lengths = torch.tensor([2.0, 1.0, 3.0], requires_grad=True)
    assert found(padded, lengths, **LOOSE | {"batch_first": False})
    assert torch.equal(padded, PADDED.T) and padded.requires_grad and padded.grad is None
    assert lengths.tolist() == [2, 1, 3]


@pytest.mark.parametrize(
    ("padded", "lengths", "pad"),
    [
        (PADDED.tolist(), [2, 1, 4], 0),
        (pack_sequence([PADDED[0]]), [4], 0),
        (PADDED[0], [4], 0),
        (PADDED.to_sparse(), [2, 1, 4], 0),
        (PADDED, None, 0),
        (PADDED, "214", 0),
        (PADDED, [2, "1", 4], 0),
        (PADDED, [[2], [1, 4]], 0),
        (PADDED, [2, 1, 4], "<pad>"),
    ],
)
def test_what_is_no_call_is_an_input_error(padded, lengths, pad):
    with pytest.raises(InputError):
        check(padded, lengths, padding_value=pad)


def test_a_finding_reads_as_a_sentence():
    (finding,) = seqviz.check(PADDED, [2, 1, 3], **LOOSE)
    assert finding.cause == "Tokens are cut off: row 2 has length 3, but the values suggest 4."
    assert str(finding) == f"suspect [tokens_lost]: {finding.cause} {finding.fix}"
    assert repr(finding).startswith("Finding(code='tokens_lost', severity='suspect', rows=(2,),")


@pytest.mark.parametrize("is_batch_first", [True, False])
def test_the_fix_for_swapped_axes_names_the_flag_that_is_right(is_batch_first):
    padded = PADDED if is_batch_first else PADDED.T
    [finding] = check(padded, [2, 1, 4], **LOOSE | {"batch_first": not is_batch_first})
    assert finding.fix == f"Pass batch_first={is_batch_first}."
