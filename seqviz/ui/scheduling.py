"""One server has about one core for everybody, so runs take turns.

Threads share the GIL, and the thread that sends every visitor's page gives it up at each write.
With many runs going at once it starves, and everybody waits. So only a few light runs go at a
time, beside at most one heavy job, which stands back for them.
"""

import ctypes
import gc
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from seqviz.batch import InputError
from seqviz.messages import msg

LIGHT_RUNS = 2
QUEUE_SECONDS = 20
LONGEST_DEFERENCE = 1  # a heavy job waits this long for a quiet moment, then goes on anyway
_M_ARENA_MAX = -8
# Left alone, these libraries keep memory for every tensor shape and thread they have seen.
_SMALL_CACHES = {
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    "LRU_CACHE_CAPACITY": "32",
    "MKL_DISABLE_FAST_MM": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}

_light = threading.Semaphore(LIGHT_RUNS)
_heavy = threading.Lock()
_light_threads: set[int] = set()  # running or waiting
_mine = threading.local()


def _glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


@cache
def prepare_process() -> None:
    for name, value in _SMALL_CACHES.items():
        os.environ.setdefault(name, value)
    torch.set_num_threads(1)
    # A light run gives up the GIL hundreds of times; it must not wait 5 ms to get it back.
    sys.setswitchinterval(0.0002)
    _glibc("mallopt", _M_ARENA_MAX, 2)  # each run is a thread, and each arena keeps its own peak
    gc.freeze()  # so that collections need not walk through all of torch


def give_memory_back() -> None:
    gc.collect()
    _glibc("malloc_trim", 0)


def busy() -> InputError:
    return InputError(
        msg("The server is busy with other visitors' large jobs. Try again in a moment.")
    )


def _enter_light() -> None:
    _light_threads.add(threading.get_ident())
    # The limit is for throughput only, so a stuck run must not stop the others.
    _mine.has_place = _light.acquire(timeout=QUEUE_SECONDS)


def _leave_light() -> None:
    _light_threads.discard(threading.get_ident())
    if _mine.has_place:
        _light.release()


@contextmanager
def light_run() -> Iterator[None]:
    _enter_light()
    try:
        yield
    finally:
        _leave_light()


@contextmanager
def standing_aside() -> Iterator[None]:
    """For a light run that is about to wait: others may have its place."""
    was_light = threading.get_ident() in _light_threads
    if was_light:
        _leave_light()
    try:
        yield
    finally:
        if was_light:
            _enter_light()


def give_way() -> None:
    """A heavy job calls this where it can pause."""
    deadline = time.monotonic() + LONGEST_DEFERENCE
    while getattr(_mine, "has_turn", False) and _light_threads and time.monotonic() < deadline:
        time.sleep(0.01)


@contextmanager
def turn() -> Iterator[None]:
    """Queue for the one place where large inputs are worked on."""
    if getattr(_mine, "has_turn", False):
        yield
        return
    with standing_aside():
        if not _heavy.acquire(timeout=QUEUE_SECONDS):
            raise busy()
        _mine.has_turn = True
        try:
            give_way()
            yield
        finally:
            give_memory_back()
            _mine.has_turn = False
            _heavy.release()
