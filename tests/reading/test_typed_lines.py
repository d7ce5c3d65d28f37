import subprocess
import sys

import pytest

from seqviz.batch import InputError
from seqviz.reading import read

PROSE = [
    "<s> hi </s>\n**x** $a$\n</script> =1+1",
    "[CLS] hi [SEP]\na = b\n> quoted",
    "> quoted\nyes",
    "[1] see the note\n[2] and this",
    "[1, 2, 3] is a list",
    "x = 5\ny = 6",
    "x = [a, b]",
    "{name} said hi",
    "(1, 2) is a point\nok then",
    "[[wiki link]] text",
    "call torch.tensor([1, 2]) to make one",
    "Hello, world\nBye, you\nOh, no",
    "no, thanks\nid, ego",
    "1,000 people came\n2,000 left",
    "a | b\nc | d\ne | f",
    "I love NY\nwe like LA",
    '"Never, she said\nNone NA',
    "\tindented one\n\tindented two",
    "# not a comment\nimport duty rose",
]


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_words_and_needs_no_note(text):
    reading = read(text)
    assert reading.sequences == [line.split() for line in text.split("\n")]
    assert reading.notes == []


@pytest.mark.parametrize(
    ("text", "unit", "sequences"),
    [
        ("1 2 3", "number", [[1, 2, 3]]),
        ("1, -2.5\n3e2；４", "number", [[1, -2.5], [300.0, 4]]),
        ("fig\nyam", "char", [list("fig"), list("yam")]),
        ("你好，世界\nはい", "char", [list("你好，世界"), list("はい")]),
        ("我爱 PyTorch\nme too", "cjk", [["我", "爱", "PyTorch"], ["me", "too"]]),
        ("我 喜欢 你\n谢谢 你", "word", [["我", "喜欢", "你"], ["谢谢", "你"]]),
        ("안녕 하세요\n네", "word", [["안녕", "하세요"], ["네"]]),
    ],
)
def test_the_unit_is_guessed(text, unit, sequences):
    reading = read(text)
    assert (reading.resolved.unit, reading.sequences) == (unit, sequences)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("fig\nyam", "single word"),
        ("a b\n\n\nc\n", "2 blank lines"),
        ("5\n3", "as lengths"),
        ("1 2\n3 x\n4 5", "Line 2 is not all numbers"),
        ("1,5 2,5", "decimals"),
    ],
)
def test_real_guesses_are_noted(text, note):
    assert note in " ".join(read(text).notes)


def test_punctuation_can_be_split_off():
    reading = read("<s> Don't stop, it's 3.5! नमस्ते", unit="word_punct")
    assert reading.sequences == [["<s>", "Don't", "stop", ",", "it's", "3.5", "!", "नमस्ते"]]


def test_numbers_can_be_lengths_or_one_sequence():
    assert read("5 3\n2", format="lengths").lengths == [5, 3, 2]
    assert read("lengths: 5, 3").lengths == [5, 3]
    assert read("5\n3", format="sequence").sequences == [[5, 3]]
    assert read("5\n3", format="lines").sequences == [[5], [3]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("1 2\n3 1e999", "Line 2.*finite number"),
        ("1 2\n\n3 " + "9" * 5000, "Line 3.*finite number within"),
        ("a\nb\ud800", "Line 2.*surrogate"),
        ("a\nb\0", "Line 2.*NUL"),
    ],
    ids=range(5),
)
def test_bad_text_is_refused_by_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_typed_lines_import_nothing_heavy():
    code = """import sys, seqviz.reading as r; r.read('"a, b", c\\nd'); print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "seqviz.reading" in modules
    assert not {"torch", "pandas", "python_calamine", "tokenizers", "streamlit"} & set(modules)


def test_a_tensor_far_down_does_not_turn_prose_into_code():
    assert read("one two three\n" * 5_000 + "tensor([1, 2])").lengths == [3] * 5_000 + [2]
