import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from seqviz import read
from seqviz.lessons.common.settings import DEFAULTS
from seqviz.ui import scheduling, source
from seqviz.ui.page import PageContext


def test_visitors_in_the_queue_hold_nobody_else_up(monkeypatch):
    monkeypatch.setattr(source, "upload_name", lambda: None)
    for module in ("source", "page"):
        monkeypatch.setattr(f"seqviz.ui.{module}.current", lambda: DEFAULTS)
    queueing, take_turn = threading.Semaphore(0), PageContext.take_turn
    monkeypatch.setattr(
        PageContext, "take_turn", lambda self: (queueing.release(), take_turn(self))
    )

    def lengths(text):
        with scheduling.light_run(), ExitStack() as held:
            return PageContext("pad", {}, read(text), held).batch.lengths

    with ThreadPoolExecutor(8) as pool:
        with scheduling.turn():
            heavy = [pool.submit(lengths, "a " * 400) for _ in range(scheduling.LIGHT_RUNS + 1)]
            assert all(queueing.acquire(timeout=10) for _ in heavy)
            assert pool.submit(lengths, "a b\nc").result(timeout=10) == [2, 1]
            assert not any(job.done() for job in heavy)
        assert [job.result() for job in heavy] == [[400]] * len(heavy)
