"""The uploader. A file is read first, and becomes the input only if that succeeds."""

import streamlit as st
from streamlit.typing import UploadedFile

from seqviz.batch import InputError
from seqviz.hosting import memory_budget
from seqviz.messages import msg
from seqviz.reading.decision import Unsettled
from seqviz.reading.options import Options
from seqviz.settings.table import FRESH_INPUT
from seqviz.ui import widgets
from seqviz.ui.components import component
from seqviz.ui.prose import aside, notice, say
from seqviz.ui.source import File, held, read_file, upload
from seqviz.ui.state import choose, current, session, tr


def receive() -> None:
    """Before anything is drawn, since it may change the input."""
    given, own, kept = _in_uploader(), session(), held()
    if not given or given.file_id == own.offered:
        return
    file = File(given.file_id, given.name, given.getvalue())
    try:
        if not _hold(kept.file, file):
            raise InputError(memory_budget.NO_ROOM)
        is_text = read_file(file, Options()).resolved.unit not in (None, "number")
    except InputError as error:
        is_table = isinstance(error, Unsettled) and bool(error.preview or error.sheets)
        if isinstance(error, Unsettled) and error.choices:  # not a fault, but a question
            _use(file)
        else:
            _hold(kept.file, file if is_table else None)
            said = msg("`{name}` was not read, so the input is as it was.", name=file.name)
            own.refusal = (said, error.message), (own.answered, own.revision)
    else:
        _use(file, is_text)
    own.offered = file.id


def _in_uploader() -> UploadedFile | None:
    """Streamlit holds on to a widget's former value until the next run, so that one is emptied."""
    file: UploadedFile | None = st.session_state.get("uploader")
    if (former := st.session_state.get("former_file")) and former != file:
        former.truncate(0)
    st.session_state["former_file"] = file
    return file


def _hold(file: File | None, refused: File | None = None) -> bool:
    """False if the server has no room for them."""
    has_room = memory_budget.keep(
        session(), sum(len(each.data) for each in (file, refused) if each)
    )
    if has_room:
        held().file, held().refused = file, refused
    return has_room


def _use(file: File | None, is_text: bool = True) -> None:
    """With no file, the typed text is the input again."""
    _hold(file or held().file)
    session().upload = file.id if file else None
    choose(**_fresh() if is_text else FRESH_INPUT)


def _fresh() -> dict[str, object]:
    """The settings for other text. A unit is meant for any, unless it is "number"."""
    return FRESH_INPUT | {"unit": None if current().unit == "number" else current().unit}


def _remove() -> None:
    if upload():
        _use(None)
    _hold(None)
    held().readings.clear()


def _forget_refusal() -> None:
    """The browser has turned a later file down, and says so itself."""
    session().refusal = None
    _hold(held().file)


def show_refusal() -> None:
    """For the main area, until the visitor changes something."""
    own = session()
    if own.refusal and own.refusal[1] == (own.answered, own.revision):
        with st.container(key="refusal", gap="xsmall"):
            notice(*own.refusal[0], tone="error")
            if held().refused:
                label = msg("Open it anyway, to choose what is read")
                st.button(tr(label), on_click=lambda: _use(held().refused))


def file_in_use(name: str) -> None:
    say(msg("File: `{name}`", name=name))
    aside(msg("After a reload, it has to be uploaded again."))
    widgets.button("typed", msg("Back to the text box"), _fresh() | {"upload": None})


def uploader() -> None:
    """It only hands files over: it lets go of its own when the next comes, good or bad."""
    # Streamlit frees a file when it is taken out of the uploader, not when the uploader goes.
    is_needed = bool(st.session_state.get("uploader"))
    if not (fold := widgets.fold("uploader", msg("Upload a file"), is_needed)):
        return
    with fold:
        limit = st.get_option("server.maxUploadSize")
        too_large = msg("The file is larger than {n:.3g} MB. Use a part of it.", n=limit)
        data = {"megabytes": limit, "text": tr(too_large)}
        component("too_large")(key="too_large", data=data, on_refused_change=_forget_refusal)
        label = msg("Text, CSV, xlsx, JSON, CoNLL or FASTA, plain or gzipped")
        if file := st.file_uploader(tr(label), key="uploader"):
            component("take_back")(key=f"take_back_{file.file_id}", data=file.file_id)
        if kept := held().file:
            if not upload():
                aside(msg("File: `{name}`", name=kept.name))
                widgets.button("held", msg("Use this file"), _fresh() | {"upload": kept.id})
            st.button(tr(msg("Remove the file")), on_click=_remove)
