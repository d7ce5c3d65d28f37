"""Text on the page. It goes out as escaped HTML, because Markdown would interpret users' tokens."""

from html import escape
from typing import Literal

import streamlit as st

from seqviz.batch import InputError
from seqviz.lessons.refusal import Refusal, RefusedError
from seqviz.messages import LANGUAGE_TAGS, Message, msg
from seqviz.ui.state import language

Tone = Literal["info", "good", "warning", "error"]


def _html(tag: str, style: str, inner: str, role: str = "") -> None:
    attributes = f'class="seqviz-{style}" lang="{LANGUAGE_TAGS[language()]}"'
    attributes += f' role="{role}"' if role else ""
    st.html(f"<{tag} {attributes}>{inner}</{tag}>")


def heading(message: Message, level: int = 2) -> None:
    _html(f"h{level}", "heading", message.html(language()))


def say(*messages: Message) -> None:
    _html("p", "text", " ".join(message.html(language()) for message in messages))


def aside(*messages: Message) -> None:
    _html("p", "aside", " ".join(message.html(language()) for message in messages))


def notice(*messages: Message, tone: Tone = "info", refusal: Refusal | None = None) -> None:
    """With `refusal`, torch's own words come first."""
    inner = f"<samp>{escape(refusal.shortened)}</samp>" if refusal else ""
    inner += " ".join(message.html(language()) for message in messages)
    _html("div", f"notice seqviz-{tone}", inner, "alert" if tone == "error" else "status")


def check(claim: Message, holds: bool) -> None:
    """A claim that was just tested on the learner's batch."""
    verdict = msg("{claim}: `{holds}`", claim=claim, holds=holds)
    notice(verdict, tone="good" if holds else "warning")


def show_error(error: InputError) -> None:
    refusal = error.refusal if isinstance(error, RefusedError) else None
    notice(error.message, tone="error", refusal=refusal)


def printed(value: object) -> None:
    """What Python would print."""
    st.code(str(value), language=None, wrap_lines=True)


def source(code: str) -> None:
    st.code(code, language="python", wrap_lines=True)
