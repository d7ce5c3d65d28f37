"""An argument is obeyed, refused with the cause, or noted as having no effect."""

import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from seqviz import InputError, read
from seqviz.reading import read_bytes
from seqviz.reading.options import FORMATS, Options
from tests.reading.test_tables import saved, workbook

OBEYED = [
    ("t,y\na b,0\nc,1", {"format": "table", "column": 0, "header": True, "unit": "word"}, [2, 1]),
    ("a,b\n1,2\n3,4", {"format": "table"}, [1, 3]),
    ("a,b\n0.5,1.5\n3.5,4.5", {"format": "table", "column": "b"}, [150, 450]),
    ("date,v\n2020-01-01,3\n2020-01-02,4", {"format": "table"}, [3, 4]),
    ("a,b,c\n1,2,3\n4,,6", {"format": "rows", "column": ["c", "b"]}, [2, 1]),
    ("  1  1  -0.7\n  1  2  0.1\n  2  1  0.3", {"group_by": 0, "column": 2}, [2, 1]),
    ("u1 i5 4\nu1 i7 3\nu2 i5 1", {"group_by": 0, "column": 1}, [2, 1]),
    ("user item\nal jam\nal tea\nbo jam", {"group_by": "user"}, [2, 1]),
    ('"id" "text"\n1 "a b"\n2 "c"', {"column": "text"}, [2, 1]),
    ("label text\nA hello there\nB yes\nA no no no", {"column": "text"}, [2, 1, 3]),
    ("A hello there\nB yes\nA no no no", {"column": 1}, [2, 1, 3]),
    ("1 2 3\n4 5\n7 8 9", {"header": True}, [2, 3]),
    (
        "saying\nHello, world\nBye, you\nOh, no\nWell, so be it\nNo, no",
        {"header": True},
        [2, 2, 2, 4, 2],
    ),
    ("my sentences\nred fox\nblue jay", {"header": True}, [2, 2]),
    ("Export\n\nsatz\nred fox runs\nowl", {"column": "satz"}, [3, 1]),
    ("text\nred fox\nowl", {"format": "lines", "header": True}, [2, 1]),
    ("word tag\na O\nb B-X\n\nc O", {"format": "conll", "header": True, "column": "word"}, [2, 1]),
    ("town,zip\nRye,10580\nUlm,890", {"column": "zip", "unit": "char"}, [5, 3]),
    ("duration,text\n1.5,so it goes\n0.5,yes indeed", {"unit": "word"}, [3, 2]),
    ("1 2 0\n3 0 0", {"padding_value": 0}, [2, 1]),
    ("1 3\n2 0\n5 0", {"padding_value": 0, "batch_first": False}, [3, 1]),
    ("1.5\n0.25", {"frame_rate": 8}, [12, 2]),
]


@pytest.mark.parametrize(("text", "arguments", "lengths"), OBEYED)
def test_an_argument_that_can_be_obeyed_is_obeyed(text, arguments, lengths):
    reading = read(text, **arguments)
    assert reading.lengths == lengths
    assert "does not" not in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("text", "column", "there"),
    [
        ("a,b,c\n0.5,1.5,2.5\n3.5,4.5,5.5", "nope", "a, b, c"),
        ("text,label\na b,1\nc,0", ["text", 2], "text, label"),
        ("7 31\n7 52", 5, "#1, #2"),
        ("red fox runs\nowl", 1, "#1"),
        ('{"question": "why", "answer": "so"}', "anwser", "question, answer"),
        ('[{"name": "x", "parts": [{"line": "a b"}]}]', "lines", "name, parts, parts.line"),
        ("a\tB-X\nb\tO\n\nc\tO", 5, "#1, #2"),
        ("x = [[1, 2], [3]]\ny = [[4], []]", "z", "x, y"),
    ],
)
def test_a_column_that_is_not_there_is_refused_with_those_that_are(text, column, there):
    with pytest.raises(InputError, match=rf"no column .* among {there}\.$"):
        read(text, column=column)


def test_words_are_refused_as_numbers():
    with pytest.raises(InputError, match="Line 2 has red fox in place of numbers"):
        read("1 2\nred fox", unit="number")


@pytest.mark.parametrize(
    ("text", "format", "lengths"),
    [
        ('{"id": 1, "text": "a b"}\n{"id": 2, "text": "c"}', "table", [2, 1]),
        ("date,v\n2020-01-01,-3.5\n2020-01-02,4", "table", [2]),
        ("text,label\na b,x\nc,y", "lengths", [2, 1]),
    ],
)
def test_a_format_that_cannot_read_the_input_falls_back_with_a_note(text, format, lengths):
    reading = read(text, format=format)
    assert reading.lengths == lengths and "does not fit" in reading.notes[0]


SQUAD = {
    "version": "2",
    "data": [
        {
            "title": "Birds",
            "paragraphs": [
                {
                    "qas": [
                        {"question": "when do they", "answers": [{"text": "at night"}]},
                        {"question": "why", "answers": [], "guesses": [{"text": "mice"}]},
                    ],
                    "context": "owls hunt at night",
                },
                {"qas": [], "context": "jays shout"},
            ],
        },
        {"title": "Fish", "paragraphs": [{"qas": [], "context": "cod swim deep"}]},
    ],
}
CAPTIONS = {
    "images": [{"id": n, "file": f"{n}.jpg"} for n in range(3)],
    "annotations": [{"image": 1, "caption": "a dog runs"}, {"image": 2, "caption": "a cat"}],
}


@pytest.mark.parametrize(
    ("document", "arguments", "lengths"),
    [
        (SQUAD, {"column": "context"}, [4, 2, 3]),
        (SQUAD, {"column": "data.paragraphs.context"}, [4, 2, 3]),
        (SQUAD, {"column": "answers.text"}, [2]),
        (SQUAD, {"column": ["context", "question"]}, [7, 5]),
        (SQUAD, {"column": "context", "group_by": "title"}, [6, 3]),
        (CAPTIONS, {"column": "caption"}, [3, 2]),
        (
            {"all": {"d1": {"log": [{"s": "a b"}]}, "d2": {"log": [{"s": "c"}]}}},
            {"column": "s"},
            [2, 1],
        ),
        ({"all": {"k1": [{"s": "a b"}], "k2": [{"s": "c"}]}}, {"column": "s"}, [2, 1]),
        ([{"pair": {"en": "a b", "de": "c"}}], {"column": "en"}, [2]),
        ([{"a": "x"}] * 150 + [{"late": "p q r"}], {"column": "late"}, [3]),
    ],
    ids=range(10),
)
def test_a_key_is_reached_at_any_depth(document, arguments, lengths):
    reading = read(text := json.dumps(document), **arguments)
    assert reading.lengths == read(text, **vars(reading.resolved)).lengths == lengths


def test_nested_keys_are_offered_and_two_of_one_name_are_a_toss_up():
    reading = read(json.dumps(SQUAD))
    assert "column='paragraphs.context'" in reading.notes[-1]
    assert "paragraphs.qas.question" in reading.columns
    with pytest.raises(InputError, match=r"two ways.*answers\.text.*guesses\.text"):
        read(json.dumps(SQUAD), column="text")


# Names that mean something to the reader, whatever stands under them.
NAMES = ["t", "day", "id", "label", "text", "source", "length", "year", "user", "y", "foo"]
words = st.sampled_from(["owl", "fox", "rain", "mill", "seven", "blue", "runs", "far"])
CELLS = {
    "sentence": st.lists(words, min_size=2, max_size=5).map(" ".join),
    "word": words,
    "number": st.integers(2, 4).map(str),
}


@st.composite
def tables(draw):
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=2, max_size=4))
    rows = draw(st.lists(st.tuples(*map(CELLS.get, kinds)), min_size=2, max_size=7))
    return draw(st.permutations(NAMES))[: len(kinds)], kinds, rows


def written(names, rows, form, has_header):
    if form in ("json", "jsonl"):
        records = [dict(zip(names, row, strict=True)) for row in rows]
        text = json.dumps(records) if form == "json" else "\n".join(map(json.dumps, records))
        return text.encode()
    rows = [names, *rows] if has_header else rows
    return workbook(rows) if form == "xlsx" else saved(rows, form).encode()


@settings(max_examples=400)
@given(tables(), st.sampled_from([*",;\t| ", "json", "jsonl", "xlsx"]), st.booleans(), st.data())
def test_a_table_gives_the_cells_that_are_asked_for(table, form, has_header, data):
    names, kinds, rows = table
    assume(form != " " or "sentence" not in kinds)
    is_json = form.startswith("json")
    taken, key = data.draw(st.permutations(range(len(names))))[:2]
    called = names if (has_header or is_json) and data.draw(st.booleans()) else range(len(names))
    is_grouped, is_number = data.draw(st.booleans()), kinds[taken] == "number"
    options = Options(
        format=data.draw(st.sampled_from([None, "json" if is_json else "table"])),
        column=called[taken],
        group_by=called[key] if is_grouped else "",
        header=None if is_json else has_header,
        unit=None if is_number else "word",
    )
    reading = read_bytes(written(names, rows, form, has_header), "data", options)
    groups = {}
    for n, row in enumerate(rows):
        steps = [int(row[taken])] if is_number else row[taken].split()
        groups.setdefault(row[key] if is_grouped else n, []).extend(steps)
    if is_number and not is_grouped:
        assert reading.lengths == [length for [length] in groups.values()]
    else:
        assert reading.sequences == list(groups.values())
    assert "does not" not in " ".join(reading.notes)


INPUTS = [
    *{text: None for text, _, _ in OBEYED},
    "red fox runs\nowl",
    "5\n3",
    "[[1, 2], [3]]",
    "tensor([[1, 2], [3, 0]])",
    "[['a', 'b'], ['c']]",
    '{"text": "a b", "n": 1}\n{"text": "c", "n": 1}',
    "a\tB-X\nb\tO\n\nc\tO",
    ">gene\nACGT\n>other\nGG",
    "utt_1 a b\nutt_2 c",
]
ARGUMENTS = {
    "format": list(FORMATS),
    "column": [0, 1, "text", "nope"],
    "header": [True, False],
    "unit": ["word", "char", "number"],
    "batch_first": [True, False],
    "padding_value": [0, 3],
    "frame_rate": [50],
    "group_by": [0, "nope"],
    "sheet": [0],
}
arguments = st.lists(st.sampled_from(list(ARGUMENTS)), min_size=1, max_size=3).flatmap(
    lambda names: st.fixed_dictionaries({n: st.sampled_from(ARGUMENTS[n]) for n in names})
)


@settings(max_examples=600)
@given(st.sampled_from(INPUTS), arguments)
def test_no_argument_is_dropped_in_silence(text, arguments):
    try:
        reading = read(text, **arguments)
    except InputError:
        return
    for name, value in arguments.items():
        found = getattr(reading.resolved, name)
        if any(note.startswith(f"{name} does not apply") for note in reading.notes):
            assert found != value
        elif name == "format":
            is_code = value in ("python", "json") and text[0] in "[{t"
            assert found == value or is_code or "does not fit" in reading.notes[0]
        elif name in ("column", "group_by"):
            assert found == (reading.columns[value] if isinstance(value, int) else value)
        elif name == "unit" and found is None:  # the steps were of that kind already
            assert {type(step) is str for row in reading.sequences for step in row} == {
                value == "char"
            }
        else:
            assert found == value
