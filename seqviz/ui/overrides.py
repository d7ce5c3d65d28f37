"""The controls that correct a reading. Each shows what was guessed, until it is changed."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from seqviz.batch import InputError
from seqviz.messages import msg, verbatim
from seqviz.reading.options import FORMATS, UNITS, Options
from seqviz.reading.result import Reading
from seqviz.settings.table import GUESSED, reading_settings
from seqviz.ui import widgets
from seqviz.ui.state import choose, current, tr

_AUTOMATIC = msg("Automatic")
_HEADERS = {True: msg("Is a header"), False: msg("Is data")}
_LAYOUTS = {"batch_first": msg("Rows are sequences"), "time_major": msg("Columns are sequences")}


def are_set() -> bool:
    return any(getattr(current(), name) is not None for name in GUESSED)


def general(found: Reading | InputError) -> None:
    if (
        isinstance(found, InputError)
        or found.resolved.unit
        or found.resolved.group_by
        or current().unit
    ):
        widgets.select("unit", msg("Split into"), {None: _AUTOMATIC, **UNITS})
    widgets.select("format", msg("Format"), {None: _AUTOMATIC, **FORMATS})


def particular(found: Reading | InputError) -> None:
    """Those of a table or a tensor."""
    resolved = found.resolved if isinstance(found, Reading) else Options()
    guessed, preview = reading_settings(resolved), getattr(found, "preview", None)
    shown = {
        name: own if (own := getattr(current(), name)) is not None else value
        for name, value in guessed.items()
    }
    is_table = bool(preview and preview.names) and resolved.format != "conll"

    def menu(name: str, label: widgets.Label, options: Mapping[Any, widgets.Label]) -> None:
        automatic = {None: _AUTOMATIC} if shown[name] not in options else {}
        widgets.select(name, label, {**automatic, **options}, shown[name])

    if len(sheets := getattr(found, "sheets", ())) > 1:
        menu("sheet", msg("Sheet"), {name: verbatim(name) for name in sheets})
    names = preview.names if preview and is_table else getattr(found, "columns", ())
    if is_table and len(names) > 1:
        taken, keys = (str(shown[name] or "").split("\t") for name in ("column", "group_by"))
        widgets.several("column", msg("Columns to read"), names, taken, _AUTOMATIC, when_empty=None)
        widgets.several(
            "group_by", msg("Group rows by"), names, keys, msg("Nothing"), when_empty=""
        )
    elif len(names) > 1:
        menu("column", msg("Column"), {name: verbatim(name) for name in names})
    if shown["header"] is not None or (is_table and isinstance(found, InputError)):
        menu("header", msg("First row"), _HEADERS)
    if shown["layout"]:
        menu("layout", msg("Layout"), _LAYOUTS)
    for name, label in (("pad_id", msg("Pad id")), ("frame_rate", msg("Frames per second"))):
        if shown[name] is not None or (name == "pad_id" and shown["layout"]):
            guess = _AUTOMATIC if guessed[name] is None else str(guessed[name])
            widgets.number(name, label, empty=guess)
    if are_set():
        st.button(tr(msg("Undo my choices")), on_click=lambda: choose(**GUESSED))
