"""The input, what was understood of it, and the means to correct that."""

import streamlit as st

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.result import Reading
from seqviz.settings.examples import EXAMPLES
from seqviz.settings.table import FRESH_INPUT
from seqviz.ui import links, overrides, preview, upload, widgets
from seqviz.ui.components import component
from seqviz.ui.prose import aside
from seqviz.ui.source import USUAL_PICK, pick, read_input, upload_name
from seqviz.ui.state import tr
from seqviz.ui.summary import summary


def invite_typing() -> None:
    """For the main area."""
    if not upload_name():
        component("invitation")(
            key="invitation", data={"label": tr(msg("Type your own sequences"))}
        )


def input_panel(page: str) -> Reading | InputError:
    upload.receive()
    _example_menu()
    with st.container(gap="xsmall"):
        if name := upload_name():
            upload.file_in_use(name)
        else:
            widgets.text_box("seqs", msg("Sequences, one per line"), height=150)

    # One container, so that what follows keeps its place whatever is said here.
    with st.container(gap="xsmall"):
        found: Reading | InputError
        try:
            found = read_input()
        except InputError as error:
            found = error
        has_preview = preview.is_shown(found, page)
        if isinstance(found, Reading):
            aside(summary(found))
            for remark in () if has_preview else found.remarks:
                aside(remark)
            if len(found.length_array) > USUAL_PICK:
                _picker(found)
    if fold := widgets.fold("overrides", msg("Read it differently")):
        with fold:
            overrides.general()
            if not has_preview:
                overrides.particular(found)
    upload.uploader()
    return found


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
