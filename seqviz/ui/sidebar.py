"""The input, what was understood of it, and the means to correct that."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from seqviz.batch import InputError
from seqviz.lessons.common.examples import EXAMPLES
from seqviz.lessons.common.settings import FRESH_INPUT, reading_settings
from seqviz.messages import msg, verbatim
from seqviz.reading.options import FORMATS, UNITS, Options
from seqviz.reading.result import Reading
from seqviz.ui import links, widgets
from seqviz.ui.components import component
from seqviz.ui.prose import aside, notice, say
from seqviz.ui.room import NO_ROOM
from seqviz.ui.source import (
    USUAL_PICK,
    empty_former_file,
    file_in_uploader,
    pick,
    read_input,
    upload_name,
    use_upload,
)
from seqviz.ui.state import current, session, tr
from seqviz.ui.summary import summary

_AUTOMATIC = msg("Automatic")


def invite_typing() -> None:
    """For the main area."""
    if not upload_name():
        component("invitation")(
            key="invitation", data={"label": tr(msg("Type your own sequences"))}
        )


def input_panel() -> Reading | InputError:
    _example_menu()
    with st.container(gap="xsmall"):
        if name := upload_name():
            say(msg("File: `{name}`", name=name))
            aside(msg("After a reload, it has to be uploaded again."))
            st.button(tr(msg("Back to the text box")), on_click=use_upload, args=(False,))
        else:
            widgets.text_box("seqs", msg("Sequences, one per line"), height=150)

    # One container, so that what follows keeps its place whatever is said here.
    with st.container(gap="xsmall"):
        reading: Reading | InputError
        try:
            reading = read_input()
        except InputError as error:
            reading = error
        else:
            aside(summary(reading))
            for remark in reading.remarks:
                aside(remark)
            if len(reading.length_array) > USUAL_PICK:
                _picker(reading)
    if fold := widgets.fold("overrides", msg("Read it differently")):
        with fold:
            _overrides(reading if isinstance(reading, Reading) else None)
    # Streamlit frees a file when it is taken out of the uploader, not when the uploader goes.
    if fold := widgets.fold("uploader", msg("Upload a file"), bool(file_in_uploader())):
        with fold:
            _uploader()
    return reading


def _example_menu() -> None:
    data = {
        "examples": [
            (
                tr(each.name),
                links.written({"seqs": each.text, **each.settings}),
                each.page,
                each.step,
            )
            for each in EXAMPLES.values()
        ],
        "fresh": links.written(FRESH_INPUT | {"raw_ids": False}) | {"upload": None},
        "label": tr(msg("Example")),
        "placeholder": tr(msg("Load an example")),
        "own": tr(msg("Back to what I typed")),
    }
    component("examples")(key="examples", data=data)


def _picker(reading: Reading) -> None:
    total = len(reading.length_array)
    usual = str(len(pick(reading).rows))
    widgets.number("first", msg("Batch starts at"), most=total - 1, inline=True)
    widgets.number("count", msg("How many"), most=total, empty=usual, inline=True)


def _overrides(reading: Reading | None) -> None:
    settings = current()
    resolved = reading_settings(reading.resolved if reading else Options())

    def applies(name: str) -> bool:
        # After a failed reading, any of them may be the cure.
        return reading is None or resolved[name] is not None or getattr(settings, name) is not None

    def menu(name: str, label: widgets.Label, options: Mapping[Any, widgets.Label]) -> None:
        if applies(name) or name == "format":
            widgets.select(name, label, {None: _AUTOMATIC, **options})

    menu("unit", msg("Split into"), UNITS)
    menu("format", msg("Format"), FORMATS)
    columns = [*(reading.columns if reading else ()), *filter(None, [settings.column])]
    if columns:
        menu("column", msg("Column"), {name: verbatim(name) for name in columns})
    menu("header", msg("First row"), {True: msg("Is a header"), False: msg("Is data")})
    layouts = {"batch_first": msg("Rows are sequences"), "time_major": msg("Columns are sequences")}
    menu("layout", msg("Layout"), layouts)
    for name, label in (("pad_id", msg("Pad id")), ("frame_rate", msg("Frames per second"))):
        if applies(name):
            guess = _AUTOMATIC if resolved[name] is None else str(resolved[name])
            widgets.number(name, label, empty=guess)


def _uploader() -> None:
    label = msg("Text, CSV, xlsx, JSON, CoNLL or FASTA, plain or gzipped")
    above = st.container()
    file = st.file_uploader(tr(label), key="uploader", on_change=use_upload)
    empty_former_file()
    if session().is_turned_away:
        with above:
            notice(NO_ROOM, tone="error")
        if file:
            component("take_back")(key=f"take_back_{file.file_id}")
    elif file and not upload_name():
        st.button(tr(msg("Use this file")), on_click=use_upload)
