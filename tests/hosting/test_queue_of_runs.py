"""Runs take turns, and none can hold the others up."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from seqviz.hosting import queue
from seqviz.hosting.queue import in_line, turn


def overtakes(meanwhile, wait):
    """Whether a second run gets through while the first is still busy."""
    passed = threading.Event()
    with ThreadPoolExecutor() as other, in_line(), meanwhile:
        other.submit(in_line()(passed.set))
        did_overtake = passed.wait(wait)
    assert passed.is_set()
    return did_overtake


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(queue, "PATIENCE_SECONDS", 600)


def test_a_run_waits_for_the_one_in_front(patient):
    assert not overtakes(nullcontext(), 0.1)


@pytest.mark.parametrize("is_light", [True, False])
def test_a_slow_job_leaves_the_line(patient, is_light):
    assert overtakes(turn(is_light=is_light), 30)


def test_a_run_that_hangs_is_passed(monkeypatch):
    monkeypatch.setattr(queue, "PATIENCE_SECONDS", 0.05)
    assert overtakes(nullcontext(), 30)


def test_a_run_that_fails_frees_the_line(patient):
    with pytest.raises(ZeroDivisionError), in_line():
        raise ZeroDivisionError
    with in_line():
        assert queue._last.began.is_set()


def test_a_slow_job_gives_way_to_the_line(patient, monkeypatch):
    monkeypatch.setattr(queue, "QUEUE_SECONDS", 0.05)
    with ThreadPoolExecutor() as other, in_line():
        refusal = other.submit(turn()(lambda: None)).exception()
    assert "busy" in str(refusal)
