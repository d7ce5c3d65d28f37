"""From what the visitor typed or uploaded to the batch that the lessons draw."""

import re
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.typing import UploadedFile

from seqviz.batch import MAX_CELLS, MAX_ROWS, MAX_STEPS, MAX_VALUES, InputError
from seqviz.lessons.common.settings import FRESH_INPUT, Settings, reading_settings
from seqviz.messages import Message, msg
from seqviz.reading import read_bytes, read_text
from seqviz.reading.limits import MB
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.subwords import TOKENIZERS, TokenizerUnavailable, load_tokenizer
from seqviz.ui import room
from seqviz.ui.scheduling import turn
from seqviz.ui.state import choose, current, session, tr, update

LONG_TEXT = 4_000
QUICK_TEXT = 16_000
USUAL_PICK = 8
UPLOAD_IS_GONE = msg("The uploaded file is no longer here. Upload it again.")


def file_in_uploader() -> UploadedFile | None:
    file: UploadedFile | None = st.session_state.get("uploader")
    return file


def upload() -> UploadedFile | None:
    """The uploaded file, while it is the input."""
    file = file_in_uploader()
    return file if file and file.file_id == session().upload else None


def upload_name() -> str | None:
    return file.name if (file := upload()) else None


def use_upload(is_used: bool = True) -> None:
    file = file_in_uploader()
    has_room = room.keep(session(), file.size if file else 0)
    if file:
        session().is_turned_away = not has_room
    chosen = file.file_id if file and is_used and has_room else None
    if chosen != session().upload:
        session().upload = chosen
        _last_reading().clear()
        choose(**FRESH_INPUT)


def empty_former_file() -> None:
    """Streamlit holds on to a widget's former value until the visitor's next run."""
    former, file = st.session_state.get("former_file"), file_in_uploader()
    if former and former != file:
        former.truncate(0)
    st.session_state["former_file"] = file


def is_quick(text: str) -> bool:
    # A few assignments that repeat each other's names can stand for a megabyte.
    return len(text) <= QUICK_TEXT and not re.search(r"=\s*\[\s*[^\W\d]\w*\s*,", text)


@st.cache_resource(scope="session", show_spinner=False)
def _last_reading() -> dict[object, Reading | Message]:
    """Unlike `st.session_state`, this is let go as soon as its visitor leaves."""
    return {}


def _read(options: Options) -> Reading:
    file, text = upload(), current().seqs
    if not file and is_quick(text):
        return read_text(text, options)

    inputs, last = (options, file.file_id if file else hash(text)), _last_reading()
    if (result := last.get(inputs)) is None:
        last.clear()
        with st.spinner(tr(msg("Reading…"))), turn():
            result = last[inputs] = _read_large(file or text, options)
    if isinstance(result, Message):
        raise InputError(result)
    return result


def _read_large(source: UploadedFile | str, options: Options) -> Reading | Message:
    """An error is kept as its message, because its traceback would hold the data."""
    try:
        if isinstance(source, str):
            return room.read_in_budget(read_text, source, options)
        limit = st.get_option("server.maxUploadSize") * MB
        data = source.getvalue()
        return room.read_in_budget(read_bytes, data, source.name, options, max_bytes=limit)
    except InputError as error:
        return error.message


def read_input() -> Reading:
    """Where a tokenizer cannot be loaded, the text is split without it, with a remark."""
    options = current().options
    if options.unit in TOKENIZERS:
        try:
            with st.spinner(tr(msg("Loading the tokenizer…"))):
                load_tokenizer(options.unit)
        except TokenizerUnavailable as error:
            return _read(replace(options, unit=None)).explained(error.message)
    return _read(options)


def unpin_reading() -> None:
    """A link pins every guess. Let go of those that hold anyway, so that new text is guessed."""
    settings = current()
    if settings.options == Options() or not is_quick(settings.seqs):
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
    return pick_rows(reading, current(), is_file=bool(upload_name()))


def pick_rows(reading: Reading, settings: Settings, *, is_file: bool) -> Pick:
    """What was typed is one batch if it fits; a file is a data set to take a few rows from."""
    lengths, total = reading.length_array, len(reading.length_array)
    cells = min(MAX_CELLS, MAX_VALUES // (reading.features or 1))
    fits_whole = total <= MAX_ROWS and total * int(lengths.max()) <= cells
    if fits_whole and total <= USUAL_PICK:
        rows = range(total)
    else:
        usual = total if fits_whole and not is_file else USUAL_PICK
        first = settings.first if settings.first < total else 0
        rows = range(total)[first : first + (settings.count or usual)]
    max_steps = max(1, min(MAX_STEPS, cells // len(rows)))
    return Pick(rows, max_steps, total, int(lengths[rows.start : rows.stop].max()) > max_steps)
