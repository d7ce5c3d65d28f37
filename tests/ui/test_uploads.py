import pytest

from seqviz import InputError
from seqviz.reading import Options
from seqviz.ui import uploads
from seqviz.ui.uploads import GRACE_SECONDS, Uploads


@pytest.fixture
def store():
    store = Uploads()
    store.put("ana", "a.txt", b"one two\nthree")
    store.put("bo", "b.txt", b"x y z")
    yield store
    store.sweep(lambda visitor: False, now=float("inf"))


def test_each_visitor_has_their_own(store):
    assert store.read("ana", Options()).lengths == [2, 1]
    assert store.read("bo", Options(unit="char")).lengths == [5]
    assert store.remembered("ana", Options()).lengths == [2, 1]
    assert store.remembered("ana", Options(unit="char")) is None
    assert isinstance(store.read("cy", Options()), InputError)


def test_an_upload_goes_once_its_visitor_has_stayed_away(store):
    store.sweep(lambda visitor: True, now=0)
    assert not store.sweep(lambda visitor: visitor == "bo", now=GRACE_SECONDS - 1)
    assert store.sweep(lambda visitor: visitor == "bo", now=GRACE_SECONDS + 1)
    assert "no longer here" in str(store.read("ana", Options()))
    assert store.read("bo", Options()).lengths == [3]


def test_over_budget_the_oldest_reading_is_dropped_and_can_be_read_again(store, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_READING_BYTES", 1)
    store.read("ana", Options())
    store.read("bo", Options())
    assert store.remembered("ana", Options()) is None
    assert store.read("ana", Options()).lengths == [2, 1]


def test_a_full_server_refuses_politely_but_lets_a_visitor_replace_theirs(store, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOADS", 2)
    with pytest.raises(InputError, match="too many uploads"):
        store.put("cy", "c.txt", b"hello there")
    store.put("ana", "new.txt", b"a b c d")
    assert store.read("ana", Options()).lengths == [4]
