"""One visitor's settings and language."""

from typing import Any

import streamlit as st

from seqviz.lessons.common.settings import Settings
from seqviz.messages import Message
from seqviz.ui.links import from_query


def begin_session() -> bool:
    """Take the settings from the address, on a visitor's first run. Says whether this is it."""
    if "settings" in st.session_state:
        return False
    st.session_state["settings"], st.session_state["complaints"] = from_query(
        st.query_params.to_dict()
    )
    return True


def current() -> Settings:
    settings: Settings = st.session_state["settings"]
    return settings


def update(**changes: Any) -> None:
    st.session_state["settings"] = current().changed(**changes)


def choose(**changes: Any) -> None:
    """The visitor's own change, after which complaints about their link have been seen."""
    update(**changes)
    st.session_state["complaints"] = []


def complaints() -> list[Message]:
    found: list[Message] = st.session_state["complaints"]
    return found


def language() -> str:
    return current().lang or ("zh" if (st.context.locale or "").startswith("zh") else "en")


def tr(message: Message | str) -> str:
    """For a widget's label. Streamlit reads labels as Markdown, so keep users' text out."""
    return message if isinstance(message, str) else message.text(language())
