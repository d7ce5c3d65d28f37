"""Tuning of the whole process, for a small server that many visitors share and for nothing else."""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
# Left alone, these libraries keep memory for every tensor shape and thread they have seen.
_SMALL_CACHES = {
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    "LRU_CACHE_CAPACITY": "32",
    "MKL_DISABLE_FAST_MM": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}

# Seconds until a thread must give up the GIL. If seldom, a run's messages leave in a few bundles.
_SELDOM, _OFTEN = 0.02, 0.0002

_tuned = threading.Event()
_slow_jobs: set[object] = set()


def is_hosted() -> bool:
    return _tuned.is_set()


def start_hosting() -> None:
    if _tuned.is_set():
        return
    _tuned.set()
    for name, value in _SMALL_CACHES.items():
        os.environ.setdefault(name, value)
    _set_switching()
    _glibc("mallopt", _M_ARENA_MAX, 2)  # each run is a thread, and each arena keeps its own peak
    _glibc("mallopt", _M_MMAP_THRESHOLD, 2**20)  # a file or a paste is given back as it is freed
    gc.set_threshold(20_000)  # a scene is thousands of objects, and few of them are in cycles
    import torch

    torch.set_num_threads(1)
    gc.freeze()  # so that collections need not walk through all of torch


@contextmanager
def sharing_the_core() -> Iterator[None]:
    """For a slow job. A quick run gives up the GIL hundreds of times, and must soon get it back."""
    _slow_jobs.add(job := object())
    _set_switching()
    try:
        yield
    finally:
        _slow_jobs.discard(job)
        _set_switching()


def _set_switching() -> None:
    if _tuned.is_set():
        sys.setswitchinterval(_OFTEN if _slow_jobs else _SELDOM)


def release_memory() -> None:
    if _tuned.is_set():
        gc.collect()
        _glibc("malloc_trim", 0)


def _glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
