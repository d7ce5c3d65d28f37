"""The chosen column of a table, or key of each record: texts, lists, lengths or durations."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg, msg_n
from seqviz.reading.encoding import broken_character, check_no_nul
from seqviz.reading.limits import MAX_LENGTH, check_count, excerpt
from seqviz.reading.numerals import Number, is_length, to_length, to_number
from seqviz.reading.options import Options
from seqviz.reading.printed.steps import StepChecker
from seqviz.reading.result import Reading
from seqviz.reading.rows import JsonRows
from seqviz.reading.source import Progress
from seqviz.reading.store import TextStore
from seqviz.reading.tables.cells import NumberStyle, is_missing, not_a_number, parse_list
from seqviz.reading.tables.columns import Column
from seqviz.reading.texts import read_texts

Fields = Iterable[tuple[int, Any]]  # each value with its line

USUAL_FRAME_RATE = 100  # speech features are taken every 10 ms

_MILLISECONDS = re.compile(r"(?<![a-z])(?:ms|msec|millis\w*)(?![a-z])", re.I)
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Skipped:
    """Counts the rows that have no value."""

    def __init__(self) -> None:
        self.count = 0
        self.first_line = 0

    def add(self, line: int) -> None:
        self.count += 1
        self.first_line = self.first_line or line

    @property
    def remarks(self) -> list[Message]:
        remark = msg_n(
            "{n:,} row with no value was skipped (line {line}).",
            "{n:,} rows with no value were skipped, the first at line {line}.",
            self.count,
            line=self.first_line,
        )
        return [remark] if self.count else []


def read_fields(
    fields: Fields, column: Column, sample: list[Any], options: Options, report: Progress
) -> Reading:
    skipped = Skipped()

    def present() -> Iterator[tuple[int, Any]]:
        is_text, is_empty = column.kind in ("text", "empty"), True
        for line, value in fields:
            is_blank = value is None or value == "" or value != value  # the last is NaN
            if is_blank or (not is_text and isinstance(value, str) and is_missing(value)):
                skipped.add(line)
            else:
                is_empty = False
                yield line, value
        if is_empty:
            raise InputError(msg("The column `{name}` is empty.", name=excerpt(column.name)))

    if column.kind == "number":
        reading = _read_numbers(present(), column, sample, options)
    elif column.kind == "list":
        reading = _read_lists(present(), options)
    else:
        reading = read_texts(_store_texts(present()), options.unit, report)
    return reading.explained(remarks=skipped.remarks)


def _store_texts(fields: Fields) -> TextStore:
    store = TextStore()
    for line, value in fields:
        if isinstance(value, list | dict):
            raise InputError(msg("Line {line} has a list where the others have text.", line=line))
        _store(store, str(value).strip(), line)
    return store


def _store(store: TextStore, text: str, line: int) -> None:
    """JSON escapes can spell characters that no text has."""
    if "\0" in text:
        check_no_nul("\0", line - 1)
    try:
        store.append(text, line)
    except UnicodeEncodeError:
        raise broken_character(line) from None


def _read_numbers(fields: Fields, column: Column, sample: list[Any], options: Options) -> Reading:
    style = NumberStyle(value for value in sample if isinstance(value, str))

    def number(value: Any, line: int) -> Number:
        if isinstance(value, str):
            return to_number(style.numeral(value, line))
        if isinstance(value, int | float):
            return value
        raise not_a_number(value, line)

    remarks, lengths = style.remarks, array("q")
    has_fractions = any(re.fullmatch(r"\d*\.\d*[1-9]\d*", str(value)) for value in sample)
    has_fractions = has_fractions or style.has_decimal_commas
    is_unknown = bool(column.name) and column.role is None
    is_duration = column.role == "duration" or (has_fractions and is_unknown)
    if not is_duration or options.format == "lengths":
        for line, value in fields:
            lengths.append(to_length(number(value, line), line))
            check_count(len(lengths))
        if column.role != "lengths" and options.format != "lengths":
            remarks.append(msg("These whole numbers are read as lengths."))
        return Reading.of(lengths, None).explained(remarks=remarks)

    rate = options.frame_rate or USUAL_FRAME_RATE
    in_milliseconds = _MILLISECONDS.search(column.name) is not None
    scale = rate / 1000 if in_milliseconds else rate
    for line, value in fields:
        duration = number(value, line)
        if not 0 <= duration <= MAX_LENGTH or not is_length(frames := round(duration * scale)):
            shown = excerpt(str(duration))
            raise InputError(
                msg(
                    "Line {line} has a duration of `{value}`, which is negative or too long.",
                    line=line,
                    value=shown,
                )
            )
        lengths.append(frames)
        check_count(len(lengths))
    if options.frame_rate is None:
        unit = msg("milliseconds") if in_milliseconds else msg("seconds")
        remarks.append(
            msg("Durations are read as {unit}, at {rate:,} frames a second.", unit=unit, rate=rate)
        )
    detail = msg("{rate:,} frames a second", rate=rate)
    return Reading.of(lengths, None).explained(detail, remarks=remarks, frame_rate=rate)


def _read_lists(fields: Fields, options: Options) -> Reading:
    store, checker, pad = TextStore(), StepChecker(), options.padding_value or 0
    lengths, unpadded = array("q"), array("q")
    for line, value in fields:
        steps = parse_list(value, line) if isinstance(value, str) and value[-1] in "])" else value
        if not isinstance(steps, list):
            shown = excerpt(str(value))
            raise InputError(
                msg("Line {line} has `{text}` where the others have a list.", line=line, text=shown)
            )
        checker.check(steps, line)
        _store(store, _to_json(list(map(str, steps)) if checker.kind == "tokens" else steps), line)
        padding, length = [pad] * checker.features if checker.features else pad, len(steps)
        lengths.append(length)
        while length and steps[length - 1] == padding:
            length -= 1
        unpadded.append(length)
    is_rectangle = len(lengths) > 1 and min(lengths) == max(lengths) and checker.kind != "tokens"
    if not is_rectangle:
        reading = Reading.of(lengths, JsonRows(store, lengths), checker.features)
        return reading.explained(*checker.details)
    remarks = []
    if unpadded != lengths and options.padding_value is None:
        remarks.append(
            msg("The rows are equally long, so zeros at their ends are read as padding.")
        )
    reading = Reading.of(unpadded, JsonRows(store, unpadded), checker.features)
    detail = msg("padded with {value}", value=pad)
    return reading.explained(detail, *checker.details, remarks=remarks, padding_value=pad)
