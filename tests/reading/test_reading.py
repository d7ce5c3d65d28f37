"""The options that go in and the result that comes out."""

import numpy as np
import pytest

from seqviz.batch import InputError
from seqviz.reading import read
from seqviz.reading.options import Options


@pytest.mark.parametrize(
    "option",
    [
        {"format": "csv"},
        {"unit": ["word"]},
        {"header": "yes"},
        {"column": -1},
        {"batch_first": 1},
        {"padding_value": float("nan")},
        {"padding_value": 10**5000},
        {"frame_rate": 0},
    ],
    ids=range(8),
)
def test_a_bad_argument_is_named(option):
    with pytest.raises(InputError, match=f"^{next(iter(option))} must be"):
        read("a b", **option)


def test_a_path_is_a_file_and_a_string_is_text(tmp_path):
    path = tmp_path / "data.txt"
    path.write_text("a b\nc")
    assert read(path).lengths == [2, 1]
    assert len(read(str(path)).lengths) == 1
    for source in (tmp_path, tmp_path / "missing", b"a b"):
        with pytest.raises(InputError):
            read(source)


def test_options_that_do_not_apply_are_noted_and_left_unresolved():
    reading = read(
        "a b\nc", format="fasta", column=3, unit="number", padding_value=np.int64(7), frame_rate=50
    )
    assert reading.resolved == Options(format="lines", unit="word")
    assert "does not fit" in reading.notes[0]
    named = [note.split()[0] for note in reading.notes[1:]]
    assert named == ["column", "unit", "padding_value", "frame_rate"]


def test_sequences_act_as_a_list_of_lists():
    sequences = read("a b\nc").sequences
    assert sequences == [["a", "b"], ["c"]] != sequences[::-1]
    assert sequences[-1] == ["c"]
    assert repr(sequences) == "[['a', 'b'], ['c']]"
    assert repr(read("a b\n" * 99).sequences).endswith("... 89 more]")


def test_a_batch_is_the_chosen_rows_cut_short_with_their_pad_id():
    reading = read("tensor([[5, 6, 7], [8, -1, -1]])")
    batch = reading.batch([1, 0], 2)
    assert (batch.values, batch.pad_id) == (((8,), (5, 6)), -1)
    with pytest.raises(InputError, match="no sequence 2"):
        reading.batch([2], 2)
