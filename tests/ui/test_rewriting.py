"""A row changed in the picture is written back so that the text reads as exactly those rows."""

import random
from dataclasses import asdict

import pytest

import seqviz
from seqviz.reading import read_text
from seqviz.reading.options import Options
from seqviz.settings.examples import EXAMPLES
from seqviz.ui.rewriting import TypedRows

TYPED = [
    *((each.text, None) for name, each in EXAMPLES.items() if name in ("sentences", "chinese")),
    ("  the  cat\tsat \n\nYes\r\nwe like tea\n", None),
    ("plum\nfig\napricot", None),
    ("a b\nc d e", "char"),
    ("Hello, world!\nIt's 3.5 (or so).", "word_punct"),
    ("我用 PyTorch 学习\n好\nLSTM很好", None),
    ("我 爱 学习\n今天 天气 很 好", None),
    ("кошка спит тут\nда", None),
    ("4 5\n7\n1 2 3 9", None),
    ("1.50, -2e3, +4\n0.25", None),
    ("1,2,3\n4,5", None),
    ("[[1, 2], [3], [4, 5, 6]]", None),
    ("rows = [\n  [1.5,2.5],\n  [3.0],\n]\n", None),
    ("[1, 2, 3]\n[4]", None),
    ("[['the', 'cat'], [\"it's\"]]", None),
    ('["the cat sat", "Yes", "we do"]', None),
]
ENTERED = ["dog", "7", "0", "-1.5", "[", "a,b", "好", "'", '"', "\\", ">x", "#", "<b>", "nan", "{"]


def typed_rows(text, options=Options()):  # noqa: B008
    return TypedRows.of(text, read_text(text, options))


def rewritten(text, b, tokens):
    return typed_rows(text).rewritten(b, tokens, Options())


@pytest.mark.parametrize(("text", "unit"), TYPED)
def test_any_chain_of_edits_reads_back_as_the_intended_rows(text, unit):
    rng, options, done = random.Random(text), Options(unit=unit), 0
    first = seqviz.read(text, unit=unit)
    is_numeric = not isinstance(first.sequences[0][0], str)
    for _ in range(60):
        typed = typed_rows(text, options)
        rows, following = typed.rows, typed.following(3)
        b = rng.randrange(len(rows) + 1)
        tokens = [*(rows[b] if b < len(rows) else ()), *following[b]]
        tokens = tokens[: rng.randint(b == len(rows) or len(rows) == 1, min(len(tokens), 6))]
        entered = rng.choice(ENTERED) if tokens and rng.random() < 0.3 else None
        if entered and (len(entered) == 1 or first.resolved.unit in ("word", "number", None)):
            if is_numeric and "," in entered:
                continue
            tokens[rng.randrange(len(tokens))] = entered
        try:
            new_text, options = typed.rewritten(b, tokens, options)
        except seqviz.InputError:
            # Only what was entered by hand, or a space at a line's end, may be refused.
            assert set(ENTERED) & {t for row in (*rows, tokens) for t in row} or " " in tokens
            continue
        rows[b : b + 1] = [tokens] if tokens else []
        reading = seqviz.read(new_text, **asdict(options))
        assert reading.sequences == [list(map(float, r)) if is_numeric else r for r in rows]
        assert reading.resolved.unit == first.resolved.unit
        if first.resolved.format == "lines":
            lines = [line for line in text.splitlines() if line.strip()]
            new_lines = [line for line in new_text.splitlines() if line.strip()]
            assert new_lines[:b] + new_lines[b + bool(tokens) :] == lines[:b] + lines[b + 1 :]
        text, done = new_text, done + 1
    assert done > 30


@pytest.mark.parametrize(
    ("text", "b", "tokens", "expected"),
    [
        (" a  b c \n\nd e", 0, ["a", "x"], " a  x \n\nd e"),
        ("a b\nc d", 0, ["a", "hot dog"], "a hot dog\nc d"),
        ("a b c\nc d", 0, ["a", "", "c"], "a c\nc d"),
        ("a b\nc d\n", 2, ["e"], "a b\nc d\ne\n"),
        ("1.50; 2\n3", 1, ["3", "4"], "1.50; 2\n3; 4"),
        ("x = [[1,2],\n     [3]]", 2, ["4", "5", "6"], "x = [[1,2],\n     [3],\n     [4,5,6]]"),
        ("[[1, 2], [3], [4, 5, 6]]", 2, [], "[[1, 2], [3]]"),
        ("我用 PyTorch 学习\n好", 1, ["好", "的", "a", "b"], "我用 PyTorch 学习\n好 的 a b"),
    ],
)
def test_a_row_is_written_in_the_manner_of_the_text(text, b, tokens, expected):
    assert rewritten(text, b, tokens) == (expected, Options())


def test_a_guess_is_pinned_only_where_it_would_change():
    assert rewritten("the cat\nYes", 0, ["the"]) == ("the\nYes", Options(unit="word"))
    assert rewritten("4 5\n7", 0, ["4"]) == ("4\n7", Options(unit="number"))


@pytest.mark.parametrize(
    ("text", "b", "tokens", "why"),
    [
        ("4 5\n7", 1, ["cat"], "`cat` is not one"),
        ("a b", 0, [], "at least one sequence"),
        ("[[1, 2], [3]]", 1, ["3", "0"], "read differently"),
    ],
)
def test_what_cannot_be_written_is_refused(text, b, tokens, why):
    with pytest.raises(seqviz.InputError, match=why.replace("`", "`?")):
        rewritten(text, b, tokens)


@pytest.mark.parametrize(
    "text",
    [
        "tensor([[1, 2], [3, 4]])",
        "[tensor([1, 2]), tensor([3])]",
        "[[4, 5, 0], [7, 0, 0], [1, 2, 3]]",
        "[[1, 2], [3]]  # mine",
        EXAMPLES["frames"].text,
        "3\n1\n4",
        "id,text\n1,the cat\n2,Yes",
        ">one\nACGT\n>two\nAC",
        "\x1b[1mthe cat\nYes",
    ],
)
def test_other_input_is_left_alone(text):
    assert typed_rows(text) is None
