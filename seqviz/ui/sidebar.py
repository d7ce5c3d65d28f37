"""The input, what was understood of it, and the means to correct that."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from seqviz.batch import InputError
from seqviz.lessons.common.examples import EXAMPLES
from seqviz.lessons.common.settings import reading_settings
from seqviz.messages import LANGUAGES, msg, verbatim
from seqviz.reading import FORMATS, UNITS, Options, Reading
from seqviz.ui import widgets
from seqviz.ui.prose import aside, say
from seqviz.ui.source import USUAL_PICK, drop_upload, pick, read_input, take_upload, upload_name
from seqviz.ui.state import choose, current, language, tr

_AUTOMATIC = msg("Automatic")


def language_switch() -> None:
    widgets.segments("lang", "Language / 语言", LANGUAGES, language())


def input_panel() -> Reading | InputError:
    _example_menu()
    if name := upload_name():
        say(msg("File: `{name}`", name=name))
        aside(msg("After a reload, it has to be uploaded again."))
        st.button(tr(msg("Remove the file")), on_click=drop_upload, icon=":material/close:")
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
            aside(reading.summary)
            for remark in reading.remarks:
                aside(remark)
            if len(reading.length_array) > USUAL_PICK:
                _picker(reading)
    if fold := widgets.fold("overrides", msg("Read it differently")):
        with fold:
            _overrides(reading if isinstance(reading, Reading) else None)
    if fold := widgets.fold("uploader", msg("Upload a file")):
        with fold:
            _uploader()
    return reading


def _example_menu() -> None:
    key = f"example_{language()}"
    texts = {tr(name): text for name, text in EXAMPLES.values()}
    typed = None if upload_name() else current().seqs
    st.session_state[key] = next((name for name, text in texts.items() if text == typed), None)
    own = st.session_state.get("own_text")
    if own is not None and own != typed:
        texts[tr(msg("Back to what I typed"))] = own

    def load() -> None:
        if st.session_state[key] not in texts:
            return
        if all(current().seqs != text for _, text in EXAMPLES.values()):
            st.session_state["own_text"] = current().seqs
        drop_upload()
        choose(seqs=texts[st.session_state[key]])

    st.selectbox(
        tr(msg("Example")),
        list(texts),
        key=key,
        on_change=load,
        placeholder=tr(msg("Load an example")),
        label_visibility="collapsed",
    )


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
    # A new key empties the widget, which would otherwise keep the bytes alive.
    key = f"upload_{st.session_state.get('uploads_taken', 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state["uploads_taken"] = st.session_state.get("uploads_taken", 0) + 1
            take_upload(file)

    label = msg("Text, CSV, xlsx, JSON, CoNLL or FASTA, plain or gzipped")
    st.file_uploader(tr(label), key=key, on_change=take)
