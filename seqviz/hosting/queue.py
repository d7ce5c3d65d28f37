"""A server has about one core and little memory for everybody, so work goes one at a time."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from seqviz.batch import InputError
from seqviz.hosting.tuning import release_memory, sharing_the_core
from seqviz.messages import msg

QUEUE_SECONDS = 20
PATIENCE_SECONDS = 4  # with the run in front. Much less, and each overtaking causes the next
_BUSY = msg("The server is busy with other visitors' large jobs. Try again in a moment.")

# A semaphore of one that its holder may take again: a page with a large batch can also train.
_large_job = threading.RLock()
# A batch of everyday size has a queue of its own, so that a class never waits for somebody's file.
_light_job = threading.RLock()


@dataclass
class _Place:
    began: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    deadline: float = 0


_last: _Place | None = None
_joining, _own = threading.Lock(), threading.local()


@contextmanager
def in_line() -> Iterator[None]:
    """For every run. Side by side they fight for the GIL, and each costs twice as much."""
    global _last
    place = _own.place = _Place()
    with _joining:
        before, _last = _last, place
    if before:
        before.began.wait()
        before.ended.wait(before.deadline - time.monotonic())
    place.deadline = time.monotonic() + PATIENCE_SECONDS
    place.began.set()
    try:
        yield
    finally:
        place.ended.set()


def leave_line() -> None:
    if place := getattr(_own, "place", None):
        place.ended.set()


@contextmanager
def turn(*, is_light: bool = False) -> Iterator[None]:
    """For a slow job, which leaves the line to the quick runs."""
    leave_line()
    queue = _light_job if is_light else _large_job
    deadline = time.monotonic() + QUEUE_SECONDS
    if not queue.acquire(timeout=QUEUE_SECONDS):
        raise InputError(_BUSY)
    try:
        while (last := _last) and not last.ended.is_set():  # a class comes first
            if not last.ended.wait(deadline - time.monotonic()):
                raise InputError(_BUSY)
        with sharing_the_core():
            yield
    finally:
        if not is_light:
            release_memory()
        queue.release()
