"""Finds the records in JSON, JSON Lines, or Python with a value on each line."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading import limits
from seqviz.reading.names import ASIDE, role
from seqviz.reading.numerals import to_number
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.printed.statements import parse_script
from seqviz.reading.source import Source

Items = Callable[[], Iterator[tuple[int, Any]]]  # starts afresh; gives each item with its line
Found = tuple[Items, list[Message]]

MAX_MEMBERS = 50  # an object with so many of them maps ids to records

_TRAILING_COMMA = re.compile(rb'((?:[^",]++|"(?:[^"\\]++|\\.)*+"?|,(?!\s*+[\]}]))*+),?', re.S)
_NOT_SPACE = re.compile(r"\S|\Z")
_decode = json.JSONDecoder(strict=False, parse_int=to_number).raw_decode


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
            raise LiteralError(msg("Line {n} is not one whole JSON or Python value.", n=number))
        yield number, values[0]


class _Cursor:
    """Hands `json` one record at a time. A whole document would take 20 times its size, and its
    values would have no line numbers."""

    def __init__(self, text: str, position: int = 0) -> None:
        self._text, self.position, self.line = text, 0, 1
        self._move_to(position)

    def record(self) -> tuple[int, Any]:
        line = self.line
        try:
            value, end = _decode(self._text, self.position)
        except RecursionError:
            raise limits.too_deep(line) from None
        except json.JSONDecodeError as error:
            self._move_to(error.pos)
            raise self.error(error.msg.removesuffix(" starting at")) from None
        if end - self.position >= limits.MAX_RECORD_CHARS:
            raise limits.record_too_long(line)
        self._move_to(end)
        return line, value

    def children(self) -> Iterator[str]:
        """The key of each item of the value that starts here. The caller takes the item."""
        if not (closer := {"[": "]", "{": "}"}.get(self.next)):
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
        return LiteralError(msg("Line {n} is not valid JSON: {why}.", n=self.line, why=reason))

    def _take(self, mark: str) -> None:
        if self.next != mark:
            raise self.error(f"Expecting {mark!r} delimiter")
        self._move_to(self.position + 1)

    def _move_to(self, position: int) -> None:
        found = next(_NOT_SPACE.finditer(self._text, position))
        self.line += self._text.count("\n", self.position, found.start())
        self.next, self.position = found[0], found.start()


class _Document:
    """JSON text, and where the values of its outermost object start."""

    def __init__(self, source: Source) -> None:
        self.text = _TRAILING_COMMA.sub(rb"\1", source.data).decode()
        self.starts, self.sizes = dict[str, int](), dict[str, int]()
        self._ends: dict[str, int] = {}
        cursor = _Cursor(self.text)
        for key in islice(cursor.children(), MAX_MEMBERS) if cursor.next == "{" else ():
            self.starts[key] = cursor.position
            self.sizes[key] = sum(1 for _ in cursor.children() if cursor.record())
            self._ends[key] = cursor.position
        self.is_followed = bool(cursor.next)

    def members(self, pattern: str) -> list[str]:
        """The keys whose values start so."""
        return [key for key, at in self.starts.items() if re.compile(pattern).match(self.text, at)]

    def holds_key(self, member: str, name: str) -> bool:
        key = re.escape(name.rpartition(".")[2])
        found = re.compile(f'"{key}"\\s*+:', re.I)
        return bool(found.search(self.text, self.starts[member], self._ends[member]))

    def values(self) -> Iterator[tuple[int, Any]]:
        """Each whole value of the text."""
        cursor = _Cursor(self.text)
        while cursor.next:
            yield cursor.record()

    def items(self, member: str | None = None) -> Iterator[tuple[int, Any]]:
        """Those of the outermost value, or of one member."""
        cursor = _Cursor(self.text, 0 if member is None else self.starts[member])
        yield from (cursor.record() for _ in cursor.children())
        if cursor.next and member is None:
            raise cursor.error("Extra data")

    def items_with_key(self, member: str) -> Iterator[tuple[int, Any]]:
        return ((line, {member: item}) for line, item in self.items(member))

    def side_by_side(self, columns: list[str]) -> Iterator[tuple[int, Any]]:
        for row in zip_longest(*map(self.items, columns), fillvalue=(0, None)):
            yield next(n for n, _ in row if n), dict(zip(columns, (v for _, v in row), strict=True))


def json_items(source: Source, wanted: list[str]) -> Found | None:
    """`wanted` are the columns asked for by name. None for a small object of arrays, which the
    reader of printed tensors understands better."""
    document = _Document(source)
    if not 0 < len(document.starts) < MAX_MEMBERS:
        return document.items, []
    is_conversation = document.members(r'\[\s*+\{\s*+"(?:role|from)"')
    if document.is_followed or is_conversation:
        return document.values, []
    holders = document.members(r"\[\s*+\{")
    if holders and (found := _held_records(document, holders, wanted)):
        return found
    if source.is_small and not holders and document.members(r"\[\s*+\[\s*+[^{]"):
        return None
    return _record_or_columns(document, wanted, source.is_small), []


def _held_records(document: _Document, holders: list[str], wanted: list[str]) -> Found | None:
    """An object with lists of records, as `{"version": 1, "data": […]}`: the one asked for, or
    the longest. None if what is asked for lies beside them."""
    for name in wanted:
        if named := [key for key in holders if f"{name}.".startswith(f"{key}.")]:
            return partial(document.items_with_key, named[0]), []
    having = [key for key in holders if all(document.holds_key(key, name) for name in wanted)]
    if not having and any(name.partition(".")[0] in document.starts for name in wanted):
        return None
    key = max(having or holders, key=document.sizes.__getitem__)
    remark = msg("The records under `{key}` are read.", key=limits.excerpt(key))
    return partial(document.items, key), [remark] * (len(having or holders) > 1)


def _record_or_columns(document: _Document, wanted: list[str], is_small: bool) -> Items:
    """An object is one record, or has a column under each key, or maps ids to records."""
    numbered = document.members(r'\{\s*+"\d+"')  # as pandas writes a column
    columns = [*document.members(r"\["), *numbered]
    asked = [key for name in wanted if (key := name.partition(".")[0]) in document.starts]
    named = asked or list(filter(_is_named_as_data, document.starts))
    is_record = any(key not in columns or key in ("tokens", "input_ids") for key in named)
    if is_record and (is_small or not set(asked) <= set(columns)):
        return document.values
    if columns and (named or numbered or len(columns) == 1):
        return partial(document.side_by_side, columns)
    return document.items


def _is_named_as_data(key: str) -> bool:
    return role(key) not in (None, *ASIDE) and not key[-1].isdigit()
