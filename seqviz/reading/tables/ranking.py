"""Which column is likeliest to hold the sequences. A name decides only among columns that could."""

from enum import IntEnum, auto
from statistics import fmean

from seqviz.reading.names import ASIDE, says
from seqviz.reading.tables.columns import SENTENCE_WORDS, Column


class Holds(IntEnum):
    """The least likely first. From `PROSE` up, each cell is a whole sequence."""

    NOTHING = auto()
    LABEL = auto()
    NUMBER = auto()
    CATEGORY = auto()
    SOME_LENGTH = auto()
    WORD = auto()
    PROSE = auto()
    LENGTH = auto()
    NAMED_TEXT = auto()
    TOKENS = auto()
    AUDIO_LENGTH = auto()  # in a speech manifest it is the audio that is long, not the transcript


def ranked(columns: list[Column]) -> list[Column]:
    """The likeliest first."""

    def is_outdone(column: Column) -> bool:
        others = [other for other in columns if other is not column]
        return _is_notice_beside_data(column, others) or _is_label_beside_text(column, others)

    return sorted(columns, key=lambda c: (not is_outdone(c), _rank(c)), reverse=True)


def holds(column: Column) -> Holds:
    if column.kind in ("empty", "flag"):  # an error about `text` beats reading the labels instead
        is_meant = column.role in ("sequence", "lengths", "duration")
        return Holds.CATEGORY if is_meant else Holds.NOTHING
    if column.kind == "number":
        return _of_numbers(column)
    if column.has_turns or (column.role == "sequence" and column.kind == "list"):
        return Holds.TOKENS
    return _of_aside(column) if column.role in ASIDE else _of_text(column)


def _of_numbers(column: Column) -> Holds:
    if not column.is_length:
        return Holds.NUMBER if column.is_measure else Holds.LABEL
    if not column.is_own:
        return Holds.SOME_LENGTH
    is_audio = column.role == "duration" or says(column.name, "n?frames")
    return Holds.AUDIO_LENGTH if is_audio else Holds.LENGTH


def _of_aside(column: Column) -> Holds:
    """Its name is an id's or a label's, but sentences are sentences."""
    if not column.is_sentences:
        return Holds.LABEL
    is_prose = column.size >= 4 and not (column.is_repetitive or column.is_time)
    return Holds.PROSE if is_prose else Holds.NUMBER


def _of_text(column: Column) -> Holds:
    is_category = column.size < SENTENCE_WORDS and column.repeats >= len(column.values) / 2
    if column.role == "sequence" and column.kind in ("text", "key"):
        return Holds.WORD if is_category else Holds.NAMED_TEXT
    if column.kind not in ("text", "list"):
        return Holds.LABEL
    if column.is_sentences or column.kind == "list":
        return Holds.PROSE
    return Holds.CATEGORY if is_category and column.role != "words" else Holds.WORD


def _rank(column: Column) -> tuple[Holds, bool, float, float]:
    held = holds(column)
    is_named = {
        Holds.LABEL: column.role == "id",
        Holds.WORD: column.role == "words" and not column.has_few_values,
        Holds.TOKENS: column.role == "sequence" and column.has_turns,  # `chosen`, not `rejected`
    }.get(held, False)
    size = column.size / 2 if held == Holds.PROSE and column.role in ASIDE else column.size
    return held, is_named, size, _characters(column)


def _characters(column: Column) -> float:
    return fmean(map(len, column.texts or [""]))


def _is_notice_beside_data(column: Column, others: list[Column]) -> bool:
    """A licence or a credit on every row is not the text."""
    if not column.is_notice:
        return False
    varied = [other for other in others if not (other.has_few_values or other.is_notice)]
    if column.role == "sequence" and column.distinct > 1:
        return any(other.is_sentences and other.role not in ASIDE for other in varied)
    if column.distinct == 1 and column.role != "sequence" and _are_measurements(varied):
        return True
    return any(holds(other) >= Holds.CATEGORY and not other.is_length for other in varied)


def _are_measurements(columns: list[Column]) -> bool:
    is_dated = any(column.is_time for column in columns)
    return any(column.is_measure and (is_dated or not column.is_whole) for column in columns)


def _is_label_beside_text(column: Column, others: list[Column]) -> bool:
    """One word, or a few that repeat, are no text beside sentences, even under `source`."""
    if holds(column) != Holds.NAMED_TEXT:
        return False
    is_label = column.size < 1.5 or (column.is_repetitive and column.size < 5)
    if not is_label or _is_run_on(column):
        return False
    texts = (c for c in others if c.is_sentences and not c.is_notice and holds(c) >= Holds.PROSE)
    return any(text.size >= 1.5 * column.size for text in texts)


def _is_run_on(column: Column) -> bool:
    """A protein or a molecule is one long word, and unlike an address it has no full stop."""
    letters = "".join(column.texts)
    return "." not in letters and _characters(column) >= (8 if letters.isupper() else 20)
