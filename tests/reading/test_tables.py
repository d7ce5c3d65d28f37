import csv
import gzip
import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqviz.batch import InputError
from seqviz.reading import read, read_bytes
from seqviz.reading.options import Options
from seqviz.reading.tables.splitting import split_rows

REVIEWS = [
    ["id", "text", "label"],
    [1, 'a "fine", warm café', "pos"],
    [2, "None", "neg"],
    [3, "two\nlines", "neg"],
]
WORDS = [["a", '"fine",', "warm", "café"], ["None"], ["two", "lines"]]


def saved(rows, separator=",", line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_any_separator_pasted(separator, line_end):
    assert read(saved(REVIEWS, separator, line_end)).sequences == WORDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_any_encoding_gzipped_or_not(encoding):
    data = saved(REVIEWS).encode(encoding)
    assert read_bytes(data, "r.csv", Options()).sequences == WORDS
    assert read_bytes(gzip.compress(data), "R.CSV.GZ", Options()).sequences == WORDS


def test_legacy_encodings_are_told_apart_and_noted():
    chinese = read_bytes("编号,文本\n1,你好\n2,好".encode("gb18030"), "a.csv", Options())
    assert chinese.sequences == [["你", "好"], ["好"]]
    assert "GB18030" in chinese.notes[0]
    assert read_bytes("größte ação".encode("cp1252"), "a.txt", Options()).sequences == [
        ["größte", "ação"]
    ]


def test_titles_and_empty_rows_are_skipped_and_counted():
    rows = [["Film reviews"], [], ["ID", "TEXT", "LABEL"], REVIEWS[1], ["", "", ""], *REVIEWS[2:]]
    for data, name in ((saved(rows).encode(), "r.csv"), (workbook([["Cover"]], rows), "r.xlsx")):
        reading = read_bytes(data, name, Options())
        assert reading.sequences == WORDS
        assert "Skipped 1 title row." in reading.notes
        assert "Skipped 1 row with no value, starting at line 5." in reading.notes


def test_quotes_in_a_file_that_does_not_quote_never_merge_rows():
    reading = read('a/1.wav|"Stop, he said\na/2.wav|and left."\na/3.wav|Yes')
    assert reading.lengths == [3, 2, 1]
    assert reading.resolved.column == "#2"


def test_column_and_header_can_be_overridden():
    text = saved(REVIEWS)
    assert read(text).columns == ["id", "text", "label"]
    for column in ("label", "LABEL", 2, "2"):
        assert read(text, column=column).sequences[0] == list("pos")
    assert read(text, header=False, column=1).sequences[0] == ["text"]
    with pytest.raises(InputError, match=r"no column nope.*among id, text, label"):
        read(text, column="nope")


@pytest.mark.parametrize(
    "text",
    [
        "name\tt1\tt2\tt3\nA\t0.5\t0\t1\nB\t2\t\t",
        "id;t1;t2;t3\n1;0,5;0;1\n2;2;;",
        ",0,1,2\n0,0.5,0,1\n1,2,,",
        "A,0.5,0,1\nB,2,NA,NaN\nTotal,2.5,0,1",
    ],
)
def test_one_numeric_sequence_per_row(text):
    reading = read(text)
    assert (reading.sequences, reading.resolved.format) == ([[0.5, 0, 1], [2]], "rows")


@pytest.mark.parametrize(
    "text",
    [
        "file,length\na.wav,1204\nb.wav,87\nTotal,1291",
        'file,n_frames,text\na.wav,"1,204",a b\nb.wav,87.0,c',
        "Details,Details\nfile,length\na.wav,1204\nb.wav,87",
        "length\n1204\n87",
        "utt1\t1204\nutt2\t87",
        "file;duration\na.wav;12,04\nb.wav;0,87",
        "file,duration_ms\na.wav,12040\nb.wav,870",
    ],
)
def test_lengths_in_a_column(text):
    assert read(text).lengths == [1204, 87]


def test_lists_saved_in_a_column():
    assert read("id,tokens\n1,\"['a', 'b']\"\n2,['c']").sequences == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"id,text,label\n1,a, b,0\n2,c,1", "Line 2 has 1,a, b,0 in place of 3 cells"),
        (b'id,text,label\n1,a,0\n2,"c d\n3,e,1', "quote on line 3"),
        (b"file,length\na,5\nb,many\nc,7", "Line 3 has many"),
        (b"file;length\na;1.204\nb;7", "Line 2.*whole number"),
        (b'id,text\n1,"a, b"\n2,"c" d, e\n3,f\n4,g', "quote on line 3"),
        (b'file,length\n"a\nb",5\n\nc,7\nd,many', "Line 6 has many"),
        (b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj", "binary"),
        (b"id,text,label", "no rows"),
        (b"id,text,label\n1,,pos\n2,,neg", "text is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1", "is a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0", "is a picture"),
        (b"GIF89a\1\0\1\0", "is a picture"),
        (b"\x7fELF\2\1\1\0\0\0\0\x81\x8d", "binary"),
        ("é è ü ö ä\nok ".encode() + b"\xff", "Line 2.*UTF-8"),
        (gzip.compress(b"a b" * 99, mtime=0)[:-9], "gzip"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old"),
    ],
)
def test_bad_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(data, "data.csv", Options())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("I don’t know\nit’s fine", "cp1252"),
        ("año über", "cp1252"),
        ("ſ ǅ ʬ ɮ ÆØÅ ÿÿÿ", "utf-8"),
    ],
)
def test_latin_text_is_not_taken_for_chinese(text, encoding):
    reading = read_bytes(text.encode(encoding), "a.txt", Options())
    assert reading.sequences == [line.split() for line in text.split("\n")]


cells = st.text('ab ,"\n', max_size=5).map(str.lstrip)


@given(st.lists(st.lists(cells, min_size=1, max_size=6), min_size=1, max_size=9))
def test_ragged_quoted_rows_come_back_with_their_lines_and_empty_ones_are_counted(rows):
    starts = [saved(rows[:index]).count("\n") + 1 for index in range(len(rows))]
    found = list(split_rows(saved(rows).encode(), ",", quoted=True))
    filled = [(line, row) for line, row in zip(starts, rows, strict=True) if any(row)]
    assert [(line, row) for line, row in found if row] == filled
    assert sum(row.n for _, row in found if not row) == len(rows) - len(filled)


def test_a_space_after_an_unquoted_comma_stays_in_the_text():
    assert read('id,text\n1, "a, b"\n2,c, d').sequences == [["a,", "b"], ["c,", "d"]]


def test_a_hidden_sheet_is_not_read():
    book, data = openpyxl.load_workbook(io.BytesIO(workbook(REVIEWS, [["x y"]] * 30))), io.BytesIO()
    book.worksheets[1].sheet_state = "hidden"
    book.save(data)
    assert read_bytes(data.getvalue(), "r.xlsx", Options()).sequences == WORDS


def with_sheet(rows, shared=""):
    data = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook([]))) as empty, zipfile.ZipFile(data, "w") as archive:
        parts = {name: empty.read(name) for name in empty.namelist()}
        parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
        parts["xl/sharedStrings.xml"] = f"<sst><si><t>{shared}</t></si></sst>"
        for name, part in parts.items():
            archive.writestr(name, part)
    return data.getvalue()


# Each is small enough to do no harm if the check fails.
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ('<row r="900"><c r="ZZ900"><v>1</v></c></row>', "row 900 and column 702"),
        ("<row/>" * 899 + "<row>" + "<c/>" * 701 + "<c><v>1</v></c></row>", "900 and column 702"),
        ('<row><c t="s"><v>0</v></c></row>' * 200, "unpacks to more than 1 MB"),
    ],
    ids=["far cell", "far cell with no address", "one string used often"],
)
def test_a_small_workbook_that_stands_for_a_huge_one_is_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(with_sheet(rows, "a " * 5_000), "a.xlsx", Options(), max_bytes=2**20)


def test_formatting_in_a_far_corner_does_not_count():
    rows = '<row><c><v>4</v></c></row><row><c><v>2</v></c></row><row><c r="XFD999" s="0"/></row>'
    assert read_bytes(with_sheet(rows), "a.xlsx", Options()).lengths == [4, 2]


UNCHANGED = """
import csv, decimal, gc, logging, os, pathlib, sys, warnings
import pandas, seqviz

def settings():
    return (
        csv.field_size_limit(), csv.list_dialects(), sys.getrecursionlimit(), gc.get_threshold(),
        sys.getswitchinterval(), list(warnings.filters), list(logging.root.handlers),
        logging.root.level, decimal.getcontext().prec, dict(os.environ),
    )

before = settings()
print([seqviz.read(path).lengths for path in sorted(pathlib.Path(sys.argv[1]).iterdir())])
assert settings() == before
"""


def test_reading_changes_nothing_global(tmp_path):
    (tmp_path / "a.csv").write_bytes(
        saved([["id", "text"], [1, "café, " * 50_000]]).encode("cp1252")
    )
    (tmp_path / "b.json").write_text('[{"text": "a b", "score": 0.5}]')
    (tmp_path / "c.xlsx").write_bytes(workbook(REVIEWS))
    printed = subprocess.check_output([sys.executable, "-c", UNCHANGED, tmp_path], text=True)
    assert printed.strip() == "[[50000], [2], [4, 1, 2]]"


@pytest.mark.parametrize("negative", ["-2.5", "(2.5)", "2.5-"])
def test_a_spreadsheets_negative_numbers_are_steps(negative):
    assert read(f"id,t1,t2,t3\na,1,0,4\nb,3,{negative},").sequences == [[1, 0, 4], [3, -2.5]]
