"""Random batches through real printing, and random text through the reader."""

import pickle
from contextlib import suppress

import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence

from seqviz.batch import InputError
from seqviz.lessons.mistakes.typed import read_array
from seqviz.reading import read, read_bytes, read_text
from seqviz.reading.options import FORMATS, Options


def batches(steps):
    return st.lists(st.lists(steps, min_size=1, max_size=9), min_size=2, max_size=18)


ids = batches(st.integers(2, 30_000))
quarters = st.integers(1, 400).map(lambda n: n / 4)  # these print exactly
frames = batches(st.lists(quarters, min_size=2, max_size=2))


def tensors(rows):
    return [torch.tensor(row) for row in rows]


@given(ids | frames)
def test_ragged_values(rows):
    for value in (tensors(rows), [np.array(row) for row in rows]):
        assert read(str(value)).sequences == rows


@given(ids | frames, st.booleans(), st.sampled_from([0, 0, -1]))
def test_padded_values(rows, batch_first, pad):
    padded = pad_sequence(tensors(rows), batch_first=batch_first, padding_value=pad)
    for text in (repr(padded), repr(padded.numpy()), str(padded.numpy())):
        assert read(text, batch_first=batch_first, padding_value=pad).sequences == rows
        assert read_array(text) == padded.tolist()
        if batch_first and pad == 0:
            assert read(text).sequences == rows


@given(ids | frames, st.booleans())
def test_packed_and_unpacked_values(rows, batch_first):
    packed = pack_sequence(tensors(rows), enforce_sorted=False)
    assert read(repr(packed)).sequences == rows
    unpacked = pad_packed_sequence(packed, batch_first, padding_value=1, total_length=19)
    assert read(repr(unpacked)).sequences == rows


def test_what_survives_torchs_elision():
    rows = [torch.rand(length, 300, requires_grad=True) + 1 for length in (2, 5, 4)]
    for value in (pack_sequence(rows, enforce_sorted=False), pad_sequence(rows, True), rows):
        assert "..." in repr(value)
        assert read(repr(value)).lengths == [2, 5, 4]


FRAGMENTS = [
    *"[](){},:;|\t\n\n \"'=#>-.\\a好01",
    *("[[", "]]", "[1, 2]", "[[1, 0], [2, 3]]", "[]", "...", "1e999", "nan", "None", "2.5", "'b'"),
    *("tensor(", "torch.Size(", "PackedSequence(", "batch_sizes=", "x = ", "x", "lengths", "mask"),
    *('{"text": ', '"duration": ', "id,text\n", "a\tB-X\n", ">>> ", "ACGT", "9" * 400),
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join) | st.text(max_size=30)
options = st.builds(
    Options,
    format=st.none() | st.sampled_from(list(FORMATS)),
    column=st.sampled_from([None, 0, 1, "x"]),
    header=st.none() | st.booleans(),
    unit=st.sampled_from([None, "word", "char", "number"]),
    batch_first=st.none() | st.booleans(),
    padding_value=st.sampled_from([None, 0, 1.5]),
)


@settings(max_examples=500)
@given(texts, options, st.sampled_from(["", "a.csv", "a.json", "a.conll", "a.fasta"]))
def test_any_text_is_refused_or_read_the_same_way_twice(text, options, name):
    def read_with(options):
        return read_bytes(text.encode(), name, options) if name else read_text(text, options)

    with suppress(InputError):
        read_array(text)
    try:
        reading = read_with(options)
    except InputError as error:
        assert str(pickle.loads(pickle.dumps(error))).endswith(".")
        return
    again = pickle.loads(pickle.dumps(read_with(reading.resolved)))
    assert (again.lengths, again.sequences) == (reading.lengths, reading.sequences)
    if reading.sequences is not None:
        assert list(map(len, reading.sequences)) == reading.lengths
    with suppress(InputError):
        assert reading.batch([0], 3).lengths == [min(reading.lengths[0], 3)]
