"""JSON, CoNLL and FASTA."""

import json

import pytest

from seqviz.batch import InputError
from seqviz.reading import read, read_bytes
from seqviz.reading.options import Options

RECORDS = [{"id": 10**18, "text": "a b"}, {"id": 2, "text": "c"}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps({"version": 1, "data": RECORDS}, indent=2),
        "\n".join(map(json.dumps, RECORDS)),
        str(RECORDS),
        '{"text": ["a b", "c"], "label": [0, 1]}',
        '{"text": {"0": "a b", "1": "c"}, "label": {"0": 0, "1": 1}}',
        '{"u1": {"text": "a b"}, "u2": {"text": "c"}}',
        '{"tokens": ["a", "b"], "ner_tags": [0, 1]}\n{"tokens": ["c"], "ner_tags": [0]}',
        '{"pair": {"en": "a b"}}\n\n{"pair": {"en": null}}\n{"pair": {"en": "c"}}',
        "-DOCSTART- -X- O\n\na DT O\nb NN B-LOC\n\nc UH O\n",
        "a\tB-ORG\nb\tO\n\n\nc\tB-PER",
        "# text = ab\n1-2\tab"
        + "\t_" * 8
        + "\n1\ta"
        + "\t_" * 8
        + "\n2\tb"
        + "\t_" * 8
        + "\n2.1\tx"
        + "\t_" * 8
        + "\n\n1\tc"
        + "\t_" * 8,
    ],
    ids=range(12),
)
def test_many_containers_of_two_sentences(text):
    assert read(text).sequences == [["a", "b"], ["c"]]


def test_a_speech_manifest_gives_frames():
    text = '{"duration": 0.29, "text": "a b"}\n{"duration": 2, "text": "c"}'
    assert read(text).lengths == [29, 200]
    assert "100 frames" in " ".join(read(text).notes)
    assert read(text, frame_rate=16_000).lengths == [4640, 32_000]
    assert read(text, column="text").lengths == [2, 1]


def test_padded_records_are_cut_by_their_mask_or_their_zeros():
    masked = '{"input_ids": [5, 1], "attention_mask": [1, 0]}\n'
    assert read(masked * 2).sequences == [[5], [5]]
    assert read('{"ids": [5, 0]}\n{"ids": [6, 7]}').sequences == [[5], [6, 7]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"text": "a"}\n{"text": "b"', "line 2 is never closed"),
        ('{"text": "a"}\n{"text": "\\ud800"}', "Line 2.*surrogate"),
        ('{"duration": 1}\n{"duration": -1}', "Line 2.*negative"),
        ('{"x": [[1, 2]]}\n{"x": [[1]]}', "Line 2 has .1. in place of a frame of width 2"),
    ],
)
def test_bad_records_are_refused_by_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_fasta_joins_wrapped_lines_and_keeps_an_empty_record():
    reading = read(">one gene\nACGT\nac\n\n>none\n>two\nGG")
    assert reading.sequences == [list("ACGTac"), [], list("GG")]


def test_a_conll_column_can_be_chosen():
    data = b"New York\tB-LOC\n#\tO\n"
    assert read_bytes(data, "a.conll", Options()).sequences == [["New York", "#"]]
    assert read_bytes(data, "a.conll", Options(column=1)).sequences == [["B-LOC", "O"]]


def test_a_trailing_comma_is_allowed_and_text_like_it_is_kept():
    text = '{"version": 1, "data": [{"text": "a ,] NaN",}, {"text": "c"},\n],}'
    assert read(text).sequences == [["a", ",]", "NaN"], ["c"]]


@pytest.mark.parametrize("number", ["9" * 5000, "-Infinity"], ids=["huge", "infinite"])
def test_an_unusable_number_in_json_is_named(number):
    with pytest.raises(InputError, match=r"Line 2 has -?inf"):
        read(f'[{{"ids": [0.{"5" * 5000}]}},\n{{"ids": [{number}]}}]')
