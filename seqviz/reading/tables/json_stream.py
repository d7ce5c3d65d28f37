"""Steps through JSON one item at a time. `json.load` would take ten times the file's size."""

import json
import re
from collections.abc import Iterator
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import MAX_DEPTH, MAX_RECORD_CHARS, excerpt, record_too_long, too_deep
from seqviz.reading.numerals import to_number

_SPACE = re.compile(r"[ \t\n]*+")
_DECODER = json.JSONDecoder(strict=False)
_CAREFUL_DECODER = json.JSONDecoder(strict=False, parse_int=to_number)
# A value that ends or fails this near the end of the buffer may just have been cut off.
_MARGIN = 32


class JsonError(InputError):
    """Not JSON. It may still be Python."""


class JsonStream:
    def __init__(self, chunks: Iterator[str]) -> None:
        self.line = 1
        self._chunks = chunks
        self._text = ""
        self._position = 0
        self._depth = 0

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            char = self._text[self._position : self._position + 1]
            if char not in " \t\n" or (not char and not self._fill()):
                return char
            space = _SPACE.match(self._text, self._position)
            self._advance(space.end() if space else self._position)

    def value(self) -> Any:
        self.peek()
        while (decoded := self._decode()) is None:
            pass
        value, end = decoded
        brackets = sum(self._text.count(bracket, self._position, end) for bracket in "[{")
        if self._depth + brackets > MAX_DEPTH and self._depth + _nesting(value) > MAX_DEPTH:
            raise too_deep(self.line)
        self._advance(end)
        return value

    def entries(self) -> Iterator[str]:
        """Stop before each value of the array or object that is next, for the caller to take.

        Gives the value's key, which is empty in an array.
        """
        opener, line = self.peek(), self.line
        closer = "]" if opener == "[" else "}"
        self._position += 1
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep(line)
        while (char := self.peek()) != closer:
            if not char:
                raise JsonError(
                    msg(
                        "The `{bracket}` on line {line} is never closed.", bracket=opener, line=line
                    )
                )
            key = ""
            if opener == "{":
                key = str(self.value())
                self._expect(":")
                self.peek()
            yield key
            if self.peek() not in (closer, ""):
                self._expect(",")
        self._position += 1
        self._depth -= 1

    def skip(self) -> None:
        if self.peek() in ("[", "{") and self._depth < 2:
            for _ in self.entries():
                self.skip()
        else:
            self.value()

    def _expect(self, char: str) -> None:
        if self.peek() != char:
            raise self.invalid()
        self._position += 1

    def invalid(self, position: int | None = None) -> JsonError:
        position = self._position if position is None else position
        line = self.line + self._text.count("\n", self._position, position)
        rest = self._text[position : position + 41].partition("\n")[0]
        if not rest:
            return JsonError(msg("The JSON value on line {line} is never closed.", line=self.line))
        return JsonError(
            msg("Line {line} is not valid JSON at `{text}`.", line=line, text=excerpt(rest))
        )

    def _decode(self) -> tuple[Any, int] | None:
        """The next value and its end, or None after fetching more text for it."""
        try:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except ValueError as error:
                if isinstance(error, json.JSONDecodeError):
                    raise
                # An integer of thousands of digits, which the checks on numbers will name.
                value, end = _CAREFUL_DECODER.raw_decode(self._text, self._position)
        except RecursionError:
            raise too_deep(self.line) from None
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(self._text) - _MARGIN or "Unterminated" in error.msg
            if is_cut and self._fill():
                return None
            raise self.invalid(error.pos) from None
        return None if end > len(self._text) - _MARGIN and self._fill() else (value, end)

    def _advance(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _fill(self) -> bool:
        if len(self._text) - self._position > MAX_RECORD_CHARS:
            raise record_too_long(self.line)
        chunk = next(self._chunks, "")
        if chunk:
            self._text, self._position = self._text[self._position :] + chunk, 0
        return bool(chunk)


def _nesting(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, list | dict)]:
        depth += 1
        level = [
            child
            for item in level
            for child in (item.values() if isinstance(item, dict) else item)
            if isinstance(child, list | dict)
        ]
    return depth
