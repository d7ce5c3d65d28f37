"""The limits, and files that are read in many chunks."""

import gzip
import io
import json
import tracemalloc
import zipfile

import pytest

from seqviz.batch import InputError
from seqviz.reading import Options, read, read_bytes, source
from seqviz.reading.limits import MAX_FILE_BYTES, MAX_SEQUENCES, MB
from seqviz.reading.tables import json_file

ROWS = [[n % 7 + 1] * (n % 40 + 1) for n in range(18_000)]


def zip_bomb(limit=MAX_FILE_BYTES):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", bytes(limit + 1))
    return data.getvalue()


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
        (lambda: b'id,text\n1,"a, b"\n2,c' + b"," * 60_000, "3 rows of up to 60,002 cells"),
        (lambda: b"[" * 9 + b"]" * 9, "8 deep"),
        (lambda: b"[" * 2 * MB, "8 deep"),
        (lambda: b'{"a":' * 9 + b"1" + b"}" * 9, "8 deep"),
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
    with pytest.raises(InputError, match="stand for more"):
        read("\n".join(lines))


def test_a_length_is_not_an_allocation():
    reading = read("[1000000000, 3]")
    assert reading.nbytes < 100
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
def test_a_large_file_is_streamed_with_progress(write):
    data, fractions = write(ROWS).encode(), []
    assert len(data) > MB
    reading = read_bytes(data, "data", Options(), fractions.append)
    assert reading.lengths == list(map(len, ROWS))
    assert reading.sequences[-50:] == ROWS[-50:]
    assert fractions and fractions == sorted(fractions) and fractions[-1] <= 1


@pytest.mark.parametrize(
    "text",
    [
        "  one two \n\n three\tfour  five\nsix",
        ">first gene\nACGT\nAC\n>second\n;note\nGGT\n",
        '[{"text": "a b", "n": 123456},\n {"text": "c \\u00e9", "n": 1.5e3}]',
        'id,text\n1,"a\nb"\n2,c',
    ],
)
def test_where_a_chunk_ends_makes_no_difference(text, monkeypatch):
    whole = read(text)
    for size in range(1, 12):
        monkeypatch.setattr(source, "CHUNK_BYTES", size)
        monkeypatch.setattr(json_file, "PIECE_BYTES", size)
        reading = read(text)
        assert (reading.sequences, reading.notes) == (whole.sequences, whole.notes)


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
        ('{"text": "a"', "Line 1102 is not valid JSON: premature EOF"),
        ('{"text": "\\ud800"}]', "Line 1102.*surrogate"),
        ('{"text":\n[1]}]', "Line 1102 has a list"),
        ('{"text": "a"}]\n[]', "Line 1103 goes on"),
    ],
)
def test_a_fault_in_large_json_is_named_with_its_line(ending, cause):
    text = "[\n" + f'{{"text": "{"a " * 500}"}},\n' * 1100 + ending
    with pytest.raises(InputError, match=cause):
        read_bytes(text.encode(), "a.json", Options())
