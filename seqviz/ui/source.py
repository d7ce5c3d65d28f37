"""From what the visitor typed or uploaded to the batch that the lessons draw."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from seqviz.batch import MAX_CELLS, MAX_ROWS, MAX_STEPS, MAX_VALUES, InputError
from seqviz.messages import Message, msg
from seqviz.reading import TOKENIZERS, Options, Reading, TokenizerUnavailable, read_text
from seqviz.ui.settings import FRESH_INPUT, reading_settings
from seqviz.ui.state import choose, complaints, current, tr, update
from seqviz.ui.uploads import Uploads
from seqviz.ui.work import Progress, give_memory_back, remembered, turn

LONG_TEXT = 20_000
USUAL_PICK = 8
SWEEP_SECONDS = 5

_uploads = Uploads()


def _visitor() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


@cache
def _start_sweeper() -> None:
    def sweep() -> None:
        while runtime.exists():
            if _uploads.sweep(runtime.get_instance().is_active_session, time.monotonic()):
                give_memory_back()
            time.sleep(SWEEP_SECONDS)

    threading.Thread(target=sweep, name="seqviz uploads", daemon=True).start()


def upload_name() -> str | None:
    name: str | None = st.session_state.get("upload_name")
    return name


def take_upload(file: UploadedFile) -> None:
    context = get_script_run_ctx()
    assert context is not None
    context.uploaded_file_mgr.remove_session_files(context.session_id)
    _start_sweeper()
    drop_upload()
    try:
        _uploads.put(_visitor(), file.name, file.getvalue())
        st.session_state["upload_name"] = file.name
    except InputError as error:
        complaints().append(error.message)
    finally:
        file.close()


def drop_upload() -> None:
    _uploads.drop(_visitor())
    st.session_state["upload_name"] = None
    choose(**FRESH_INPUT)


def _read_upload(options: Options) -> Reading:
    result = _uploads.remembered(_visitor(), options)
    if result is None:
        with Progress(msg("Reading the file…")) as progress:
            progress(0)
            with turn():
                result = _uploads.read(_visitor(), options, progress)
                give_memory_back()
    if isinstance(result, InputError):
        raise type(result)(result.message)
    return result


def _read_typed(options: Options) -> Reading:
    text = current().seqs

    def read() -> Reading:
        with turn() if len(text) > LONG_TEXT else nullcontext():
            return read_text(text, options)

    return remembered("typed_reading", (text, options), read)


def read_input() -> Reading:
    """Where a tokenizer cannot be loaded, the text is split without it, with a remark."""
    read: Callable[[Options], Reading] = _read_upload if upload_name() else _read_typed
    options = current().options
    if options.unit not in TOKENIZERS:
        return read(options)
    try:
        with st.spinner(tr(msg("Loading the tokenizer…"))):
            return read(options)
    except TokenizerUnavailable as error:
        return read(replace(options, unit=None)).explained(remarks=[error.message])


def unpin_reading() -> None:
    """A link pins every guess. Let go of those that hold anyway, so that new text is guessed."""
    settings = current()
    if settings.options == Options() or len(settings.seqs) > LONG_TEXT:
        return
    try:
        guessed = reading_settings(read_text(settings.seqs, Options()).resolved)
    except InputError:
        return
    differing = {n for n, value in guessed.items() if getattr(settings, n) not in (None, value)}
    if differing <= {"unit"}:  # any other override can change the remaining guesses
        update(**{name: None for name in guessed if name not in differing})


@dataclass(frozen=True)
class Pick:
    """The rows of a reading that the lessons take."""

    rows: range
    max_steps: int
    total: int
    is_cut: bool

    @property
    def remarks(self) -> list[Message]:
        remarks = []
        if len(self.rows) < self.total:
            remarks.append(
                msg(
                    "This batch is sequences {first:,} to {last:,} of your {total:,}; pick "
                    "others in the sidebar.",
                    first=self.rows[0],
                    last=self.rows[-1],
                    total=self.total,
                )
            )
        if self.is_cut:
            remarks.append(
                msg("Sequences are cut to their first {n:,} steps to fit.", n=self.max_steps)
            )
        return remarks


def pick(reading: Reading) -> Pick:
    """What was typed is one batch if it fits; a file is a data set to take a few rows from."""
    settings = current()
    lengths, total = reading.length_array, len(reading.length_array)
    cells = min(MAX_CELLS, MAX_VALUES // (reading.features or 1))
    fits_whole = total <= MAX_ROWS and total * int(lengths.max()) <= cells
    if fits_whole and total <= USUAL_PICK:
        rows = range(total)
    else:
        usual = total if fits_whole and not upload_name() else USUAL_PICK
        first = settings.first if settings.first < total else 0
        rows = range(total)[first : first + (settings.count or usual)]
    max_steps = max(1, min(MAX_STEPS, cells // len(rows)))
    return Pick(rows, max_steps, total, int(lengths[rows.start : rows.stop].max()) > max_steps)
