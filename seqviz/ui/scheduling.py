"""A server has about one core and little memory for everybody, so large jobs go one at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.ui.hosting import release_memory

QUEUE_SECONDS = 20

# A semaphore of one that its holder may take again: a page with a large batch can also train.
_large_job = threading.RLock()
# A batch of everyday size has a queue of its own, so that a class never waits for somebody's file.
_light_job = threading.RLock()


@contextmanager
def turn(*, is_light: bool = False) -> Iterator[None]:
    queue = _light_job if is_light else _large_job
    if not queue.acquire(timeout=QUEUE_SECONDS):
        raise InputError(
            msg("The server is busy with other visitors' large jobs. Try again in a moment.")
        )
    try:
        yield
    finally:
        release_memory()
        queue.release()
