"""From what the visitor typed or uploaded to the batch that the lessons draw."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

import streamlit as st

from seqviz.batch import MAX_CELLS, MAX_ROWS, MAX_STEPS, MAX_VALUES, InputError
from seqviz.hosting import memory_budget
from seqviz.hosting.queue import leave_line, turn
from seqviz.messages import Message, msg
from seqviz.reading import read_bytes, read_text
from seqviz.reading.decision import Unsettled
from seqviz.reading.limits import MB
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.settings.table import Settings, reading_settings
from seqviz.subwords import TOKENIZERS, TokenizerUnavailable, is_loaded, load_tokenizer
from seqviz.ui.state import current, session, tr, update

LONG_TEXT = 4_000
QUICK_TEXT = 16_000
USUAL_PICK = 8
UPLOAD_IS_GONE = msg("The uploaded file is no longer here. Upload it again.")


@dataclass(frozen=True)
class File:
    id: str
    name: str
    data: bytes


@dataclass
class Held:
    file: File | None = None  # the last upload that was taken
    refused: File | None = None  # a later one, which other options might read
    readings: dict[object, Reading | InputError] = field(default_factory=dict)  # the last only


@st.cache_resource(scope="session", show_spinner=False)
def held() -> Held:
    """Unlike `st.session_state`, this is let go as soon as its visitor leaves."""
    return Held()


def upload() -> File | None:
    """The uploaded file, while it is the input."""
    file = held().file
    return file if file and file.id == session().upload else None


def upload_name() -> str | None:
    return file.name if (file := upload()) else None


def is_quick(text: str) -> bool:
    # A few assignments that repeat each other's names can stand for a megabyte.
    return len(text) <= QUICK_TEXT and not re.search(r"=\s*\[\s*[^\W\d]\w*\s*,", text)


def read_file(file: File, options: Options) -> Reading:
    limit = st.get_option("server.maxUploadSize") * MB
    read = partial(
        read_bytes, file.data, file.name, memory_budget.for_budget(options), max_bytes=limit
    )
    return _read_large((options, file.id), read)


def _read(options: Options) -> Reading:
    if file := upload():
        return read_file(file, options)
    if is_quick(text := current().seqs):
        return read_text(text, options)
    read = partial(read_text, text, memory_budget.for_budget(options))
    return _read_large((options, hash(text)), read)


def _read_large(inputs: object, read: Callable[[], Reading]) -> Reading:
    """An error is kept and raised as a copy, because its traceback would hold the data."""
    last = held().readings
    if (result := last.get(inputs)) is None:
        last.clear()
        with st.spinner(tr(msg("Reading…"))), turn():
            try:
                result = last[inputs] = memory_budget.read_in_budget(read)
            except InputError as error:
                result = last[inputs] = Unsettled.of(error)
    if isinstance(result, InputError):
        raise Unsettled.of(result)
    return result


def read_if_quick(options: Options) -> Reading | None:
    """The input under other options, where that needs no turn and no budget."""
    file = upload()
    with suppress(InputError, UnicodeDecodeError):  # gzip and xlsx do not decode
        if not file:
            return read_text(current().seqs, options) if is_quick(current().seqs) else None
        if len(file.data) <= QUICK_TEXT and is_quick(text := file.data.decode()):
            return read_bytes(file.data, file.name, options) if text[:2] != "PK" else None
    return None


def read_input() -> Reading:
    """Where a tokenizer cannot be loaded, the text is split without it, with a remark."""
    options = current().options
    if options.unit in TOKENIZERS:
        if not is_loaded(options.unit):
            leave_line()  # nobody else should wait for the download
        try:
            with st.spinner(tr(msg("Loading the tokenizer…"))):
                load_tokenizer(options.unit)
        except TokenizerUnavailable as error:
            return _read(replace(options, unit=None)).explained(error.message)
    return _read(options)


def is_other_input(old: str, new: str) -> bool:
    """Whether most of the text was replaced, and not just edited."""
    before, after = (re.findall(r"\w+", text) for text in (old, new))
    ends = (zip(before[::step], after[::step], strict=False) for step in (1, -1))
    kept = sum(len(list(takewhile(lambda pair: pair[0] == pair[1], end))) for end in ends)
    return old != new and 2 * kept <= len(before)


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
