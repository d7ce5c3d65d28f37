"""The chosen column of a table, or key of each record: texts, lists, lengths or durations."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg, msg_n
from seqviz.reading.limits import MAX_LENGTH, excerpt
from seqviz.reading.numerals import Number, is_length, to_length, to_number
from seqviz.reading.options import Options
from seqviz.reading.printed.steps import StepChecker
from seqviz.reading.result import Reading
from seqviz.reading.rows import Rows
from seqviz.reading.source import Progress
from seqviz.reading.store import TextStore
from seqviz.reading.tables.cells import NumberStyle, is_missing, not_a_number, parse_list
from seqviz.reading.tables.columns import Column
from seqviz.reading.texts import read_texts

Fields = Iterable[tuple[int, Any]]  # each value with its line

USUAL_FRAME_RATE = 100  # speech features are taken every 10 ms

_MILLISECONDS = re.compile(r"(?<![a-z])(?:ms|msec|millis\w*)(?![a-z])", re.I)
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def skipped_remarks(lines: Sequence[int]) -> list[Message]:
    remark = msg_n(
        "{n:,} row with no value was skipped (line {line}).",
        "{n:,} rows with no value were skipped, the first at line {line}.",
        len(lines),
        line=min(lines, default=0),
    )
    return [remark] if lines else []


def read_fields(
    fields: Fields, column: Column, options: Options, report: Progress | None, format: str
) -> Reading:
    skipped = array("I")

    def present() -> Iterator[tuple[int, Any]]:
        is_text, is_empty = column.kind in ("text", "empty"), True
        for line, value in fields:
            is_blank = value is None or value == "" or value != value  # the last is NaN
            if is_blank or (not is_text and isinstance(value, str) and is_missing(value)):
                skipped.append(line)
            else:
                is_empty = False
                yield line, value
        if is_empty:
            raise InputError(msg("The column `{name}` is empty.", name=excerpt(column.name)))

    if column.kind == "number":
        reading = _read_numbers(present(), column, options)
        format = "lengths" if options.format == "lengths" else format
    elif column.kind == "list":
        reading = _read_lists(present(), options)
    else:
        store = TextStore()
        for line, value in present():
            if isinstance(value, list | dict):
                raise InputError(
                    msg("Line {line} has a list where the others have text.", line=line)
                )
            store.append(str(value).strip(), line)
        reading = read_texts(store, options.unit, report)
    return reading.explained(remarks=skipped_remarks(skipped), format=format)


def _read_numbers(fields: Fields, column: Column, options: Options) -> Reading:
    style = NumberStyle(value for value in column.sample if isinstance(value, str))

    def number(value: Any, line: int) -> Number:
        if isinstance(value, str):
            return to_number(style.numeral(value, line))
        if isinstance(value, int | float):
            return value
        raise not_a_number(value, line)

    numbers, remarks = ((number(value, line), line) for line, value in fields), style.remarks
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
    frames = starmap(partial(_to_frames, rate / 1000 if in_milliseconds else rate), numbers)
    detail = msg("{rate:,} frames a second", rate=rate)
    return Reading.of(frames, None).explained(detail, remarks=remarks, frame_rate=rate)


def _to_frames(rate: float, duration: Number, line: int) -> int:
    if 0 <= duration <= MAX_LENGTH and is_length(frames := round(duration * rate)):
        return frames
    raise InputError(
        msg(
            "Line {line} has a duration of `{value}`, which is negative or too long.",
            line=line,
            value=excerpt(str(duration)),
        )
    )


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
        store.append(_to_json(list(map(str, steps)) if checker.kind == "tokens" else steps), line)
        padding, length = [pad] * checker.features if checker.features else pad, len(steps)
        lengths.append(length)
        while length and steps[length - 1] == padding:
            length -= 1
        unpadded.append(length)
    is_rectangle = len(lengths) > 1 and min(lengths) == max(lengths) and checker.kind != "tokens"
    kept = unpadded if is_rectangle else lengths
    rows = Rows(len(store), store.nbytes, partial(_stored_steps, store, kept))
    reading = Reading.of(kept, rows, checker.features).explained(*checker.details)
    if not is_rectangle:
        return reading
    remark = msg("The rows are equally long, so zeros at their ends are read as padding.")
    remarks = [remark] if unpadded != lengths and options.padding_value is None else []
    detail = msg("padded with {value}", value=pad)
    return reading.explained(detail, remarks=remarks, padding_value=pad)


def _stored_steps(store: TextStore, lengths: Sequence[int], row: int) -> Any:
    return json.loads("".join(store.pieces(row)))[: lengths[row]]
