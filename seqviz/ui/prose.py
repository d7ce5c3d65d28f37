"""Text on the page. It goes out as escaped HTML, because Markdown would interpret users' tokens."""

import re
from functools import lru_cache
from html import escape
from typing import Literal

import streamlit as st
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from seqviz.batch import InputError
from seqviz.messages import LANGUAGE_TAGS, Message, code_in, msg
from seqviz.tensors.torch_error import TorchError, TorchInputError
from seqviz.ui.components import component, web_file
from seqviz.ui.state import language, tr

Tone = Literal["info", "good", "warning", "error"]

_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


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


def notice(*messages: Message, tone: Tone = "info", torch_error: TorchError | None = None) -> None:
    """With `torch_error`, torch's own words come first."""
    inner = f"<samp>{escape(torch_error.shortened)}</samp>" if torch_error else ""
    inner += " ".join(message.html(language()) for message in messages)
    _html("div", f"notice seqviz-{tone}", inner, "alert" if tone == "error" else "status")


def check(claim: Message, holds: bool) -> None:
    """A claim that was just tested on the learner's batch."""
    verdict = msg("{claim}: `{holds}`", claim=claim, holds=holds)
    notice(verdict, tone="good" if holds else "warning")


def show_error(error: InputError) -> None:
    torch_error = error.torch_error if isinstance(error, TorchInputError) else None
    if getattr(error, "choices", None):  # its own message is about the library's arguments
        notice(msg("Choose above how to read this input."), tone="warning")
    else:
        notice(error.message, tone="error", torch_error=torch_error)


def printed(value: object) -> None:
    """What Python would print."""
    _html("div", "printed", f"<samp>{escape(str(value))}</samp>")


def _highlighted(code: str) -> str:
    return str(highlight(code, _LEXER, _FORMATTER))


_remembered = lru_cache(maxsize=256)(_highlighted)


def source(code: str, key: str | None = None) -> None:
    """Not `st.code`, whose highlighter is 1.5 MB of script that holds up the first picture.

    With `key`, its Copy button outlives a change of the code, and so does a click that waits.
    """
    code = code_in(code, language())
    # Most lines are the same on every run. A docstring's lines only make sense together.
    pieces = re.findall(r'(?:"""[^"]*"""|[^\n])*\n?', code) if len(code) < 8_000 else [code]
    html = "".join(
        (_highlighted if len(each) > 400 else _remembered)(each) for each in pieces if each
    )
    data = {"html": html, "copy": tr(msg("Copy")), "copied": tr(msg("Copied"))}
    component("listing", css=web_file("listing.css"))(key=key, data=data)
