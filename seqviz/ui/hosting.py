"""Tuning of the whole process, for a small server that many visitors share and for nothing else."""

import ctypes
import gc
import os
import sys
import threading

import streamlit as st
import torch

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
# Left alone, these libraries keep memory for every tensor shape and thread they have seen.
_SMALL_CACHES = {
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    "LRU_CACHE_CAPACITY": "32",
    "MKL_DISABLE_FAST_MM": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}

_tuned = threading.Event()


def is_hosted() -> bool:
    """Not started by the `seqviz` command, and visited by a browser, which `AppTest` is not."""
    return "--local" not in sys.argv and st.context.url is not None


def tune_if_hosted() -> None:
    if _tuned.is_set() or not is_hosted():
        return
    _tuned.set()
    for name, value in _SMALL_CACHES.items():
        os.environ.setdefault(name, value)
    torch.set_num_threads(1)
    # A small run gives up the GIL hundreds of times; it must not wait 5 ms to get it back.
    sys.setswitchinterval(0.0002)
    _glibc("mallopt", _M_ARENA_MAX, 2)  # each run is a thread, and each arena keeps its own peak
    _glibc("mallopt", _M_MMAP_THRESHOLD, 2**20)  # a file or a paste is given back as it is freed
    gc.set_threshold(20_000)  # a scene is thousands of objects, and few of them are in cycles
    gc.freeze()  # so that collections need not walk through all of torch


def release_memory() -> None:
    if _tuned.is_set():
        gc.collect()
        _glibc("malloc_trim", 0)


def _glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
