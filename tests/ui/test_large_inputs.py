import pytest

from seqviz import InputError, read
from seqviz.ui import large_inputs
from seqviz.ui.large_inputs import GRACE_SECONDS, LargeInputs


@pytest.fixture
def store():
    store = LargeInputs()
    store.put_upload("ana", b"one two\nthree")
    store.put_upload("bo", b"x y z")
    yield store
    store.sweep(lambda visitor: False, now=float("inf"))


def test_each_visitor_has_their_own(store):
    assert (store.upload("ana"), store.upload("bo")) == (b"one two\nthree", b"x y z")
    store.keep("ana", "by word", read("one two\nthree"))
    assert store.recall("bo", "by word") is None
    assert store.recall("ana", "by word").lengths == [2, 1]
    assert store.recall("ana", "by character") is None


def test_an_upload_goes_once_its_visitor_has_stayed_away(store):
    store.sweep(lambda visitor: True, now=0)
    assert not store.sweep(lambda visitor: visitor == "bo", now=GRACE_SECONDS - 1)
    assert store.sweep(lambda visitor: visitor == "bo", now=GRACE_SECONDS + 1)
    with pytest.raises(InputError, match="no longer here"):
        store.upload("ana")
    assert store.upload("bo") == b"x y z"


def test_over_budget_the_oldest_reading_is_dropped_and_its_file_stays(store, monkeypatch):
    monkeypatch.setattr(large_inputs, "MAX_READING_BYTES", 1)
    store.keep("ana", 1, read("one two"))
    store.keep("bo", 1, read("x y z"))
    assert store.recall("ana", 1) is None and store.recall("bo", 1).lengths == [3]
    assert store.upload("ana") == b"one two\nthree"


def test_a_full_server_refuses_politely_but_lets_a_visitor_replace_theirs(store, monkeypatch):
    monkeypatch.setattr(large_inputs, "MAX_UPLOADS", 2)
    with pytest.raises(InputError, match="too many uploads"):
        store.put_upload("cy", b"hello there")
    store.keep("ana", 1, read("one two"))
    store.put_upload("ana", b"a b c d")
    assert store.upload("ana") == b"a b c d" and store.recall("ana", 1) is None
