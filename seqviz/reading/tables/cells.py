"""The chosen cells as sequences: texts, lists, lengths or durations, or the steps of groups."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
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
from seqviz.reading.tables.columns import SENTENCE_WORDS, Column, is_blank
from seqviz.reading.tables.splitting import EmptyRows
from seqviz.reading.texts import CELLS, Texts, read_texts

Cells = Iterator[tuple[int, list[Any]]]  # each row's, with its line
Values = Iterator[tuple[int, list[Any], str]]  # and with the key of its group

USUAL_FRAME_RATE = 100  # speech features are taken every 10 ms


class Blanks:
    """The rows that were skipped for having no value."""

    def __init__(self) -> None:
        self._count = self._first_line = 0

    def add(self, line: int, cells: list[Any]) -> None:
        self._count += cells.n if isinstance(cells, EmptyRows) else 1
        self._first_line = min(self._first_line or line, line)

    @property
    def remarks(self) -> list[Message]:
        what = msg_n("{n:,} row with no value", "{n:,} rows with no value", self._count)
        return skipped(what, self._first_line)


def read_cells(
    rows: Cells, taken: list[Column], options: Options, *, are_steps: bool, as_text: bool
) -> Reading:
    """A row has the cells of `taken`, and after them those that say which group it is in."""
    kinds, blanks = {column.kind for column in taken}, Blanks()
    if kinds == {"list"}:
        parts = _parts(_values(rows, taken, blanks, _as_list), are_steps)
        lists = ((line, list(chain(*each))) for line, each in parts)
        reading = without_padding(read_lists(lists), options)
    elif kinds == {"number"} and not as_text:
        style = NumberStyle(v for column in taken for v in column.sample if isinstance(v, str))
        values = _values(rows, taken, blanks, style.number, len(taken) if are_steps else 1)
        read = _read_series if are_steps else _read_numbers
        reading = read(values, taken, options).explained(*style.remarks)
    else:
        convert = partial(_as_text, any(column.is_chat for column in taken))
        values = _values(rows, taken, blanks, convert, is_absent=is_blank)
        reading = _read_texts(values, taken, options, are_steps)
    return reading.explained(*blanks.remarks)


def _is_absent(cell: Any) -> bool:
    return is_missing(cell) if isinstance(cell, str) else is_blank(cell)


def _values(
    rows: Cells,
    taken: list[Column],
    blanks: Blanks,
    convert: Callable[[Any, int], Any],
    fewest: int = 1,
    is_absent: Callable[[Any], bool] = _is_absent,
) -> Values:
    key, is_empty, width = "", True, len(taken)
    for line, cells in rows:
        if len(cells) > width and not all(map(is_blank, cells[width:])):
            key = str(cells[width:])  # as in merged cells, a blank key goes on
        values = [convert(cell, line) for cell in cells[:width] if not is_absent(cell)]
        if len(values) < fewest:
            blanks.add(line, cells)
        else:
            is_empty = False
            yield line, values, key
    if is_empty:
        raise InputError(msg("The column `{name}` is empty.", name=excerpt(taken[0].name)))


def _parts(values: Values, are_steps: bool) -> Cells:
    """The values of each sequence: a row's, or a group's."""
    if not are_steps:
        return (row[:2] for row in values)
    groups: dict[str, tuple[int, list[Any]]] = {}
    for line, each, key in values:
        groups.setdefault(key, (line, []))[1].extend(each)
        check_count(len(groups))
    return iter(groups.values())


def _read_texts(values: Values, taken: list[Column], options: Options, are_steps: bool) -> Reading:
    """Where rows are steps, a short cell is one token."""
    is_short = all(c.size < SENTENCE_WORDS and c.role != "sequence" for c in taken)
    unit = options.unit or (CELLS if are_steps and is_short else None)
    gap = "\t" if unit == CELLS else " "
    texts = Texts((line, gap.join(each)) for line, each in _parts(values, are_steps))
    return read_texts(texts, unit)


def _read_series(values: Values, taken: list[Column], options: Options) -> Reading:
    steps = ((line, [str(each if each[1:] else each[0])], key) for line, each, key in values)
    texts = ["\n".join(each) for _, each in _parts(steps, are_steps=True)]
    lengths = (text.count("\n") + 1 for text in texts)
    return Reading.of(lengths, Rows(texts, _steps), len(taken) if len(taken) > 1 else None)


def _read_numbers(values: Values, taken: list[Column], options: Options) -> Reading:
    """Several numbers are a row's steps, unless they are sizes, which add up."""
    are_sizes = options.format == "lengths" or all(column.is_length for column in taken)
    if len(taken) > 1 and not are_sizes:
        return read_lists(row[:2] for row in values)
    return _read_sizes(((line, sum(each)) for line, each, _ in values), taken[0], options)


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
    is_timed = is_timed or column.role == "duration"
    if not is_timed or (options.format == "lengths" and not options.frame_rate):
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
