"""The limits, and files that are read in many chunks."""

import gzip
import io
import json
import tracemalloc
import zipfile

import pytest

from seqviz.batch import InputError
from seqviz.reading import limits, read, read_bytes, texts
from seqviz.reading.limits import MAX_FILE_BYTES, MAX_SEQUENCES, MB
from seqviz.reading.options import Options

ROWS = [[n % 7 + 1] * (n % 40 + 1) for n in range(18_000)]


def zip_bomb(limit=MAX_FILE_BYTES):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", bytes(limit + 1))
    return data.getvalue()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: bytes(MAX_FILE_BYTES + 1), "larger than 50 MB"),
        (lambda: gzip.compress(b"a" * MB) * 51, "unpacks to more than 50 MB"),
        (zip_bomb, "unpacks to more than 50 MB"),
        (lambda: b"a\n" * (MAX_SEQUENCES + 1), "1,000,000 sequences"),
        (lambda: b"length\n" + b"1\n" * (MAX_SEQUENCES + 1), "1,000,000 sequences"),
        (lambda: b'{"a":1}\n' + b'{"a":' * 9 + b"1" + b"}" * 9, "Line 2.*8 deep"),
        (lambda: b'[{"a": 1},\n{"a": "' + b"a" * 3 * MB + b'"}]', "line 2 is longer"),
        (
            lambda: b"id,text\n" + b"1,a\n" * 300 + b'2,"' + b"aaa\n" * MB + b'"',
            "line 302 is longer",
        ),
        (lambda: b"[" * 9 + b"]" * 9, "8 deep"),
        (lambda: b"[" * 2 * MB, "8 deep"),
        (lambda: b"[" + b'{"a":' * 9 + b"1" + b"}" * 9 + b"]", "8 deep"),
        (lambda: b'{"text": "a"}\n{"text": "' + b"a" * 3 * MB, "line 2 is longer"),
    ],
)
def test_limits_on_files(make, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(make(), "data", Options())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: bytes(10 * MB + 1), "larger than 10 MB"),
        (lambda: gzip.compress(b"a" * MB) * 11, "unpacks to more than 10 MB"),
        (lambda: zip_bomb(10 * MB), "unpacks to more than 10 MB"),
    ],
)
def test_a_server_can_set_a_lower_limit(make, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(make(), "data", Options(), max_bytes=10 * MB)


def test_a_file_may_unpack_to_exactly_the_limit():
    assert read_bytes(gzip.compress(b"a " * 500), "a.gz", Options(), max_bytes=1000).lengths == [
        500
    ]


def test_pasted_text_is_limited_in_bytes():
    with pytest.raises(InputError, match="1 MB"):
        read("好" * (MB // 3 + 1))


def test_names_cannot_multiply_a_small_text():
    lines = ["v0 = [1, 2]", *(f"v{n + 1} = [{f'v{n}, ' * 99}]" for n in range(6))]
    with pytest.raises(InputError, match="stand for over"):
        read("\n".join(lines))


def test_a_length_is_not_an_allocation():
    reading = read("[1000000000, 3]")
    assert reading.length_array.nbytes < 100
    assert reading.batch([0, 1], 2).tokens == (("a0", "a1"), ("b0", "b1"))
    with pytest.raises(InputError, match="too large"):
        reading.batch([0], 10**9)


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        lambda rows: json.dumps({"name": "x", "input_ids": rows}),
        lambda rows: "\n".join(map(str, rows)),
        lambda rows: "\n".join(",  ".join(map(str, row)) for row in rows),
    ],
)
def test_a_large_file_is_read_like_a_small_one(write):
    data = write(ROWS).encode()
    assert len(data) > MB
    reading = read_bytes(data, "data", Options())
    assert reading.lengths == list(map(len, ROWS))
    assert reading.sequences[-50:] == ROWS[-50:]


@pytest.mark.parametrize(
    "text", ["  one two \n\n three\tfour  five\nsix", ">a gene\nACGTACGT\nAC", "1, 22;333 4\n5,6"]
)
def test_where_a_piece_ends_makes_no_difference(text, monkeypatch):
    whole = list(read(text).sequences)
    for size in range(7, 12):
        monkeypatch.setattr(texts, "PIECE_CHARS", size)
        assert (read(text).sequences, read(text).lengths) == (whole, list(map(len, whole)))


@pytest.mark.parametrize("indent", [None, 1])
def test_where_json_is_cut_into_windows_makes_no_difference(indent, monkeypatch):
    text = json.dumps({"data": [{"ids": row[:3]} for row in ROWS[:99]]}, indent=indent)
    for size in range(60, 80):
        monkeypatch.setattr(limits, "MAX_RECORD_CHARS", size)
        assert read(text).sequences == [row[:3] for row in ROWS[:99]]


def test_one_enormous_line_is_never_split_at_once():
    data = b"hi yo " * 600_000
    tracemalloc.start()
    reading = read_bytes(data, "line.txt", Options())
    tokens = reading.batch([0], 2).tokens
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (reading.lengths, tokens) == ([1_200_000], (("hi", "yo"),))
    assert peak < 6 * len(data)  # its words, as strings, would take twenty times its size


@pytest.mark.parametrize("other", ["NaN", "-Infinity", str(2**70), '"\\ud83d"', '"a NaN, b"'])
@pytest.mark.parametrize("separator", [",\n", "\n"])
def test_what_python_writes_beside_the_text_does_not_stop_large_json(other, separator):
    records = separator.join([f'{{"text": "NaN, \\\\ud800{" " * 999}x", "score": {other}}}'] * 1100)
    data = (f"[{records}]" if "," in separator else records).encode()
    assert read_bytes(data, "a.json", Options()).sequences == [["NaN,", "\\ud800", "x"]] * 1100


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ('{"text": "a" "b"}]', "Line 1102 is not valid JSON"),
        ('{"text": "a"', "Line 1102 is not valid JSON"),
        ('{"text": "\\ud800"}]', "Line 1102.*surrogate"),
        ('{"text":\n[1]}]', "Line 1102 has .1. in place of text"),
        ('{"text": "a"}]\n[]', "Line 1103 is not valid JSON: Extra data"),
    ],
)
def test_a_fault_in_large_json_is_named_with_its_line(ending, cause):
    text = "[\n" + f'{{"text": "{"a " * 500}"}},\n' * 1100 + ending
    with pytest.raises(InputError, match=cause):
        read_bytes(text.encode(), "a.json", Options())


@pytest.mark.parametrize("layout", ["{}\n{}\n{}\n", "[{},\n{},\n  {}]", "{}  {}   {}"])
def test_a_record_just_under_the_limit_leaves_the_next_one_whole(layout, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARS", 60)
    for size in range(52, 60):
        record = '{"text": "a b"'.ljust(size - 1) + "}"
        text = layout.format(record, record, '{"text": "c"}')
        assert read_bytes(text.encode(), "a.jsonl", Options()).lengths == [2, 2, 1]


@pytest.mark.parametrize("text", ["a b\nc {}", "[['a'],\n ['{}']]", "a\tO\n\n{}\tB-X\nb\tO"])
def test_a_token_has_a_longest_length(text):
    longest = "x" * limits.MAX_TOKEN_CHARS
    assert longest in read(text.format(longest)).sequences[1]
    with pytest.raises(
        InputError, match=r"Line [23] has x+… in place of a token of at most 10,000"
    ):
        read(text.format(longest + "x"))
