import pytest

from seqviz.batch import InputError
from seqviz.lessons.mistakes.typed import read_array
from seqviz.reading import read

SAME_BATCH = [
    "[[7, 8], [9]]",
    "seqs: list[list[int]] = [\n  [7, 8],  # first\n  [9],\n]",
    "［［7，8］，\u00a0［9］］",
    "[7, 8]\n[9]",
    ">>> s = [[7, 8],\n... [9]]\n>>> s\n[[7, 8], [9]]",
    "```python\n[[7, 8], [9]]\n```",
    "import torch\na = torch.tensor([7, 8])\nb = torch.LongTensor([9]).cuda()\nbatch = [a, b]",
    "s = [[7, 8], [9]]\nx = pad_sequence([torch.tensor(r) for r in s], batch_first=True)",
    "[[np.int64(7), np.int64(8)], [np.int64(9)]]",
    "array([list([7, 8]), list([9])], dtype=object)",
    "[(tensor([7, 8]), 0), (tensor([9]), 1)]",
    "In [3]: x\nOut[3]:\ntensor([[7, 8],\n        [9, 0]], device='cuda:0')",
    "\x1b[32mtensor([[7, 8], [9, 0]])\x1b[0m",
    "[[7 8]\n [9 0]]",
    "tensor([[7, 8, -100], [9, -100, -100]])\nlengths: tensor([2, 1])",
    "(tensor([[7, 9], [8, 0], [0, 0]]), tensor([2, 1]))",
    "array([[ 7.,  8.], [ 9., nan]])",
    "{'input_ids': [[7, 8], [5, 9]], 'attention_mask': [[1, 1], [0, 1]]}",
    '{"input_ids": [[7, 8], [9, 1]], "attention_mask": [[1, 1], [1, 0]]}',
    "x = [[7, 8], [9, 3]]\nkey_padding_mask = [[False, False], [False, True]]",
    "labels: tensor([1, 1])\nx: tensor([[7, 8], [9, 0]])",
    "PackedSequence(data=tensor([7, 9, 8]), batch_sizes=tensor([2, 1]))",
]


@pytest.mark.parametrize("text", SAME_BATCH)
def test_many_spellings_of_one_batch(text):
    assert read(text).sequences == [[7, 8], [9]]


@pytest.mark.parametrize(
    ("text", "lengths", "batch_first", "pad"),
    [
        ("tensor([[0, 5, 2, 1, 1], [0, 6, 7, 8, 2]])", [3, 5], True, 1),
        ("tensor([[50256, 50256, 5], [6, 7, 8]])", [1, 3], True, 50256),
        ("tensor([[1, 2, 3], [4, 0, 5], [6, 0, 0]])", [3, 1, 2], False, 0),
        ("tensor([[[1., 2.], [3., 4.]], [[5., 0.], [0., 0.]]])", [2, 1], True, 0),
    ],
)
def test_layout_and_padding_are_guessed_and_noted(text, lengths, batch_first, pad):
    reading = read(text)
    assert reading.lengths == lengths
    assert (reading.resolved.batch_first, reading.resolved.padding_value) == (batch_first, pad)
    assert "No lengths were given" in reading.notes[0]


def test_layout_and_padding_can_be_overridden():
    text = "tensor([[1, 2, 9], [3, 0, 0]])"
    assert read(text, batch_first=False).sequences == [[1, 3], [2], [9]]
    assert read(text, padding_value=9).sequences == [[1, 2], [3, 0, 0]]


@pytest.mark.parametrize(
    "rows", [[[1, 2, 2], [3, 4, 5]], [[1, 2, 3], [0, 5, 6]], [[1, 0], [2]], [[3], [], [1, 5]]]
)
def test_a_typed_list_with_no_sign_of_padding_is_kept_whole(rows):
    reading = read(str(rows))
    assert (reading.sequences, reading.notes) == (rows, [])


@pytest.mark.parametrize(
    "text",
    [
        "tensor([120, 80], device='cuda:0')",
        "torch.Size([120, 13])\ntorch.Size([80, 13])",
        "[torch.Size([1, 120]), torch.Size([1, 80])]",
        "(120, 13)\n(80, 13)",
        "a = torch.ones(120, 3)\nb = torch.ones(80, 3)",
        "tensor([[1, ..., 4], [2, ..., 0]])\nlengths: tensor([120, 80])",
        f"PackedSequence(data=tensor([1, ..., 2]), batch_sizes=tensor({[2] * 80 + [1] * 40}))",
    ],
    ids=range(7),
)
def test_only_lengths_are_known(text):
    reading = read(text)
    assert (reading.lengths, reading.sequences) == ([120, 80], None)


def test_a_lone_tensor_can_be_one_sequence():
    assert read("tensor([4, 2])", format="sequence").sequences == [[4, 2]]
    assert read("tensor([[4., 2.], [1., 0.]])", format="sequence").features == 2
    assert read("tensor([0.5, 2.])").sequences == [[0.5, 2.0]]


def test_one_of_several_values_can_be_chosen():
    text = "src = [[1, 2], [3]]\nother = [[4], [5, 6, 7]]"
    assert read(text).columns == ["src", "other"]
    assert read(text, column="other").lengths == [1, 3]


def test_strings_are_split_and_token_lists_are_not():
    assert read(r"['a \u00e9', 'it\'s']").sequences == [["a", "é"], ["it's"]]
    assert read("[['New York', '<pad>'], ['a', 'b']]").sequences == [["New York"], ["a", "b"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[1, 2],\n [3", r"\[ on line 2 is never closed"),
        ("x = [[1, 2]\nlens = [2]", r"\[ on line 1 is never closed"),
        ("[[1], [2]]]", "line 1 closes nothing"),
        ("[['a', 'b],\n ['c']]", "quote on line 1"),
        ("[[[1, 2]],\n [[3]]]", "Line 2 has .3. in place of a frame of width 2"),
        ("[[1],\n [1e300]]", "Line 2.*finite number within"),
        ("[[1],\n ['a']]", "Line 2 mixes"),
        ("[[[[1]]]]", "three axes"),
        ("[[__import__('os').getpid()]]", "never run"),
        ("torch.tensor([[1, 2]]).T", "never run"),
        ("tensor([[1, ..., 0], [2, ..., 3]])", r"tolist\(\)"),
        (
            "tensor([[1, 2], [3, 0]])\nlengths = [5, 1, 1]",
            "Line 2 has .5, 1, 1. in place of lengths that fit",
        ),
        ("PackedSequence(data=tensor([1]), batch_sizes=tensor([2]))", "adds up to 2"),
        ("lengths = [3, -1]", "whole number"),
    ],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x = tensor([[1, 0], [-2, 0]], device='cuda:0')", [[1, 0], [-2, 0]]),
        ("[[1.5 0. ]\n [2.  0. ]]", [[1.5, 0.0], [2.0, 0.0]]),
        ("3, -1, 2.5", [3, -1, 2.5]),
        ("1 0\n\n2 0", [[1, 0], [2, 0]]),
        ("[1, 0]\n[2, 0]", [[1, 0], [2, 0]]),
        ("[3]", [3]),
    ],
)
def test_read_array_keeps_values_and_their_types(text, value):
    assert repr(read_array(text)) == repr(value)


@pytest.mark.parametrize("text", ["", "a b", "['a']", "[1, ..., 2]", "x = [1]\ny = [2]", "[nan]"])
def test_read_array_refuses_anything_else(text):
    with pytest.raises(InputError):
        read_array(text)


@pytest.mark.parametrize("line", ["TENSOR([1, 2, 3])", "tensro([[-1.5]])", "TORCH.SIZE([80, 13])"])
def test_an_unknown_call_on_numbers_is_not_skipped_in_silence(line):
    reading = read(f"tensor([7, 8])\n{line}\ntensor([9])\nprint(len(x))")
    assert reading.length_array.tolist() == [2, 1]
    assert list(map(str, reading.notes)) == [
        "Skipped 1 line that is not a value, starting at line 2."
    ]


def test_read_array_refuses_a_misspelt_row_instead_of_dropping_it():
    with pytest.raises(InputError, match="a single tensor, array or list"):
        read_array("tensor([7, 8])\ntensro([1, 2])\ntensor([3, 4])")
