import math

import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_sequence, pad_sequence, unpack_sequence

from seqviz.batch import InputError
from seqviz.lessons.mistakes.review import device_in, review
from seqviz.lessons.mistakes.typed import read_array
from seqviz.tools.check.call import check

RIGHT = [[4, 5, 0], [7, 0, 0], [1, 2, 3]]
LEFT = [[0, 4, 5], [0, 0, 7], [1, 2, 3]]
SEQUENCES = [[4, 5], [7], [1, 2, 3]]
LOOSE = {"batch_first": True, "enforce_sorted": False, "padding_value": 0}
LETTERS = {"token": "T", "padding": ".", "lost": "L", "kept": "K"}


def marks(result):
    return " ".join("".join(LETTERS[cell.mark] for cell in row) for row in result.grid)


def marked_rows(result):
    rows = enumerate(marks(result).split())
    return {b for b, row in rows if {"L", "K"} & set(row)} | result.wrong_lengths


def codes(result):
    return {finding.code: finding.rows for finding in result.findings}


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


P = 50256


@pytest.mark.parametrize(
    ("padded", "lengths", "pad", "named", "sequences"),
    [
        (
            [[0, 0, 4, 5], [0, 0, 0, 7], [1, 2, 3, 4]],
            [3, 1, 2],
            0,
            {"left_padding": (0, 1), "tokens_lost": (2,), "padding_packed": (0,)},
            [[4, 5], [7], [1, 2, 3, 4]],
        ),
        (LEFT, [3, 3, 3], 0, {"left_padding": (0, 1), "padding_packed": (0, 1)}, SEQUENCES),
        ([[0, 4, 5], [7, 0, 0], [1, 2, 3]], [2, 1, 3], 0, {"left_padding": (0,)}, SEQUENCES),
        ([[4, 5, 6], [7, 0, 0]], [3, 0], 0, {"length_not_positive": (1,)}, [[4, 5, 6], [7]]),
        ([[4, 5, 6], [7, 0, 0]], [3, 0], None, {"length_not_positive": (1,)}, [[4, 5, 6], [7]]),
        (
            [[4, 5, 6, 0, 0], [7, 0, 0, 0, 0], [1, 2, 3, 4, 5], [8, 9, 0, 0, 0]],
            [4, 2, 6, 3],
            0,
            {"length_too_long": (2,), "padding_packed": (0, 1, 3)},
            [[4, 5, 6], [7], [1, 2, 3, 4, 5], [8, 9]],
        ),
        (RIGHT, [3, 3, 3], 1, {"other_padding": (0, 1), "padding_packed": (0, 1)}, SEQUENCES),
        (RIGHT, [3, 3, 3], None, {"padding_packed": (0, 1)}, SEQUENCES),
        (  # lengths counted by the wrong pad id, which ends a real sequence
            [[4, 5, 0], [7, 0, 0], [3, 2, 1]],
            [3, 3, 2],
            1,
            {"other_padding": (0, 1), "tokens_lost": (2,), "padding_packed": (0, 1)},
            [[4, 5], [7], [3, 2, 1]],
        ),
        (  # GPT-2's "Hello!" ends in the id 0
            [[P, P, 15496, 0], [40, 588, 3024, 8887]],
            [2, 4],
            0,
            {"other_padding": (0,), "left_padding": (0,)},
            [[15496, 0], [40, 588, 3024, 8887]],
        ),
        ([[P, P, 9, P], [6, 7, 8, P]], [2, 4], P, {"left_padding": (0,)}, [[9, P], [6, 7, 8, P]]),
        (  # RoBERTa starts each row with 0, and pads with 1
            [[0, 9, 2, 1, 1], [0, 6, 7, 8, 2]],
            [5, 5],
            0,
            {"other_padding": (0,), "padding_packed": (0,)},
            [[0, 9, 2], [0, 6, 7, 8, 2]],
        ),
    ],
)
def test_every_wrong_row_is_named_marked_and_corrected(padded, lengths, pad, named, sequences):
    result = review(padded, lengths, **LOOSE | {"padding_value": pad})
    assert codes(result) == named
    assert marked_rows(result) == {b for rows in named.values() for b in rows}
    assert [row.tolist() for row in unpack_sequence(corrected(result)["packed"])] == sequences


@given(
    st.lists(st.integers(1, 6), min_size=2, max_size=5).filter(
        lambda n: max(n) != len(n) and len(set(n)) > 1
    ),
    st.sampled_from([0, -1, P]),
    st.sampled_from(["left", "right"]),
    st.booleans(),
    st.data(),
)
def test_a_correction_packs_the_real_sequences(lengths, pad, side, batch_first, data):
    sequences = torch.arange(2, sum(lengths) + 2).split(lengths)
    padded = pad_sequence(sequences, batch_first, pad, side).tolist()
    claimed = [data.draw(st.sampled_from([n, n, n - 1, n + 1, max(lengths)])) for n in lengths]
    told = data.draw(st.sampled_from([pad, 1, None]))
    result = review(
        padded, claimed, batch_first=batch_first, enforce_sorted=False, padding_value=told
    )
    if result.findings:
        packed = unpack_sequence(corrected(result)["packed"])
        assert [row.tolist() for row in packed] == [row.tolist() for row in sequences]
    else:
        assert (claimed, side) == (lengths, "right")


@pytest.mark.parametrize("pad", [1, None])
def test_a_roberta_batch_whose_lengths_were_counted_with_0(pad):
    padded = [
        [0, 713, 16, 10, 372, 1569, 2, 1],
        [0, 9904, 2, 1, 1, 1, 1, 1],
        [0, 170, 101, 6845, 2, 1, 1, 1],
        [0, 5, 6, 7, 8, 9, 11, 2],
    ]
    result = review(padded, [7, 7, 7, 7], **LOOSE | {"padding_value": pad})
    assert codes(result) == {"tokens_lost": (3,), "padding_packed": (1, 2)}
    assert all("counted with the wrong pad id, 0" in each.cause for each in result.findings)
    assert corrected(result)["lengths"].tolist() == [7, 3, 5, 8]
    assert corrected(result)["padded"].tolist() == padded


# The tokens before and after a text, the pad id, the sides, and words with low ids.
TOKENIZERS = {
    "BERT": ([101], [102], 0, ("right", "left"), []),
    "RoBERTa": ([0], [2], 1, ("right", "left"), []),
    "T5": ([], [1], 0, ("right", "left"), []),
    "Marian": ([], [0], 58100, ("right",), []),
    "XLNet": ([], [4, 3], 5, ("left",), []),
    "Gemma": ([2], [], 0, ("right", "left"), []),
    "GPT-2": ([], [], P, ("right", "left"), [0, 1]),
    "GPT-2, with its end token": ([], [P], P, ("left",), [0, 1]),
    "Llama 2": ([1], [], 2, ("right", "left"), []),
    "Llama 3": ([128000], [128009], 128004, ("right", "left"), [0, 1]),
    "Qwen": ([], [151645], 151643, ("right", "left"), [0, 1]),
}


@pytest.mark.parametrize("name", TOKENIZERS)
@settings(max_examples=15)
@given(data=st.data())
def test_no_wrong_lengths_spoil_the_correction_of_a_tokenizers_batch(name, data):
    start, end, pad, sides, low = TOKENIZERS[name]
    text = st.lists(st.sampled_from([*low, *range(200, 230)]), min_size=1, max_size=7)
    texts = data.draw(
        st.lists(text, min_size=2, max_size=5).filter(lambda t: len({*map(len, t)}) > 1)
    )
    rows = [[*start, *words, *end] for words in texts]
    tensor = pad_sequence([*map(torch.tensor, rows)], True, pad, data.draw(st.sampled_from(sides)))
    size, steps = tensor.shape
    assume(size != steps or start or end)  # or wrong lengths may be right ones for the other axis
    counted = [(tensor != value).sum(dim=1).tolist() for value in (0, 1, *start, *end)]
    anything = data.draw(st.lists(st.integers(0, steps + 1), min_size=size, max_size=size))
    for lengths in (*counted, anything, [steps - 1] * size, [len(row) - 1 for row in rows]):
        result = review(tensor.tolist(), lengths, **LOOSE | {"padding_value": pad})
        if result.findings:
            assert [row.tolist() for row in unpack_sequence(corrected(result)["packed"])] == rows
        else:
            assert [row[:n] for row, n in zip(tensor.tolist(), lengths, strict=True)] == rows


@pytest.mark.parametrize(("start", "end"), [(5, P), (1, 2)], ids=["GPT-2", "Llama 2"])
def test_a_correction_keeps_an_end_token_that_is_also_the_pad(start, end):
    padded = [[start, 6, 7, end], [start, end, end, end], [start, 9, end, end]]
    options = LOOSE | {"padding_value": end}
    for lengths in ([4, 4, 4], [3, 3, 3], [1, 2, 9]):
        assert corrected(review(padded, lengths, **options))["lengths"].tolist() == [4, 2, 3]
    # The tensor cannot say whether the texts have an end token, so either count is let be.
    assert codes(review(padded, [4, 2, 3], **options)) == {}
    assert codes(review(padded, [3, 1, 2], **options)) == {}
    assert codes(review([[*row, end] for row in padded], [4, 2, 3], **options)) == {}


def test_wrong_lengths_do_not_swap_the_axes_of_a_square_batch_with_end_tokens():
    padded = [[0, 9, 2, 1], [0, 6, 6, 2], [0, 7, 6, 2], [0, 8, 6, 2]]
    result = review(padded, [3, 4, 4, 3], **LOOSE | {"padding_value": 1})
    assert codes(result) == {"tokens_lost": (3,)}
    result = review(padded, [3, 4, 4, 4], enforce_sorted=False, padding_value=1)
    assert codes(result) == {"batch_first": ()}


@pytest.mark.parametrize("size", [1, 2])
def test_lengths_that_are_one_short_do_not_make_padding_of_a_start_token(size):
    result = review([[0, 5, 6, 2], [0, 7, 8, 2]][:size], [3] * size, **LOOSE | {"padding_value": 1})
    assert codes(result) == {"tokens_lost": (0, 1)[:size]}


def test_lengths_are_not_made_up_where_no_padding_is_known():
    result = review([[4, 5, 6], [7, 8, 9]], [3, 0], **LOOSE | {"padding_value": None})
    assert codes(result) == {"length_not_positive": (1,)} and result.correction is None


@pytest.mark.parametrize(
    ("pasted", "device"),
    [
        ("tensor([2, 3], device='cuda:0')", "cuda:0"),
        ('tensor([2, 3], device="mps:0", dtype=torch.int32)', "mps:0"),
        ("torch.tensor([2, 3]).cuda()", "cuda"),
        ("torch.cuda.LongTensor([2, 3])", "cuda"),
        ("lengths = torch.tensor([2, 3]).to(device)", "device"),
        ("torch.tensor([2, 3], device=torch.device('cuda'))", "cuda"),
        ("torch.tensor([2, 3], device='cuda').cpu()", "cpu"),
        ("torch.tensor([2, 3]).to(torch.int64)  # not device='cuda'", "cpu"),
        ("[tensor(2, device='cuda:0'), tensor(3, device='cuda:0')]", "cpu"),
        ("[2, 3]", "cpu"),
    ],
)
def test_the_device_of_pasted_lengths(pasted, device):
    assert device_in(pasted) == device


@pytest.mark.parametrize("line", ["x = x // 2", "x = x.T", "x.t_()", "x = x.cuda() - 1"])
def test_code_that_changes_a_pasted_value_is_not_passed_over(line):
    pasted = "x = torch.tensor([2, 3])\n"
    assert read_array(pasted + "x = x.to(device)\nprint(x)") == [2, 3]
    with pytest.raises(InputError, match="Line 2 changes the value"):
        read_array(pasted + line)


def test_lengths_on_a_gpu_are_refused_and_moved():
    result = review(RIGHT, [2, 1, 3], **LOOSE, lengths_device="cuda:0")
    assert codes(result) == {"lengths_device": ()} and "1D CPU int64" in result.packed.text
    assert "lengths.cpu()" in result.correction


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
    flags["padding_value"] = result.padding_value
    assert list(result.findings) == check(torch.tensor(padded), lengths, **flags)
    if "batch_first" not in codes(result):
        named = {b for each in result.findings if each.code != "other_padding" for b in each.rows}
        assert named == marked_rows(result)
    if result.correction:
        names = corrected(result)
        assert len(names["packed"].data) == names["lengths"].sum()
        assert names["packed"].batch_sizes[0] == len(names["lengths"])
    elif result.findings:
        assert result.padding_value is None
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
