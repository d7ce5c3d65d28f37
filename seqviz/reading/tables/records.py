"""Records, from JSON or printed Python: finding them in the document, and choosing their key."""

import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import limits
from seqviz.reading.names import role
from seqviz.reading.numerals import to_number
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.printed.statements import parse_script
from seqviz.reading.result import Reading
from seqviz.reading.source import Source, without
from seqviz.reading.tables.columns import Column, choose_column, read_column

Items = Callable[[], Iterator[tuple[int, Any]]]  # starts afresh; gives each item with its line
Path = tuple[str, ...]

SAMPLE_RECORDS = 100
MAX_KEYS = 200
MAX_MEMBERS = 50  # an object with more of them maps ids to records

_TRAILING_COMMA = re.compile(rb'(?:[^",]++|"(?:[^"\\]++|\\.)*+"?|,(?!\s*+[\]}]))*+(,?)', re.S)
_NOT_SPACE = re.compile(r"\S|\Z")
_decode = json.JSONDecoder(strict=False, parse_int=to_number).raw_decode


def read_records(items: Items, options: Options) -> Reading:
    samples = _sample(items)
    if not samples:
        raise limits.nothing_to_read()
    paths = [path for path in samples if path] or [()]
    names = [".".join(path).encode(errors="replace").decode() for path in paths]
    columns = [Column(name, samples[path]) for name, path in zip(names, paths, strict=True)]
    index, remarks = choose_column(columns, options) if paths[0] else (0, [])
    path, column = paths[index], columns[index]
    name = limits.excerpt(column.name)
    if column.kind == "empty":
        raise InputError(msg("There is no text, number or list under `{name}`.", name=name))
    fields = ((line, _field(item, path)) for line, item in items())
    reading = read_column(column, fields, options, "json").explained(remarks=remarks)
    if not path:
        return reading
    return reading.explained(msg("key `{name}`", name=name), columns=names, column=column.name)


def _sample(items: Items) -> dict[Path, list[Any]]:
    """The beginnings of the first values under each key."""
    samples: dict[Path, list[Any]] = {}
    for line, item in islice(items(), SAMPLE_RECORDS):
        for path, value in _leaves(item, (), line):
            if path in samples or len(samples) < MAX_KEYS:
                start = value[:2000] if isinstance(value, str) else value
                if isinstance(value, list):
                    is_records = any(isinstance(step, dict) for step in value[:1])
                    start = None if is_records else [0] * min(len(value), 50)
                samples.setdefault(path, []).append(start)
    return samples


def _leaves(value: Any, path: Path, line: int) -> Iterator[tuple[Path, Any]]:
    if len(path) > limits.MAX_DEPTH:
        raise limits.too_deep(line)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key), line)
    else:
        yield path, value


def _field(item: Any, path: Path) -> Any:
    holder = None
    for key in path:
        holder, item = item, item.get(key) if isinstance(item, dict) else None
    mask = holder.get("attention_mask") if isinstance(holder, dict) else None
    if isinstance(item, list) and isinstance(mask, list) and len(mask) == len(item):
        return [step for step, flag in zip(item, mask, strict=True) if flag]
    return item


def values_by_line(source: Source) -> Iterator[tuple[int, Any]]:
    """JSON Lines, or one Python value on each line."""
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            values = [json.loads(line, strict=False)]
        except (ValueError, RecursionError):
            try:
                script = parse_script(line, first_line=number)
            except InputError as error:
                raise LiteralError(error.message) from None
            values = [variable.value for variable in script.variables] if script else []
        if len(values) != 1:
            raise LiteralError(
                msg("Line {line} is not one whole JSON or Python value.", line=number)
            )
        yield number, values[0]


class _Cursor:
    """Hands `json` one record at a time. A whole document would take 20 times its size, and its
    values would have no line numbers."""

    def __init__(self, data: bytes) -> None:
        self._file = io.TextIOWrapper(io.BytesIO(data), "utf-8")
        self._text = self._file.read(2 * limits.MAX_RECORD_CHARS)
        self._position, self.line = 0, 1
        self._move_to(0)

    def record(self) -> tuple[int, Any]:
        line, limit = self.line, self._position + limits.MAX_RECORD_CHARS
        try:
            value, end = _decode(self._text, self._position)
        except RecursionError:
            raise limits.too_deep(line) from None
        except json.JSONDecodeError as error:
            end = len(self._text) if error.msg.startswith("Unterminated") else error.pos
            if end < limit:
                self._move_to(error.pos)
                raise self.error(error.msg.removesuffix(" starting at")) from None
        if end >= limit:
            raise limits.record_too_long(line)
        self._move_to(end)
        return line, value

    def children(self) -> Iterator[str]:
        """The key of each item of the value that starts here. The caller takes the item."""
        closer = {"[": "]", "{": "}"}.get(self.next)
        if closer is None:
            self.record()
            return
        self._take(self.next)
        while self.next != closer:
            key = str(self.record()[1]) if closer == "}" else ""
            if closer == "}":
                self._take(":")
            yield key
            if self.next != closer:
                self._take(",")
        self._take(closer)

    def error(self, reason: str) -> LiteralError:
        problem = msg("Line {line} is not valid JSON: {reason}.", line=self.line, reason=reason)
        return LiteralError(problem)

    def _take(self, mark: str) -> None:
        if self.next != mark:
            raise self.error(f"Expecting {mark!r} delimiter")
        self._move_to(self._position + 1)

    def _move_to(self, position: int) -> None:
        """Skip white space too, and keep the longest record's worth of text ahead."""
        while True:
            found = next(_NOT_SPACE.finditer(self._text, position))
            self.line += self._text.count("\n", self._position, found.start())
            self.next, self._position = found[0], found.start()
            if self._position <= limits.MAX_RECORD_CHARS:
                return
            self._text = self._text[self._position :] + self._file.read(self._position)
            self._position = position = 0


def read_json(source: Source, options: Options) -> Reading | None:
    """None for a small object of arrays, which the reader of printed tensors understands better."""
    data = without(_TRAILING_COMMA, source.data)

    def read(depth: int, key: str = "") -> Reading:
        return read_records(partial(_values, data, depth, key), options)

    if source.head.lstrip().startswith("["):
        return read(1)
    members, is_alone = _sample_members(data)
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
    index, remarks = choose_column([Column(*column) for column in columns.items()], options)
    key = list(columns)[index]
    reading = read_records(
        lambda: ((line, {key: value}) for line, value in _values(data, 2, key)),
        replace(options, column=None),
    )
    return reading.explained(remarks=remarks, columns=list(columns))


def _values(data: bytes, depth: int, key: str) -> Iterator[tuple[int, Any]]:
    """The documents (depth 0), the items of the only one (1), or those of its member `key` (2)."""
    cursor = _Cursor(data)
    while depth == 0 and cursor.next:
        yield cursor.record()
    for name in cursor.children() if depth else ():
        records = [cursor.record()] if depth == 1 else (cursor.record() for _ in cursor.children())
        yield from (record for record in records if depth == 1 or name == key)
    if cursor.next:
        raise cursor.error("Extra data")


def _sample_members(data: bytes) -> tuple[dict[str, Any], bool]:
    """The first items of each member of the top object, and whether no other document follows.

    An array gives a list; {"0": …, "1": …}, as pandas writes a column, a tuple; all else None.
    """
    cursor, members = _Cursor(data), dict[str, Any]()
    for key in islice(cursor.children(), MAX_MEMBERS + 1):
        is_array, names, sample = cursor.next == "[", [], list[Any]()
        for name in cursor.children():
            value = cursor.record()[1]
            if len(sample) < SAMPLE_RECORDS:  # only enough of each to tell its kind
                names.append(name)
                is_dict, is_list = isinstance(value, dict), isinstance(value, list)
                sample.append({} if is_dict else value[:8] if is_list else value)
        as_numbered = tuple(sample) if names and names[0].isdecimal() else None
        members[key] = sample if is_array else as_numbered
    return members, not cursor.next
