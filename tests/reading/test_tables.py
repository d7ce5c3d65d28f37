import csv
import gzip
import io

import openpyxl
import pytest

from seqviz.batch import InputError
from seqviz.reading import Options, read, read_bytes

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
        assert "1 row above the table was skipped." in reading.notes
        assert "1 row with no value was skipped (line 5)." in reading.notes


def test_quotes_in_a_file_that_does_not_quote_never_merge_rows():
    reading = read('a/1.wav|"Stop, he said\na/2.wav|and left."\na/3.wav|Yes')
    assert reading.lengths == [3, 2, 1]
    assert str(reading.summary) == "3 sequences · column 2 · by word"


def test_column_and_header_can_be_overridden():
    text = saved(REVIEWS)
    assert read(text).columns == ("id", "text", "label")
    for column in ("label", "LABEL", 2, "2"):
        assert read(text, column=column).sequences[0] == list("pos")
    assert read(text, header=False, column=1).sequences[0] == ["text"]
    assert "no column nope" in " ".join(read(text, column="nope").notes)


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
        (b"id,text,label\n1,a, b,0\n2,c,1", "Line 2 has 4 cells"),
        (b'id,text,label\n1,a,0\n2,"c d\n3,e,1', "quote on line 3"),
        (b"file,length\na,5\nb,many\nc,7", "Line 3 has many"),
        (b"file;length\na;1.204\nb;7", "Line 2.*whole number"),
        (b"id,text,label", "no rows"),
        (b"id,text,label\n1,,pos\n2,,neg", "text is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1", "binary"),
        ("é è ü ö ä\nok ".encode() + b"\xff", "Line 2.*UTF-8"),
        (gzip.compress(b"a b" * 99, mtime=0)[:-9], "gzip"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old"),
    ],
)
def test_bad_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(data, "data.csv", Options())
