"""Slow work as a page sees it: a result that is remembered, a button, a progress bar."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from seqviz.batch import InputError
from seqviz.hosting.queue import turn
from seqviz.messages import Message, msg
from seqviz.ui.prose import show_error
from seqviz.ui.state import tr

Result = TypeVar("Result")


def on_request(
    label: Message, inputs: Hashable, run: Callable[["Progress"], Result]
) -> Result | None:
    """A button for training or timing, which wait their turn with other large jobs.

    The result stays on the page for as long as `inputs` are the same.
    """
    key = f"result of {label.template}"
    if st.button(tr(label), icon=":material/play_arrow:"):
        try:
            with turn(), Progress(msg("Running…")) as progress:
                st.session_state[key] = (inputs, run(progress))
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
