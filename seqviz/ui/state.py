"""One visitor's settings and language."""

import threading
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from seqviz.messages import Message
from seqviz.settings.table import Settings


@dataclass
class RowEdits:
    """What ui/touch.py remembers of the edits made in the picture."""

    versions: list[str] = field(default_factory=list)  # of the text, since rows last moved
    pins: dict[str, str] = field(default_factory=dict)  # guesses that they had to hold in place
    refusal: tuple[int, str, Message] | None = None  # the edit's number, its page, and why


@dataclass(eq=False)
class Session:
    token: str  # tells the browser when the server has forgotten it
    settings: Settings
    complaints: list[Message]  # about the link
    upload: str | None = None  # the id of the uploaded file, while it is the input
    offered: str | None = None  # the id of the last file that was read, or refused
    refusal: tuple[tuple[Message, ...], tuple[int, int]] | None = None  # why, and at which edit
    answered: int = 0  # the number of the browser's last edit
    revision: int = 0  # counts the changes made here, each of which the browser adds to its history
    told: dict[str, Any] = field(default_factory=dict)  # by the browser, besides the settings
    row_edits: RowEdits = field(default_factory=RowEdits)
    page: str = ""
    arrivals: int = 0  # counts the changes of page
    lock: threading.Lock = field(default_factory=threading.Lock)


_thread = threading.local()  # a thread serves one visitor


def session() -> Session:
    """A run asks a hundred times, and `st.session_state` is slow."""
    if not hasattr(_thread, "session"):
        _thread.session = st.session_state["session"]
    found: Session = _thread.session
    return found


def current() -> Settings:
    return session().settings


def update(**changes: Any) -> None:
    """A correction, which adds nothing to the browser's history."""
    own = session()
    own.settings = own.settings.changed(**changes)


def choose(**changes: Any) -> None:
    """A change that only the server can make, such as taking an upload. Back undoes it."""
    own = session()
    own.settings, own.complaints = own.settings.changed(**changes), []
    own.revision += 1


def is_narrow() -> bool:
    """Whether to draw for a phone: a guess, until the player has measured its place."""
    is_mobile = "Mobi" in st.context.headers.get("User-Agent", "")
    return bool(session().told.get("narrow", is_mobile))


def is_hiding_answers() -> bool:
    """As of the browser's last request: pressing the button causes none."""
    return bool(session().told.get("hide"))


def language() -> str:
    return current().lang or ("zh" if (st.context.locale or "").startswith("zh") else "en")


def tr(message: Message | str) -> str:
    """Streamlit reads its own widgets' labels as Markdown, so keep users' text out of those."""
    return message if isinstance(message, str) else message.text(language())
