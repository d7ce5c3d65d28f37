"""One server has about one core for everybody, so expensive work takes turns."""

import ctypes
import gc
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import streamlit as st
import torch

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.ui.prose import show_error
from seqviz.ui.state import tr

QUEUE_SECONDS = 20

Result = TypeVar("Result")

_heavy = threading.RLock()
_experiment = threading.Lock()


@cache
def prepare_process() -> None:
    torch.set_num_threads(1)
    # Every torch call gives up the GIL. At the usual 5 ms, a light page that makes hundreds of
    # them would wait seconds behind one heavy page.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # so that collections need not walk through all of torch


def _busy() -> InputError:
    return InputError(
        msg("The server is busy with other visitors' large jobs. Try again in a moment.")
    )


@contextmanager
def turn() -> Iterator[None]:
    """Queue for the one place where large inputs are worked on."""
    if not _heavy.acquire(timeout=QUEUE_SECONDS):
        raise _busy()
    try:
        yield
    finally:
        _heavy.release()


def on_request(
    label: Message, inputs: Hashable, run: Callable[["Progress"], Result]
) -> Result | None:
    """A button for training or timing: one runs at a time on a server, and a second is refused.

    The result stays on the page for as long as `inputs` are the same.
    """
    key = f"result of {label.template}"
    if st.button(tr(label), icon=":material/play_arrow:"):
        try:
            st.session_state[key] = (inputs, _alone(run))
        except InputError as error:
            show_error(error)
    kept: tuple[Hashable, Result | None] = st.session_state.get(key, (None, None))
    return kept[1] if kept[0] == inputs else None


def remembered(name: str, inputs: Hashable, compute: Callable[[], Result]) -> Result:
    """This visitor's last result under `name`, computed again when `inputs` change."""
    if name not in st.session_state or st.session_state[name][0] != inputs:
        st.session_state[name] = (inputs, compute())
    result: Result = st.session_state[name][1]
    return result


def _alone(run: Callable[["Progress"], Result]) -> Result:
    if not _experiment.acquire(blocking=False):
        raise _busy()
    try:
        with turn(), Progress(msg("Running…")) as progress:
            return run(progress)
    finally:
        _experiment.release()
        give_memory_back()


class Progress:
    """A bar that appears at the first report, and goes when the work ends."""

    def __init__(self, label: Message) -> None:
        self._label, self._place = tr(label), st.empty()

    def __call__(self, fraction: float) -> None:
        self._place.progress(min(max(fraction, 0.0), 1.0), self._label)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self._place.empty()


def give_memory_back() -> None:
    """glibc keeps freed memory in each thread's arena, where the host still counts it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
