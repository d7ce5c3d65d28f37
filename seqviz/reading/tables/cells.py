"""The chosen cells as sequences: texts, lists, lengths or durations, or the steps of groups."""

import json
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg, msg_n
from seqviz.reading.limits import MAX_LENGTH, bad_value, check_count, check_text, excerpt
from seqviz.reading.lists import read_lists, without_padding
from seqviz.reading.names import says
from seqviz.reading.numerals import NumberStyle, is_missing, to_length
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import Parser
from seqviz.reading.result import Reading, Rows, skipped
from seqviz.reading.tables.columns import Column, is_blank
from seqviz.reading.texts import CELLS, Texts, read_texts

Cells = Iterator[tuple[int, list[Any]]]  # each row's, with its line

USUAL_FRAME_RATE = 100  # speech features are taken every 10 ms


def read_cells(rows: Cells, taken: list[Column], are_steps: bool, options: Options) -> Reading:
    """A row has the cells of `taken`, and after them those that say which group it is in."""
    kinds, blanks = {column.kind for column in taken}, array("I")
    is_typed = kinds in ({"number"}, {"list"})
    style = NumberStyle(v for column in taken for v in column.sample if isinstance(v, str))
    as_text = partial(_as_text, any(column.is_chat for column in taken))
    convert = _as_list if kinds == {"list"} else style.number if is_typed else as_text

    def present() -> Iterator[tuple[int, list[Any], str]]:
        key, is_empty, width = "", True, len(taken)
        for line, cells in rows:
            if not all(map(is_blank, cells[width:])):  # as in merged cells, a blank key goes on
                key = str(cells[width:])
            values = [
                convert(cell, line)
                for cell in cells[:width]
                if not (is_blank(cell) or (is_typed and isinstance(cell, str) and is_missing(cell)))
            ]
            if len(values) < (width if are_steps and kinds == {"number"} else 1):
                blanks.append(line)
            else:
                is_empty = False
                yield line, values, key
        if is_empty:
            raise InputError(msg("The column `{name}` is empty.", name=excerpt(taken[0].name)))

    def grouped() -> Iterator[tuple[int, list[Any]]]:
        groups: dict[str, tuple[int, list[Any]]] = {}
        for line, values, key in present():
            step = [str(values if values[1:] else values[0])] if kinds == {"number"} else values
            groups.setdefault(key, (line, []))[1].extend(step)
            check_count(len(groups))
        yield from groups.values()

    parts = grouped() if are_steps else (row[:2] for row in present())
    if kinds == {"list"}:
        lists = ((line, [step for part in each for step in part]) for line, each in parts)
        reading = without_padding(read_lists(lists), options)
    elif not is_typed:
        is_short = all(c.size < 2.5 and c.role != "sequence" for c in taken)
        unit = options.unit or (CELLS if are_steps and is_short else None)
        gap = "\t" if unit == CELLS else " "
        reading = read_texts(Texts((line, gap.join(each)) for line, each in parts), unit)
    elif are_steps:
        texts = ["\n".join(each) for _, each in parts]
        lengths, features = (text.count("\n") + 1 for text in texts), len(taken)
        reading = Reading.of(lengths, Rows(texts, _steps), features if features > 1 else None)
    elif len(taken) > 1 and options.format != "lengths" and not all(c.is_length for c in taken):
        reading = read_lists(parts)
    else:
        reading = _read_sizes(((line, sum(each)) for line, each in parts), taken[0], options)
    return reading.explained(*skipped_rows(blanks), *style.remarks * is_typed)


def skipped_rows(lines: Sequence[int]) -> list[Message]:
    what = msg_n("{n:,} row with no value", "{n:,} rows with no value", len(lines))
    return skipped(what, min(lines, default=0))


def _steps(text: str) -> Iterator[Any]:
    return (json.loads(line[0]) for line in re.finditer(".+", text))


def _as_text(is_chat: bool, value: Any, line: int) -> str:
    if is_chat and isinstance(value, list):
        value = " ".join(map(str, value))
    if isinstance(value, list | dict):
        raise bad_value(line, value, msg("text, as in the other rows"))
    return check_text(str(value).strip(), line)


def _as_list(value: Any, line: int) -> list[Any]:
    """pandas saves a column of lists as text."""
    if isinstance(value, str) and value.count("[") == 1:
        with suppress(ValueError, RecursionError):
            value = json.loads(value)  # far quicker, where it applies
    if isinstance(value, str) and value.endswith(("]", ")")):
        parser = Parser(value, line)
        value = parser.top_value()
        if parser.position < len(parser.text):
            raise parser.unexpected()
    if not isinstance(value, list):
        raise bad_value(line, value, msg("a list, as in the other rows"))
    return value


def _read_sizes(sizes: Iterator[tuple[int, float]], column: Column, options: Options) -> Reading:
    is_timed = column.role != "lengths" and (options.frame_rate or not column.is_whole)
    if options.format == "lengths" or not (is_timed or column.role == "duration"):
        is_told = column.role == "lengths" or options.format == "lengths"
        remarks = [] if is_told else [msg("These whole numbers are read as lengths.")]
        return Reading.of((to_length(n, line) for line, n in sizes), None).explained(*remarks)
    rate, in_ms = options.frame_rate or USUAL_FRAME_RATE, says(column.name, r"ms|msec|millis\w*")
    unit = msg("milliseconds") if in_ms else msg("seconds")
    remark = msg("Durations are read as {unit}, at {rate:,} frames a second.", unit=unit, rate=rate)
    frames = (_to_frames(n, rate / 1000 if in_ms else rate, line) for line, n in sizes)
    remarks = [] if options.frame_rate else [remark]
    return Reading.of(frames, None).explained(*remarks, frame_rate=rate)


def _to_frames(duration: float, rate: float, line: int) -> int:
    if 0 <= duration * rate <= MAX_LENGTH:
        return round(duration * rate)
    raise bad_value(line, duration, msg("a duration that is neither negative nor too long"))
