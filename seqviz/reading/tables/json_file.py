"""JSON and JSON Lines: finding the records, wherever in the document they are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import excerpt
from seqviz.reading.names import find_column, role
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables.columns import Column, best_column
from seqviz.reading.tables.json_stream import JsonStream
from seqviz.reading.tables.records import SAMPLE_RECORDS, read_records

SUFFIXES = (".json", ".jsonl", ".ndjson")
RECORDS_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
ARRAY_START = re.compile(r'\s*+\[\s*+(?:[\["]|[-\d.]++\s*+[,\]])')

MAX_MEMBERS = 50  # an object with more of them maps ids to records

_NUMBERS_ONLY = re.compile(r"\s*\[[-\d.,\s]+")


@dataclass(frozen=True)
class _Member:
    """A value of the top object."""

    opener: str  # "[" or "{" for a container
    first_key: str
    sample: list[Any]

    @property
    def is_column(self) -> bool:
        """An array, or {"0": …, "1": …}, which is how pandas writes a column."""
        return self.opener == "[" or self.first_key.isdecimal()

    def holds(self, kind: type) -> bool:
        return self.opener == "[" and any(isinstance(item, kind) for item in self.sample)


def read_json(source: Source, options: Options) -> Reading | None:
    """None for a small object of arrays, which the reader of printed tensors understands better."""
    read = partial(read_records, options=options, report=source.report)
    _check_item_count(source)
    if _is_json_lines(source):
        source.check_count(r'\n[{\["]')
        return read(partial(_documents, source))
    if source.head.lstrip().startswith("["):
        return read(partial(_entries, source, None))
    members = _survey(source)
    if len(members) > MAX_MEMBERS:
        return read(partial(_entries, source, None))
    if holders := [key for key, member in members.items() if member.holds(dict)]:
        key = max(holders, key=lambda key: len(members[key].sample))
        remark = msg("The records under `{key}` are read.", key=excerpt(key))
        reading = read(partial(_entries, source, key))
        return reading.explained(remarks=[remark] if len(holders) > 1 else [])
    if source.is_small and any(member.holds(list) for member in members.values()):
        return None
    named = [key for key in members if role(key) not in (None, "other") and not key[-1].isdigit()]
    columns = {key: member for key, member in members.items() if member.is_column}
    is_record = any(key not in columns or key in ("tokens", "input_ids") for key in named)
    if is_record and source.is_small:
        return read(partial(_documents, source))
    if columns and (named or len(columns) == 1 or any(m.opener == "{" for m in columns.values())):
        return _read_member(source, columns, options)
    return read(partial(_entries, source, None))


def _read_member(source: Source, members: dict[str, _Member], options: Options) -> Reading:
    names = list(members)
    index, remarks = find_column(names, options.column)
    if index is None:
        columns = [Column.of(name, members[name].sample) for name in names]
        index = best_column(columns, lengths_wanted=options.format == "lengths")
    key = names[index]

    def records() -> Iterator[tuple[int, Any]]:
        return ((line, {key: value}) for line, value in _entries(source, key))

    reading = read_records(records, replace(options, column=None), source.report)
    return reading.explained(remarks=remarks, columns=names)


def _is_json_lines(source: Source) -> bool:
    stream = JsonStream(source.chunks(quietly=True))
    if stream.peek() not in ("[", "{"):
        return True
    try:
        stream.value()
    except InputError:  # too long for one line's record, or broken in a way named later
        return False
    return bool(stream.peek())


def _check_item_count(source: Source) -> None:
    """Count what stands between the items, where the start of the file shows what that is."""
    if source.is_small:
        return
    arrays = re.findall(r"\[\s*+(?=([\[{]))", source.head)  # that hold containers
    if _NUMBERS_ONLY.fullmatch(source.head):
        source.check_count(r",\s*+\d")
    elif arrays == ["{"]:
        source.check_count(r"\},\s*+\{")
    elif arrays == ["["] and "{" not in source.head:
        source.check_count(r"\],\s*+\[")


def _documents(source: Source) -> Iterator[tuple[int, Any]]:
    stream = JsonStream(source.chunks())
    while stream.peek():
        yield stream.line, stream.value()


def _entries(source: Source, key: str | None) -> Iterator[tuple[int, Any]]:
    """The values in the top container, or in its member `key`."""
    stream = JsonStream(source.chunks())
    for name in stream.entries():
        if key is None:
            yield stream.line, stream.value()
        elif name == key and stream.peek() in ("[", "{"):
            yield from ((stream.line, stream.value()) for _ in stream.entries())
        else:
            stream.skip()
    if stream.peek():
        raise stream.invalid()


def _survey(source: Source) -> dict[str, _Member]:
    stream, members = JsonStream(source.chunks(quietly=True)), {}
    for key in islice(stream.entries(), MAX_MEMBERS + 1):
        opener, first_key, sample = stream.peek(), "", list[Any]()
        if opener not in ("[", "{"):
            stream.value()
        for inner in stream.entries() if opener in ("[", "{") else ():
            value = stream.value()
            first_key = first_key or inner
            if len(sample) < SAMPLE_RECORDS:  # only enough of each to tell its kind
                sample.append(
                    value[:8]
                    if isinstance(value, list)
                    else {}
                    if isinstance(value, dict)
                    else value
                )
        members[key] = _Member(opener, first_key, sample)
    return members
