"""The controls that correct a reading. Each shows what was guessed, until it is changed."""

from collections.abc import Mapping
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg, verbatim
from seqviz.reading.options import FORMATS, UNITS, Options
from seqviz.reading.result import Reading
from seqviz.settings.table import GUESSED, reading_settings
from seqviz.ui import widgets
from seqviz.ui.state import current

Values = Mapping[str, object]  # of the settings, by name

_AUTOMATIC = msg("Automatic")
_HEADERS = {True: msg("Is a header"), False: msg("Is data")}
_LAYOUTS = {"batch_first": msg("Rows are sequences"), "time_major": msg("Columns are sequences")}


def are_set() -> bool:
    return any(getattr(current(), name) is not None for name in GUESSED)


def general() -> None:
    widgets.select("format", msg("Format"), {None: _AUTOMATIC, **FORMATS})


def particular(found: Reading | InputError) -> None:
    """Those that bear on this input."""
    resolved = found.resolved if isinstance(found, Reading) else Options()
    guessed = reading_settings(resolved)
    shown = {
        name: own if (own := getattr(current(), name)) is not None else value
        for name, value in guessed.items()
    }
    if len(sheets := getattr(found, "sheets", ())) > 1:
        _menu("sheet", msg("Sheet"), {name: verbatim(name) for name in sheets}, shown)
    _columns(found, resolved, shown)
    if isinstance(found, InputError) or shown["unit"] or resolved.group_by:
        widgets.select("unit", msg("Split into"), {None: _AUTOMATIC, **UNITS})
    _numbers(guessed, shown)
    if are_set():
        widgets.button("undo", msg("Undo my choices"), GUESSED)


def _menu(name: str, label: widgets.Label, options: Mapping[Any, Message], shown: Values) -> None:
    automatic = {None: _AUTOMATIC} if shown[name] not in options else {}
    widgets.select(name, label, {**automatic, **options}, shown[name])


def _columns(found: Reading | InputError, resolved: Options, shown: Values) -> None:
    preview = getattr(found, "preview", None)
    is_table = bool(preview and preview.names) and resolved.format != "conll"
    names = getattr(found, "columns", ()) or (preview.names if preview else ())
    if is_table and len(names) > 1:
        taken, keys = (str(shown[name] or "").split("\t") for name in ("column", "group_by"))
        # Emptied, the menu stays empty, so that the next choice is not joined to the guess.
        widgets.several("column", msg("Columns to read"), names, taken, _AUTOMATIC, when_empty="")
        widgets.several(
            "group_by", msg("Group rows by"), names, keys, msg("Nothing"), when_empty=""
        )
    elif len(names) > 1:
        _menu("column", msg("Column"), {name: verbatim(name) for name in names}, shown)
    if shown["header"] is not None or (is_table and isinstance(found, InputError)):
        _menu("header", msg("First row"), _HEADERS, shown)


def _numbers(guessed: Values, shown: Values) -> None:
    if shown["layout"]:
        _menu("layout", msg("Layout"), _LAYOUTS, shown)
    for name, label in (("pad_id", msg("Pad id")), ("frame_rate", msg("Frames per second"))):
        if shown[name] is not None or (name == "pad_id" and shown["layout"]):
            guess = _AUTOMATIC if guessed[name] is None else str(guessed[name])
            widgets.number(name, label, empty=guess)
