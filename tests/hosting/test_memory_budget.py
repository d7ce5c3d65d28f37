"""What keeps one visitor from using up a hosted server."""

import gzip
import sys
import time
from functools import partial

import pytest
from streamlit.testing.v1 import AppTest

from scripts.bench.hostile import workbook
from scripts.serving import ROOT
from seqviz.batch import InputError
from seqviz.hosting import memory_budget
from seqviz.hosting.child_process import read_in_child
from seqviz.reading import read_bytes, read_text
from seqviz.reading.options import Options
from seqviz.subwords import TOKENIZERS
from tests.reading.test_subwords import read_or_skip
from tests.running import alerts, prose, ran, visit

pytestmark = pytest.mark.slow
PATIENCE = 60  # seconds; these tests do not measure speed
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="memory is capped on Linux only")


@pytest.fixture
def hosted(monkeypatch):
    monkeypatch.setattr(memory_budget, "is_hosted", lambda: True)
    monkeypatch.setattr(memory_budget, "READING_SECONDS", PATIENCE)
    monkeypatch.setattr(memory_budget, "_kept", type(memory_budget._kept)())


def uploading(name, data):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=PATIENCE)
    app.session_state["uploader_fold"] = True
    return ran(ran(app).file_uploader[0].set_value((name, data, "text/plain")))


@pytest.mark.parametrize(
    "read",
    [
        partial(read_text, "cats nap 🙂\n猫 睡\nYes", Options()),
        partial(read_text, "tensor([[4, 5, 0], [7, 0, 0], [1, 2, 3]])", Options()),
        partial(read_bytes, b"EU\tB-ORG\nsays\tO\n\nYes\tO\n", "a.conll", Options()),
        partial(read_bytes, b"length\n3\n5\n", "a.csv", Options()),
        partial(read_bytes, workbook(""), "a.xlsx", Options()),
    ],
)
def test_a_reading_in_a_child_process_is_the_same_reading(read):
    (found, _), wanted = read_in_child(read, PATIENCE, 100), read()
    assert (found.resolved, found.notes) == (wanted.resolved, wanted.notes)
    assert (found.sequences, found.lengths) == (wanted.sequences, wanted.lengths)
    rows = range(len(wanted.lengths))
    assert found.batch(rows, 9) == wanted.batch(rows, 9)


def test_a_refusal_comes_back_with_its_cause():
    with pytest.raises(InputError, match="gzip file is damaged"):
        read_in_child(partial(read_bytes, b"\x1f\x8b..", "a.gz", Options()), PATIENCE, 100)


def test_a_slow_reading_is_ended():
    with pytest.raises(InputError, match=r"more than the 0\.5 seconds"):
        read_in_child(partial(time.sleep, PATIENCE), 0.5, 100)


@on_linux
@pytest.mark.parametrize("pack", [gzip.compress, lambda text: workbook(text.decode())])
def test_a_small_file_that_stands_for_a_huge_one_is_refused_for_its_memory(pack):
    with pytest.raises(InputError, match="more than the 40 MB of memory"):
        read_in_child(partial(read_bytes, pack(b"a " * 20_000_000), "a", Options()), PATIENCE, 40)


@on_linux
def test_uploads_pastes_and_pasted_calls_are_all_read_within_the_budget(hosted, monkeypatch):
    assert "2 sequences" in prose(uploading("a.txt", b"a b\nc d e"))
    monkeypatch.setattr(memory_budget, "BUDGET", 0)
    monkeypatch.setattr(memory_budget, "LEAST_FOR_READING", memory_budget.MB)
    lists = str([[1]] * 15_000)
    for app in (
        uploading("a.txt", b"a b\n" * 900_000),
        visit("pad", seqs=lists),
        visit("mistakes", tab="call", tensor=lists, lengths="[1]"),
    ):
        assert "more than the 1 MB of memory" in alerts(app)[0]


@pytest.mark.parametrize("unit", TOKENIZERS)
def test_tokens_are_counted_without_a_second_tokenizer(hosted, monkeypatch, unit):
    text = "id,text\n" + "1,Unbelievable naïve cats nap\n2,Yes\n" * 2_000
    wanted = read_or_skip(text, unit)
    monkeypatch.setattr(memory_budget, "BUDGET", 0)
    options = memory_budget.for_budget(Options(unit=unit))
    found = memory_budget.read_in_budget(read_text, text, options)
    assert (found.lengths, found.resolved) == (wanted.lengths, wanted.resolved)
    assert found.batch([0, 1], 99) == wanted.batch([0, 1], 99)


def test_counting_is_ended_in_time_but_not_within_a_megabyte(monkeypatch):
    monkeypatch.setattr(memory_budget, "READING_SECONDS", -1)
    deadline = memory_budget._Deadline()
    deadline("a" * 2**20)
    with pytest.raises(InputError, match="takes more than"):
        deadline("a")


def test_what_visitors_keep_is_capped_and_freed_when_they_go(hosted):
    class Visitor:
        pass

    first, second, large = Visitor(), Visitor(), memory_budget.MOST_KEPT
    assert memory_budget.keep(first, large)
    assert memory_budget.keep(first, large), "a file takes the place of its visitor's last one"
    assert not memory_budget.keep(second, large // 2)
    assert memory_budget.keep(second, memory_budget.ALWAYS_KEPT)
    del first
    assert memory_budget.keep(second, large)


def test_what_a_small_file_unpacks_to_counts_too(hosted, monkeypatch):
    monkeypatch.setattr(memory_budget, "MOST_KEPT", 200_000)
    [alert] = alerts(uploading("a.txt.gz", gzip.compress(b"a b c\n" * 50_000)))
    assert "holds as much of its visitors' data as it can" in alert


def test_a_file_that_left_the_uploader_is_let_go_at_once():
    app = uploading("a.txt", b"a b\nc")
    former = app.session_state["uploader"]
    assert former.getvalue() == b"a b\nc"
    app.session_state["uploader_fold"] = True
    assert "3 sequences" in prose(
        ran(app.file_uploader[0].set_value(("b", b"a b\nc\nd", "text/plain")))
    )
    assert former.getvalue() == b""
