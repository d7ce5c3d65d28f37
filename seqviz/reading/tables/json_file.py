"""JSON: finding the records, wherever in the document they are.

It is streamed, because `json.load` would take up to thirty times the file's size.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

import ijson

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import limits
from seqviz.reading.names import role
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source, substitute
from seqviz.reading.tables.columns import Column, choose_column
from seqviz.reading.tables.records import SAMPLE_RECORDS, read_records

MAX_MEMBERS = 50  # an object with more of them maps ids to records
PIECE_BYTES = 2**14

_STRICT = rb'[^"NI,.\d]++|"(?:[^"\\]++|\\.)*+"|,(?!\s*+[\]}])|\.\d*+|\d{1,999}+(?!\d)'
_NOT_STRICT = re.compile(rb"((?:%s)*+)(?:(NaN|Infinity|,|\d++)|(.*))" % _STRICT, re.S)
_SPELLINGS = {b"NaN": b"null", b",": b""}
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.I)
_ENDS = {"start_array": ("end_array", None), "start_map": ("end_map", None)}

Event = tuple[str, Any]


class JsonError(InputError):
    """Not JSON. It may still be Python."""


class _Events:
    """ijson's events, fed a line at a time so that each has a line number."""

    def __init__(self, source: Source) -> None:
        self.line, self._position = 1, 0
        self.stream = self._parse(source)

    def _parse(self, source: Source) -> Iterator[Event]:
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, multiple_values=True)
        try:
            for piece in iter(partial(io.BytesIO(source.data).readline, PIECE_BYTES), b""):
                parser.send(piece)
                yield from events
                events.clear()
                self._position += len(piece)
                self.line += piece.endswith(b"\n") and self._position < len(source.data)
                source.report(0.6 * self._position / len(source.data))
            parser.close()
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            reason = re.sub(r"^.*error: |\.$", "", str(error).partition("\n")[0])
            raise JsonError(
                msg("Line {line} is not valid JSON: {reason}.", line=self.line, reason=reason)
            ) from None
        yield from events

    def children(self, parent: Event) -> Iterator[tuple[str, Event]]:
        """The key and first event of each item. The caller takes the item's other events."""
        for event in iter(self.stream.__next__, _ENDS[parent[0]]) if parent[0] in _ENDS else ():
            yield (event[1], next(self.stream)) if event[0] == "map_key" else ("", event)

    def record(self, first: Event, depth: int) -> tuple[int, Any]:
        line, limit = self.line, self._position + limits.MAX_RECORD_CHARS

        def build(event: Event, depth: int) -> Any:
            if self._position > limit:
                raise limits.record_too_long(line)
            if event[0] == "string":
                return event[1].replace("\uffff", "\ud800")  # see `_as_strict_json`
            if event[0] not in _ENDS:
                return float(event[1]) if type(event[1]) is Decimal else event[1]
            if depth >= limits.MAX_DEPTH:
                raise limits.too_deep(line)
            if event[0] == "start_map":
                return {key: build(child, depth + 1) for key, child in self.children(event)}
            return [build(child, depth + 1) for _, child in self.children(event)]

        return line, build(first, depth)


def read_json(source: Source, options: Options) -> Reading | None:
    """None for a small object of arrays, which the reader of printed tensors understands better."""
    source = Source(_as_strict_json(source.data), progress=source.report)

    def read(depth: int, key: str = "") -> Reading:
        return read_records(partial(_values, source, depth, key), options, source.report)

    if source.head.lstrip().startswith("["):
        return read(1)
    members, is_alone = _sample_members(source)
    if len(members) > MAX_MEMBERS:
        return read(1)
    if not is_alone:
        return read(0)
    arrays = {key: sample for key, sample in members.items() if isinstance(sample, list)}
    if holders := [key for key, sample in arrays.items() if dict in map(type, sample)]:
        key = max(holders, key=lambda key: len(arrays[key]))
        remark = msg("The records under `{key}` are read.", key=limits.excerpt(key))
        return read(2, key).explained(remarks=[remark] if len(holders) > 1 else [])
    if source.is_small and any(list in map(type, sample) for sample in arrays.values()):
        return None
    columns = {key: list(sample) for key, sample in members.items() if sample is not None}
    named = [key for key in members if role(key) not in (None, "other") and not key[-1].isdigit()]
    if source.is_small and any(k not in columns or k in ("tokens", "input_ids") for k in named):
        return read(0)
    if not (columns and (named or len(columns) == 1 or len(columns) > len(arrays))):
        return read(1)
    index, remarks = choose_column([Column.of(*column) for column in columns.items()], options)
    key = list(columns)[index]
    reading = read_records(
        lambda: ((line, {key: value}) for line, value in _values(source, 2, key)),
        replace(options, column=None),
        source.report,
    )
    return reading.explained(remarks=remarks, columns=list(columns))


def _as_strict_json(data: bytes) -> bytes:
    """Respell what ijson cannot take.

    It refuses NaN, Infinity and a trailing comma, crashes on an integer of thousands of digits,
    and reads half a character as `?`.
    """
    data = substitute(
        _NOT_STRICT, lambda m: m[1] + _SPELLINGS.get(m[2], b"1e999") if m[2] else m[0], data
    )
    return substitute(_ESCAPE, lambda m: b"\\uffff" if m[1] else m[0], data)


def _values(source: Source, depth: int, key: str) -> Iterator[tuple[int, Any]]:
    """The documents (depth 0), the items of the only one (1), or those of its member `key` (2)."""
    events = _Events(source)
    if depth == 0:
        yield from (events.record(event, 0) for event in events.stream)
        return
    for name, member in events.children(next(events.stream)):
        if depth == 1:
            yield events.record(member, 1)
            continue
        records = (events.record(item, 2) for _, item in events.children(member))
        yield from (record for record in records if name == key)
    if next(events.stream, None):
        raise JsonError(msg("Line {line} goes on after the end of the JSON.", line=events.line))


def _sample_members(source: Source) -> tuple[dict[str, Any], bool]:
    """The first items of each member of the top object, and whether no other document follows.

    An array gives a list; {"0": …, "1": …}, as pandas writes a column, a tuple; all else None.
    """
    events, members = _Events(source), dict[str, Any]()
    for key, member in islice(events.children(next(events.stream)), MAX_MEMBERS + 1):
        keys, sample = [], list[Any]()
        for name, item in events.children(member):
            value = events.record(item, 2)[1]
            if len(sample) < SAMPLE_RECORDS:  # only enough of each to tell its kind
                keys.append(name)
                is_dict, is_list = isinstance(value, dict), isinstance(value, list)
                sample.append({} if is_dict else value[:8] if is_list else value)
        as_numbered = tuple(sample) if keys and keys[0].isdecimal() else None
        members[key] = sample if member[0] == "start_array" else as_numbered
    return members, next(events.stream, None) is None
