"""Scenes, charts, tables and downloads, put on the page."""

import pickle
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from seqviz.draw.export import player_style
from seqviz.hosting.queue import turn
from seqviz.messages import Message
from seqviz.ui.components import component, web_file
from seqviz.ui.state import tr


def download(
    kind: str, label: Message, name: str, build: Callable[..., str | bytes], *arguments: object
) -> None:
    """`build(*arguments)` runs on the click, in another thread, without the session.

    Streamlit keeps a button for minutes after its visitor has gone. So this one holds only its
    compressed arguments, and `build` must not be a page's own function, which holds the page.
    """
    built = partial(_build, build, zlib.compress(pickle.dumps(arguments), 1))
    icon = ":material/download:"
    st.download_button(tr(label), built, name, key=f"export_{kind}", on_click="ignore", icon=icon)


def _build(build: Callable[..., str | bytes], packed: bytes) -> str | bytes:
    arguments = pickle.loads(zlib.decompress(packed))  # our own bytes, never a visitor's
    with nullcontext() if build is str else turn():
        return build(*arguments)


def chart(figure: Any, description: Message) -> None:
    config = {"displayModeBar": False}
    st.plotly_chart(figure, config=config, alt=tr(description), key=str(description))


def table(columns: Mapping[Message | str, Sequence[object]]) -> None:
    import pandas as pd  # a second of start-up that most first screens do not need

    frame = pd.DataFrame({tr(name): values for name, values in columns.items()})
    st.dataframe(frame, hide_index=True, placeholder="–")


def mount(payload: str, key: str, **page: object) -> None:
    style = player_style() + web_file("touch.css") + web_file("picks.css")
    component("player", css=style)(key=key, data={"scene": payload, **page})
