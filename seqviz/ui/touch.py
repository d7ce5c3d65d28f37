"""The server's end of web/touch.js: a row changed in the picture is written into the text."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Any

from seqviz.batch import MAX_ROWS, MAX_STEPS, InputError
from seqviz.messages import Message, msg
from seqviz.reading import read_text
from seqviz.reading.result import Reading
from seqviz.ui.rewriting import TypedRows
from seqviz.ui.source import LONG_TEXT, upload
from seqviz.ui.state import RowEdits, current, language, session, tr, update

MOST_ADDED = 12  # tokens that one drag can add, past the longest row
NEW_ROW = 2  # tokens
MOST_AHEAD = 200  # edits that the browser may be ahead of its picture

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
    refusal, most = session().row_edits.refusal, min(max(reading.lengths) + MOST_ADDED, MAX_STEPS)
    *following, new = typed.following(min(most, 4 * MOST_ADDED))
    return {
        "version": _version(),
        "rows": typed.rows,
        "following": following,
        "most": most,
        "newRow": new[:NEW_ROW] if len(following) < MAX_ROWS else None,
        "answered": session().answered,
        "refusal": refusal and {"number": refusal[0], "html": refusal[2].html(language())},
        "words": {name: tr(word) for name, word in _WORDS.items()},
    }


def refusal_from_elsewhere(path: str) -> Message | None:
    """Why an edit was not made, if the visitor has left its page meanwhile."""
    refusal = session().row_edits.refusal
    return refusal[2] if refusal and refusal[1] != path else None


def forget_refusal(unless_among: Collection[int]) -> None:
    """The browser repeats an edit until it has seen the answer."""
    last = session().row_edits
    if last.refusal and last.refusal[0] not in unless_among:
        last.refusal = None


def rewrite_row(number: int, edit: Mapping[str, Any]) -> None:
    last = session().row_edits
    if last.versions[-1:] != [_version()]:
        last.versions = [_version()]
    try:
        _apply(edit["version"], edit["row"], edit["tokens"], last)
    except InputError as error:
        last.refusal = last.refusal or (number, edit["path"], error.message)
        return
    # An edit made on an earlier picture still holds, unless a removal has moved the rows.
    last.versions = [*last.versions[-MOST_AHEAD:], _version()] if edit["tokens"] else []


def _apply(version: str, b: int, tokens: list[str], last: RowEdits) -> None:
    text, options = current().seqs, current().options
    is_current = _is_typed() and version in last.versions
    if not (typed := TypedRows.of(text, read_text(text, options)) if is_current else None):
        raise InputError(msg("The text has changed meanwhile. Try again."))
    released = {name: None for name, pin in last.pins.items() if getattr(options, name) == pin}
    own = replace(options, **released)
    text, needed = typed.rewritten(b, tokens, own)
    settings = {name: getattr(needed, name) for name in ("unit", "format")}
    last.pins = {name: pin for name, pin in settings.items() if pin != getattr(own, name)}
    update(seqs=text, **settings)
