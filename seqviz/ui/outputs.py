"""Scenes, charts, tables and downloads, put on the page."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from seqviz.messages import Message
from seqviz.ui.components import component
from seqviz.ui.state import language, tr
from seqviz.ui.work import turn
from seqviz.views.export import player_script, player_style
from seqviz.views.scene import Scene


def download(kind: str, label: Message, name: str, build: Callable[[], str | bytes]) -> None:
    """`build` runs on the click, in another thread, so it must not look at the session."""

    def built() -> str | bytes:
        with turn():
            return build()

    icon = ":material/download:"
    st.download_button(tr(label), built, name, key=f"export_{kind}", on_click="ignore", icon=icon)


def chart(figure: Any, description: Message) -> None:
    config = {"displayModeBar": False}
    st.plotly_chart(figure, config=config, alt=tr(description), key=str(description))


def table(columns: Mapping[Message | str, Sequence[object]]) -> None:
    import pandas as pd  # a second of start-up that most first screens do not need

    frame = pd.DataFrame({tr(name): values for name, values in columns.items()})
    st.dataframe(frame, hide_index=True)


def mount(scene: Scene, key: str, **page: object) -> None:
    player = component("player", js_before=player_script(), css=player_style())
    # As text, so that the browser can tell at a glance whether the scene has changed.
    payload = json.dumps(scene.payload(language()), ensure_ascii=False, separators=(",", ":"))
    player(key=key, data={"scene": payload, **page})
