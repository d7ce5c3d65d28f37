"""A column of a table, or a key of each record: which one to take, and its values as sequences."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from statistics import fmean
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg, msg_n
from seqviz.reading.limits import MAX_LENGTH, bad_value, check_text, excerpt
from seqviz.reading.lists import read_lists, without_padding
from seqviz.reading.names import choose, role
from seqviz.reading.numerals import NumberStyle, is_missing, is_numeric, to_length, to_number
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import Parser
from seqviz.reading.printed.statements import VALUE
from seqviz.reading.result import Reading, skipped
from seqviz.reading.texts import Texts, has_cjk, read_texts

Fields = Iterable[tuple[int, Any]]  # each value with its line

LIKELY = 5  # from this priority up, a column beats a row of numbers
USUAL_FRAME_RATE = 100  # speech features are taken every 10 ms

_IDENTIFIER = re.compile(r"\S*[\d/\\_]\S*|[\d/:. T-]+")  # paths, keys and dates
_MILLISECONDS = re.compile(r"(?<![a-z])(?:ms|msec|millis\w*)(?![a-z])", re.I)


class Column:
    """What its name and first values say. Its `kind` is "text", "list", "number" or "empty"."""

    def __init__(self, name: str, sample: Sequence[Any]) -> None:
        self.name, self.role, self.sample = name, role(name), sample
        values = [v for v in sample if not (_is_blank(v) or isinstance(v, dict))]
        present = [v for v in values if not (isinstance(v, str) and is_missing(v))]
        kinds = list(map(_kind, present)) or ["text" if values else "empty"]
        self.kind = max(kinds, key=lambda kind: (kinds.count(kind), kind == "text"))
        texts = [value[:2000] for value in values if isinstance(value, str)]
        sizes = [len(v) if isinstance(v, list) else _words(str(v)[:2000]) for v in values]
        size = fmean(sizes or [0])
        self.priority = self._priority(texts, size)
        self.is_likely = self.priority >= LIKELY
        self.rank = self.priority, size, fmean(map(len, texts or [""]))

    def _priority(self, texts: list[str], size: float) -> int:
        if self.kind == "empty":  # an error about `text` beats reading the labels instead
            return 2 if self.role in ("sequence", "lengths", "duration") else -1
        if self.kind == "number":
            # In a speech manifest it is the audio that is long, not the transcript.
            is_audio = self.role == "duration" or (
                self.role == "lengths" and "frames" in self.name.lower()
            )
            return 9 if is_audio else {"lengths": 6, "other": 0}.get(self.role or "", 2)
        is_identifier = self.kind == "text" and all(
            _IDENTIFIER.fullmatch(text) and "," not in text and not has_cjk(text) for text in texts
        )
        if self.role == "sequence":
            return 8 if self.kind == "list" else 7
        if self.role in ("other", "mask") or is_identifier:
            return 1
        if size >= 2.5 or self.kind == "list":
            return LIKELY
        return 3 if len(set(texts)) <= len(texts) / 2 else 4  # labels repeat


def choose_column(columns: Sequence[Column], options: Options) -> tuple[int, list[Message]]:
    best = max(columns, key=lambda c: (options.format == "lengths" and c.kind == "number", c.rank))
    has_rival = sum(column.priority >= min(LIKELY, best.priority) for column in columns) > 1
    return choose([c.name for c in columns], options.column, columns.index(best), has_rival)


def read_column(column: Column, fields: Fields, options: Options, format: str) -> Reading:
    blanks = array("I")

    def present() -> Iterator[tuple[int, Any]]:
        is_text, is_empty = column.kind in ("text", "empty"), True
        for line, value in fields:
            if _is_blank(value) or (not is_text and isinstance(value, str) and is_missing(value)):
                blanks.append(line)
            else:
                is_empty = False
                yield line, value
        if is_empty:
            raise InputError(msg("The column `{name}` is empty.", name=excerpt(column.name)))

    if column.kind == "number":
        reading = _read_numbers(present(), column, options)
        format = "lengths" if options.format == "lengths" else format
    elif column.kind == "list":
        reading = without_padding(read_lists(starmap(_as_list, present())), options.padding_value)
    else:
        reading = read_texts(Texts(starmap(_as_text, present())), options.unit)
    return reading.explained(remarks=skipped_rows(blanks), format=format)


def skipped_rows(lines: Sequence[int]) -> list[Message]:
    what = msg_n("{n:,} row with no value", "{n:,} rows with no value", len(lines))
    return skipped(what, min(lines, default=0))


def _is_blank(value: Any) -> bool:
    return value is None or value == "" or value != value  # the last is NaN


def _kind(value: Any) -> str:
    if isinstance(value, str):
        return "number" if is_numeric(value) else "list" if is_list(value) else "text"
    return "list" if isinstance(value, list) else "number"


def _words(text: str) -> float:
    return len(text) / 1.5 if has_cjk(text) else len(text.split())


def _as_text(line: int, value: Any) -> tuple[int, str]:
    if isinstance(value, list | dict):
        raise bad_value(line, value, msg("text, as in the other rows"))
    return line, check_text(str(value).strip(), line)


def _as_list(line: int, value: Any) -> tuple[int, list[Any]]:
    steps = _parse_list(value, line) if isinstance(value, str) and value[-1] in "])" else value
    if not isinstance(steps, list):
        raise bad_value(line, value, msg("a list, as in the other rows"))
    return line, steps


def _read_numbers(fields: Fields, column: Column, options: Options) -> Reading:
    style = NumberStyle(value for value in column.sample if isinstance(value, str))
    numbers = ((to_number(style.numeral(str(value), line)), line) for line, value in fields)
    remarks = style.remarks
    has_fractions = style.has_decimal_commas or any(
        re.fullmatch(r"\d*\.\d*[1-9]\d*", str(value)) for value in column.sample
    )
    is_duration = column.role == "duration" or (has_fractions and column.name and not column.role)
    if not is_duration or options.format == "lengths":
        if column.role != "lengths" and options.format != "lengths":
            remarks.append(msg("These whole numbers are read as lengths."))
        return Reading.of(starmap(to_length, numbers), None).explained(remarks=remarks)
    rate = options.frame_rate or USUAL_FRAME_RATE
    in_milliseconds = _MILLISECONDS.search(column.name) is not None
    if options.frame_rate is None:
        unit = msg("milliseconds") if in_milliseconds else msg("seconds")
        remarks.append(
            msg("Durations are read as {unit}, at {rate:,} frames a second.", unit=unit, rate=rate)
        )
    per_unit = rate / 1000 if in_milliseconds else rate
    frames = (_to_frames(duration, per_unit, line) for duration, line in numbers)
    detail = msg("{rate:,} frames a second", rate=rate)
    return Reading.of(frames, None).explained(detail, remarks=remarks, frame_rate=rate)


def _to_frames(duration: float, rate: float, line: int) -> int:
    if 0 <= duration * rate <= MAX_LENGTH:
        return round(duration * rate)
    raise bad_value(line, duration, msg("a duration that is neither negative nor too long"))


def is_list(cell: str) -> bool:
    return cell.endswith(("]", ")")) and VALUE.match(cell) is not None


def _parse_list(cell: str, line: int) -> Any:
    """A list that was saved as text, as pandas does with a column of lists."""
    if cell.count("[") == 1:
        try:
            return json.loads(cell)  # far quicker, where it applies
        except (ValueError, RecursionError):
            pass
    parser = Parser(cell, line)
    value = parser.top_value()
    if parser.position < len(cell):
        raise parser.unexpected()
    return value
