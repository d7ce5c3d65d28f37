import threading

import pytest

from seqviz.hosting import queue
from tests.running import captions, prose, ran, visit


@pytest.fixture
def busy_server(monkeypatch):
    monkeypatch.setattr(queue, "QUEUE_SECONDS", 0.01)
    taken, done = threading.Event(), threading.Event()

    def large_job():
        with queue.turn():
            taken.set()
            done.wait()

    worker = threading.Thread(target=large_job)
    worker.start()
    taken.wait()
    yield
    done.set()
    worker.join()


def test_only_large_batches_wait_for_a_large_job(busy_server):
    assert "[2, 1]" in captions(visit("walkthrough", seqs="a b\nc"))
    assert "(B=32, T=20)" in captions(visit("pad", seqs=("a " * 20 + "\n") * 32))
    assert "The server is busy" in prose(visit("pack", seqs="a " * 400))


def test_an_experiment_waits_too(busy_server):
    app = visit("generate")
    assert "The server is busy" in prose(ran(app.button[0].click()))


def test_a_large_job_does_not_wait_for_itself(monkeypatch):
    monkeypatch.setattr(queue, "QUEUE_SECONDS", 0.01)
    with queue.turn(), queue.turn():
        assert "The server is busy" in prose(visit("pack", seqs="a " * 400))
    assert captions(visit("pack", seqs="a " * 400))
