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


def json_items(source: Source) -> tuple[Items, list[Message]] | None:
    """None for a small object of arrays, which the reader of printed tensors understands better."""
    text = _TRAILING_COMMA.sub(rb"\1", source.data).decode()

    def documents() -> Iterator[tuple[int, Any]]:
        cursor = _Cursor(text)
        while cursor.next:
            yield cursor.record()

    def items(start: int = 0) -> Iterator[tuple[int, Any]]:
        cursor = _Cursor(text, start)
        yield from (cursor.record() for _ in cursor.children())
        if cursor.next and not start:
            raise cursor.error("Extra data")

    def members(pattern: str) -> dict[str, int]:
        return {key: at for key, at in starts.items() if re.compile(pattern).match(text, at)}

    def side_by_side() -> Iterator[tuple[int, Any]]:
        for row in zip_longest(*map(items, columns.values()), fillvalue=(0, None)):
            yield next(n for n, _ in row if n), dict(zip(columns, (v for _, v in row), strict=True))

    cursor, starts, sizes = _Cursor(text), dict[str, int](), dict[str, int]()
    for key in islice(cursor.children(), MAX_MEMBERS) if cursor.next == "{" else ():
        starts[key] = cursor.position
        sizes[key] = sum(1 for _ in cursor.children() if cursor.record())
    if not 0 < len(starts) < MAX_MEMBERS:
        return items, []
    if cursor.next or members(r'\[\s*+\{\s*+"(?:role|from)"'):  # more objects, or a conversation
        return documents, []
    if holders := members(r"\[\s*+\{"):
        key = max(holders, key=sizes.__getitem__)
        remark = msg("The records under `{key}` are read.", key=limits.excerpt(key))
        return partial(items, starts[key]), [remark] * (len(holders) > 1)
    if source.is_small and members(r"\[\s*+\[\s*+[^{]"):
        return None
    numbered = members(r'\{\s*+"\d+"')  # as pandas writes a column
    columns = members(r"\[") | numbered
    named = [key for key in starts if role(key) not in (None, *ASIDE) and not key[-1].isdigit()]
    if source.is_small and any(k not in columns or k in ("tokens", "input_ids") for k in named):
        return documents, []
    return side_by_side if columns and (named or numbered or len(columns) == 1) else items, []
