import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from seqviz.batch import InputError
from seqviz.lessons.mistakes.review import review
from seqviz.tools.check.call import check

RIGHT = [[4, 5, 0], [7, 0, 0], [1, 2, 3]]
LEFT = [[0, 4, 5], [0, 0, 7], [1, 2, 3]]
SEQUENCES = [[4, 5], [7], [1, 2, 3]]
LOOSE = {"batch_first": True, "enforce_sorted": False, "padding_value": 0}
LETTERS = {"token": "T", "padding": ".", "lost": "L", "kept": "K"}


def marks(result):
    return " ".join("".join(LETTERS[cell.mark] for cell in row) for row in result.grid)


def corrected(result):
    names = {"print": lambda _: None}
    exec(result.correction, names)
    return names


def test_a_correct_call():
    result = review(RIGHT, [2, 1, 3], **LOOSE)
    assert (result.findings, result.correction, marks(result)) == ((), None, "TT. T.. TTT")
    expected = pack_sequence([torch.tensor(row) for row in SEQUENCES], enforce_sorted=False)
    assert result.packed == repr(expected)


@pytest.mark.parametrize(
    ("padded", "lengths", "flags", "picture"),
    [
        (RIGHT, [1, 2, 2], {}, "TL. TK. TTL"),
        (RIGHT, [3, 2, 1], {}, "TTK TK. TLL"),
        (RIGHT, [2, 1], {}, "TT. T.. LLL"),
        (RIGHT, [2, 1, 2.9], {"padding_value": None}, "TT. T.. TTL"),
        (RIGHT, [2, 1, 6], {}, "TT. T.. TTT"),
        (RIGHT, [2, 1, 3], {"enforce_sorted": True}, "TT. T.. TTT"),
        (RIGHT, [2, 1, 3], {"batch_first": False}, "TTL T.L KKT"),
        (LEFT, [2, 1, 3], {}, "KTL K.L TTT"),
        ([[0, 0, 1], [4, 0, 2], [5, 7, 3]], [2, 1, 3], {"batch_first": False}, "KTL K.L TTT"),
        ([*RIGHT, [0, 0, 0]], [2, 1, 3, 0], {}, "TT. T.. TTT ..."),
    ],
)
def test_faults_are_marked_and_corrected(padded, lengths, flags, picture):
    result = review(padded, lengths, **LOOSE | flags)
    assert marks(result) == picture
    assert [row.tolist() for row in unpack_sequence(corrected(result)["packed"])] == SEQUENCES


def test_the_grid_is_what_torch_takes_for_sequences():
    result = review(RIGHT, [2, 1, 3], **LOOSE | {"batch_first": False})
    assert [cell.text for cell in result.grid[0]] == ["4", "7", "1"]


def test_a_refusal_is_torchs_own():
    assert "sorted in decreasing order" in review(RIGHT, [2, 1, 3], batch_first=True).packed.text


def test_frames_padded_with_nan():
    frames = [[[1, 2], [math.nan, math.nan]], [[3, -math.inf], [5, 6]]]
    result = review(frames, [2, 2], **LOOSE | {"padding_value": math.nan})
    assert marks(result) == "TK TT"
    assert corrected(result)["lengths"].tolist() == [1, 2]


@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(st.lists(st.integers(0, 2), min_size=n, max_size=n), min_size=1)
    ),
    st.lists(st.integers(-1, 6) | st.just(1.5), max_size=5),
    st.booleans(),
    st.booleans(),
    st.sampled_from([0, None]),
)
def test_any_call_is_correct_or_corrected(padded, lengths, batch_first, enforce_sorted, pad):
    flags = {"batch_first": batch_first, "enforce_sorted": enforce_sorted, "padding_value": pad}
    result = review(padded, lengths, **flags)
    assert list(result.findings) == check(torch.tensor(padded), lengths, **flags)
    if result.findings:
        names = corrected(result)
        assert len(names["packed"].data) == names["lengths"].sum()
        assert names["packed"].batch_sizes[0] == len(names["lengths"])
    else:
        assert isinstance(result.packed, str) and not set(marks(result)) & {"L", "K"}


@pytest.mark.parametrize(
    ("padded", "lengths"),
    [
        (SEQUENCES, [2, 1, 3]),
        ([1, 2], [2]),
        ([], []),
        ([[]], [1]),
        ([["a"]], [1]),
        ([[10**30]], [1]),
        ([[[1], 2]], [2]),
        ([[[[1]]]], [1]),
        ([[1] * 200] * 200, [1] * 200),
        (RIGHT, [10**12, 1, 1]),
        (RIGHT, [math.nan, 1, 1]),
        (RIGHT, [[2], [1], [3]]),
    ],
)
def test_unusable_input(padded, lengths):
    with pytest.raises(InputError):
        review(padded, lengths, **LOOSE)
