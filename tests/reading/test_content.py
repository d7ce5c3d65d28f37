"""What stands in the lines decides how they are read, and a name only breaks a tie."""

import gzip

import pytest

from seqviz import InputError, read
from seqviz.reading import read_bytes
from seqviz.reading.options import Options
from tests.reading.test_tables import saved, workbook

SENTENCES = ["storm hits the east coast", "shares rise after a slump", "new bridge is open today"]
CREDITS = [f"Free to share, see example.org for who wrote line #{n} (ab)" for n in range(3)]
PROTEINS = ["MKTAYIAKQR", "GAVLIPFMW", "MSTNPKPQRKT"]


@pytest.mark.parametrize(
    ("columns", "taken"),
    [
        *(({name: SENTENCES, "n": [0, 1, 0]}, name) for name in ("day", "t", "year", "id", "tag")),
        ({"source": ["Radio", "Paper", "Radio"], "story": SENTENCES}, "story"),
        ({"source": ["The Old Mill"] * 2 + ["Town News"], "story": SENTENCES}, "story"),
        ({"source": ["a.org/1", "b.org/2", "c.org/3"], "story": SENTENCES}, "story"),
        ({"text": ["good", "bad", "good"], "target": SENTENCES}, "target"),
        ({"en": ["Stop.", "Go on.", "I see."], "credit": CREDITS}, "en"),
        ({"word": ["fig", "yam", "plum"], "comment": ["All rights are reserved"] * 3}, "word"),
        ({"kg": [1.5, 2.5, 0.5], "status": ["Subject to later revision"] * 3}, "kg"),
        ({"day": ["Monday", "Tuesday", "Friday"], "sold": [3, 4, 9]}, "sold"),
        ({"week": ["Week 1", "Week 2", "Week 3"], "sold": [3, 4, 9]}, "sold"),
        ({"sequence": PROTEINS, "about": SENTENCES}, "sequence"),
        ({"about": [f"{s} and so on" for s in SENTENCES], "text": SENTENCES}, "text"),
        ({"line": CREDITS, "label": ["x", "y", "x"]}, "line"),
    ],
)
def test_the_column_is_chosen_by_what_it_holds(columns, taken):
    text = saved([list(columns), *zip(*columns.values(), strict=True)])
    assert read(text).resolved.column == taken


def test_a_few_names_with_spaces_do_not_turn_the_rest_into_words():
    names = ["Abe", "Lind", "Okafor"] * 20 + ["van der Berg"]
    assert read("\n".join(names)).lengths == list(map(len, names))
    assert read("yes\nno\nsee you soon").lengths == [1, 1, 3]


def test_the_rule_under_a_markdown_header_is_no_row():
    assert read("| text | label |\n|---|:---:|\n| a b | 1 |\n| c | 0 |").lengths == [2, 1]


STRUCTURED = [
    ("1\n00:00:01,000 --> 00:00:02,500\nwho is there", "subtitles"),
    ("WEBVTT\n\n00:01.000 --> 00:02.000\nhi there", "subtitles"),
    ("[00:12.00]line one\n[00:15.30]line two", "subtitles"),
    ("0:01\nhello all\n0:04\nwelcome back", "subtitles"),
    ("@relation iris\n@attribute a numeric\n@data\n1,2\n3,4", "@ headers"),
    ("# walks\n@name X\n@univariate true\n@data\n1,2,3:a\n4,5:b", "@ headers"),
    ("@UTF8\n@Begin\n*CHI:\tmore milk .\n*MOT:\tmore ?\n@End", "@ headers"),
    ("@r1\nACGT\n+\nIIII\n@r2\nAC\n+\nII", "FASTQ"),
    ("<doc>\n<seg id=1>a b</seg>\n<seg id=2>c</seg>\n</doc>", "XML"),
    ("@article{a1,\n title={On owls},\n}", "own format"),
    ("id: 1\ntext: a b\nscore: 5\n\nid: 2\ntext: c\nscore: 1", "a field on each line"),
    ("[a]\nx = one\ny = two words", "settings"),
    ("[1/2/2020, 10:15:00] Al: hi there\n[1/2/2020, 10:16:00] Bo: hi", "a log"),
    ("1\nfirst verse\n2\nsecond verse here\n3\nlast one", "numbered blocks"),
    ("S This are bad\nA 1 2|||SVA|||is|||0", "annotation"),
    ("(3 (2 It) (4 works))\n(1 (2 a) (0 dud))", "trees"),
    ("1 3:0.5 4:1\n0 1:2 7:1", "index:value"),
]


@pytest.mark.parametrize(("text", "what"), STRUCTURED)
def test_an_unknown_structure_gets_a_question_that_whole_lines_answer(text, what):
    with pytest.raises(InputError, match=f"looks like .*{what}.*format='lines'"):
        read(text)
    lengths = [len(line.split()) for line in text.split("\n") if line]
    assert read(text, format="lines", unit="word").lengths == lengths


@pytest.mark.parametrize(
    "text",
    [
        "@al thanks a lot\n@bo no\n@cy why though",
        "@al hi there\n@bo yes\nfine by me\nsee you then",
        "<s> a b </s>\n<s> c </s>\n<s> d </s>",
        "ALICE: hi\nBOB: well met\n" * 4,
        "user: hi\nassistant: hello there\n" * 4,
        "meet me at\n10:30\nor later",
    ],
)
def test_prose_that_is_a_little_like_one_is_still_prose(text):
    assert read(text).sequences == [line.split() for line in text.splitlines()]


@pytest.mark.parametrize("empty", ["\n", ",,\r\n", '"","",""\n', " , ,\n"])
def test_empty_rows_are_counted_and_later_lines_keep_their_numbers(empty):
    text = f"id,length,note\n1,4,a\n{empty * 200_000}2,7,b\n{empty * 3}"
    reading = read_bytes(gzip.compress(text.encode(), 1), "a.csv.gz", Options())
    assert reading.lengths == [4, 7]
    assert "Skipped 200,003 rows with no value, starting at line 3." in reading.notes
    with pytest.raises(InputError, match="Line 200007 has many"):
        read_bytes(f"{text}3,many,c".encode(), "a.csv", Options())


def test_runs_of_blank_lines_keep_their_meaning_in_every_format():
    gap = "\n" * 50
    assert read(f'id,text\n1,"a{gap}b"\n2,c', unit="char").lengths == [52, 1]
    assert read(f"a\tB-X\nb\tO{gap}c\tO").lengths == [2, 1]
    assert "Skipped 49 blank lines." in read(f"{gap}a b{gap}c").notes
    sheet = workbook([["text"], ["a b"], [], [], ["c"]])
    assert "2 rows with no value" in " ".join(read_bytes(sheet, "a.xlsx", Options()).notes)
