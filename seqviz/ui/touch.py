"""The server's end of web/touch.js: a row changed in the picture is written into the text."""

from dataclasses import dataclass, field, replace
from hashlib import sha256

import streamlit as st

from seqviz.batch import MAX_ROWS, MAX_STEPS, InputError
from seqviz.messages import Message, msg
from seqviz.reading import read_text
from seqviz.reading.result import Reading
from seqviz.ui import address
from seqviz.ui.rewriting import TypedRows
from seqviz.ui.source import LONG_TEXT, upload
from seqviz.ui.state import choose, current, language, tr

MOST_ADDED = 12  # tokens that one drag can add, past the longest row
NEW_ROW = 2  # tokens

_WORDS = {
    "length": msg("Length of sequence {b}", b="#"),
    "token": msg("Token {t} of sequence {b}", t="@", b="#"),
    "drag": msg("Drag, or use ← →, to change this row's length. Delete removes the row."),
    "edit": msg("Double-click, or press Enter, to edit"),
    "again": msg("Again to edit"),
    "hint": msg(
        "Drag the handle at a row's end to change its length. Point at a cell, or tap it, for its "
        "details."
    ),
    "add": msg("Add a sequence"),
    "remove": msg("Remove the sequence"),
}


@dataclass
class _LastEdit:
    number: int = 0
    refusal: Message | None = None
    pins: dict[str, str] = field(default_factory=dict)  # guesses that it had to hold in place


def _last_edit() -> _LastEdit:
    last: _LastEdit = st.session_state.setdefault("last_edit", _LastEdit())
    return last


def _is_typed() -> bool:
    return not upload() and len(current().seqs) <= LONG_TEXT


def _version() -> str:
    return sha256(ascii((current().seqs, current().options)).encode()).hexdigest()[:16]


def offer(reading: Reading | InputError) -> dict[str, object] | None:
    """What the browser needs to put handles on the picture, where the input allows them."""
    if isinstance(reading, InputError) or not _is_typed():
        return None
    if not (typed := TypedRows.of(current().seqs, reading)):
        return None
    last, most = _last_edit(), min(max(reading.lengths) + MOST_ADDED, MAX_STEPS)
    *following, new = typed.following(min(most, 4 * MOST_ADDED))
    return {
        "version": _version(),
        "rows": typed.rows,
        "following": following,
        "most": most,
        "newRow": new[:NEW_ROW] if len(following) < MAX_ROWS else None,
        "answered": last.number,
        "refusal": last.refusal.html(language()) if last.refusal else None,
        "words": {name: tr(word) for name, word in _WORDS.items()},
    }


def receive(key: str) -> None:
    """The callback of the player with this key."""
    if not (edit := st.session_state[key].get("edit")):
        return
    address.receive()  # typing that came with it goes first
    last = _last_edit()
    last.number, last.refusal = edit["number"], None
    try:
        _apply(edit["version"], edit["row"], edit["tokens"], last)
    except InputError as error:
        last.refusal = error.message


def _apply(version: str, b: int, tokens: list[str], last: _LastEdit) -> None:
    text, options = current().seqs, current().options
    is_current = _is_typed() and version == _version()
    if not (typed := TypedRows.of(text, read_text(text, options)) if is_current else None):
        raise InputError(msg("The text has changed meanwhile. Try again."))
    released = {name: None for name, pin in last.pins.items() if getattr(options, name) == pin}
    own = replace(options, **released)
    text, needed = typed.rewritten(b, tokens, own)
    settings = {name: getattr(needed, name) for name in ("unit", "format")}
    last.pins = {name: pin for name, pin in settings.items() if pin != getattr(own, name)}
    choose(seqs=text, **settings)
