"""From what the visitor typed or uploaded to the batch that the lessons draw."""

import re
import threading
import time
from dataclasses import dataclass, replace
from functools import cache

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from seqviz.batch import MAX_CELLS, MAX_ROWS, MAX_STEPS, MAX_VALUES, InputError
from seqviz.lessons.common.settings import FRESH_INPUT, reading_settings
from seqviz.messages import Message, msg
from seqviz.reading import (
    TOKENIZERS,
    Options,
    Reading,
    TokenizerUnavailable,
    load_tokenizer,
    read_bytes,
    read_text,
)
from seqviz.reading.limits import MAX_FILE_BYTES
from seqviz.ui.large_inputs import LargeInputs
from seqviz.ui.scheduling import give_memory_back, standing_aside, turn
from seqviz.ui.state import choose, complaints, current, tr, update
from seqviz.ui.work import Progress

LONG_TEXT = 4_000
USUAL_PICK = 8
SWEEP_SECONDS = 5
_COMPRESSED = (b"\x1f\x8b", b"PK")  # gzip and xlsx

_large = LargeInputs()


def _visitor() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


@cache
def _start_sweeper() -> None:
    def sweep() -> None:
        while runtime.exists():
            if _large.sweep(runtime.get_instance().is_active_session, time.monotonic()):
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
        _large.put_upload(_visitor(), file.getvalue())
        st.session_state["upload_name"] = file.name
    except InputError as error:
        complaints().append(error.message)
    finally:
        file.close()


def drop_upload() -> None:
    _large.drop(_visitor())
    st.session_state["upload_name"] = None
    choose(**FRESH_INPUT)


def _is_quick(text: str) -> bool:
    # A few assignments that repeat each other's names can stand for a megabyte.
    return len(text) <= LONG_TEXT and not re.search(r"=\s*\[\s*[^\W\d]\w*\s*,", text)


def _read_upload(name: str, options: Options, progress: Progress) -> Reading:
    data = _large.upload(_visitor())
    _large.make_room(MAX_FILE_BYTES if data.startswith(_COMPRESSED) else len(data))
    give_memory_back()
    return read_bytes(data, name, options, progress)


def _read(options: Options) -> Reading:
    name, text = upload_name(), current().seqs
    if not name and _is_quick(text):
        return read_text(text, options)

    _start_sweeper()
    inputs = (options, name or hash(text))
    result = _large.recall(_visitor(), inputs)
    if result is None:
        with Progress(msg("Reading…")) as progress:
            progress(0)
            with turn():
                try:
                    if name:
                        result = _read_upload(name, options, progress)
                    else:
                        result = read_text(text, options, progress)
                except InputError as error:
                    result = InputError(error.message)  # its traceback would hold the data
                _large.keep(_visitor(), inputs, result)
    if isinstance(result, InputError):
        raise InputError(result.message)
    return result


def read_input() -> Reading:
    """Where a tokenizer cannot be loaded, the text is split without it, with a remark."""
    options = current().options
    if options.unit in TOKENIZERS:
        try:
            with standing_aside(), st.spinner(tr(msg("Loading the tokenizer…"))):
                load_tokenizer(options.unit)
        except TokenizerUnavailable as error:
            return _read(replace(options, unit=None)).explained(remarks=[error.message])
    return _read(options)


def unpin_reading() -> None:
    """A link pins every guess. Let go of those that hold anyway, so that new text is guessed."""
    settings = current()
    if settings.options == Options() or not _is_quick(settings.seqs):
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
