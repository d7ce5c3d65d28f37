"""The first release's tests of `read` that passed it an argument, with the values they held.

Those of the tokenizers are in tests/reading. A column that does not exist was replaced by a guess,
and is now refused.
"""

import numpy as np
import pytest

from seqviz import InputError, read

REVIEWS = 'id,text,label\n1,"a ""fine"", warm café",pos\n2,None,neg\n3,"two\nlines",neg\n'
PADDED = "tensor([[1, 2, 9], [3, 0, 0]])"
VARIABLES = "src = [[1, 2], [3]]\nother = [[4], [5, 6, 7]]"
MANIFEST = '{"duration": 0.29, "text": "a b"}\n{"duration": 2, "text": "c"}'


@pytest.mark.parametrize(
    "argument",
    [
        {"format": "csv"},
        {"unit": ["word"]},
        {"header": "yes"},
        {"column": -1},
        {"batch_first": 1},
        {"padding_value": float("nan")},
        {"padding_value": 10**5000},
        {"frame_rate": 0},
    ],
    ids=range(8),
)
def test_a_bad_argument_is_named(argument):
    with pytest.raises(InputError, match=f"^{next(iter(argument))} must be"):
        read("a b", **argument)


def test_a_format_that_does_not_fit_falls_back_and_its_arguments_are_harmless():
    reading = read(
        "a b\nc", format="fasta", column=3, unit="number", padding_value=np.int64(7), frame_rate=50
    )
    assert reading.sequences == [["a", "b"], ["c"]]
    assert "does not fit" in reading.notes[0]


def test_column_and_header():
    for column in ("label", "LABEL", 2, "2"):
        assert read(REVIEWS, column=column).sequences[0] == list("pos")
    assert read(REVIEWS, header=False, column=1).sequences[0] == ["text"]


@pytest.mark.parametrize(
    ("text", "arguments", "lengths"),
    [
        (MANIFEST, {"frame_rate": 16_000}, [4640, 32_000]),
        (MANIFEST, {"column": "text"}, [2, 1]),
        ("5 3\n2", {"format": "lengths"}, [5, 3, 2]),
        (VARIABLES, {"column": "other"}, [1, 3]),
        # These had no test, and are what the first release gave.
        (
            "t,y\na b,0\nc,1",
            {"format": "table", "column": 0, "header": True, "unit": "word"},
            [2, 1],
        ),
        ("1,2,3\n4,5,6", {"format": "table", "column": 1}, [2, 5]),
        ("a,b,c\n0.5,1.5,2.5\n3.5,4.5,5.5", {"format": "table"}, [50, 350]),
        ("date,v\n2020-01-01,3\n2020-01-02,4", {"format": "table"}, [3, 4]),
        ("7 31\n7 52", {"format": "table"}, [2, 2]),
    ],
)
def test_lengths(text, arguments, lengths):
    assert read(text, **arguments).lengths == lengths


@pytest.mark.parametrize(
    ("text", "arguments", "sequences"),
    [
        (PADDED, {"batch_first": False}, [[1, 3], [2], [9]]),
        (PADDED, {"padding_value": 9}, [[1, 2], [3, 0, 0]]),
        ("tensor([4, 2])", {"format": "sequence"}, [[4, 2]]),
        ("tensor([[4., 2.], [1., 0.]])", {"format": "sequence"}, [[[4, 2], [1, 0]]]),
        ("5\n3", {"format": "sequence"}, [[5, 3]]),
        ("5\n3", {"format": "lines"}, [[5], [3]]),
        (
            "<s> Don't stop, it's 3.5! नमस्ते",
            {"unit": "word_punct"},
            [["<s>", "Don't", "stop", ",", "it's", "3.5", "!", "नमस्ते"]],
        ),
    ],
)
def test_sequences(text, arguments, sequences):
    assert read(text, **arguments).sequences == sequences


def test_a_conll_column(tmp_path):
    path = tmp_path / "a.conll"
    path.write_text("New York\tB-LOC\n#\tO\n")
    assert read(path, column=1).sequences == [["B-LOC", "O"]]
