"""A parser for the values that Python, torch and NumPy print. Nothing is ever evaluated.

`ast` cannot serve: printed values have `<...>` in them and may have no commas, and a Chinese
keyboard types full-width brackets.
"""

import codecs
import math
import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import limits
from seqviz.reading.numerals import NUMBER, split_numbers, to_number
from seqviz.reading.printed.values import Array, Expression, Record, Shape, apply_call

NAME = r"[^\W\d]\w*+(?:\.[^\W\d]\w*+)*+"
STRING = (
    r"""[ubr]?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|“[^”\n]{0,5000}+”|‘[^’\n]{0,5000}+’"""
)
_TOKEN = re.compile(
    rf"(?P<ellipsis>\.\.\.|…)|(?P<number>{NUMBER}(?![\w.+*/-]))|(?P<string>{STRING})"
    rf"|(?P<bracket>[\[({{［【（])|(?P<angled><[^<>\n]{{1,80}}>)|(?P<name>{NAME})"
)
# A whole innermost list at once: far quicker than token by token.
_ONLY_NUMBERS = re.compile(rf"\s*+(?:{NUMBER}(?:\s*+,\s*+|\s++|(?=\])))++(?=\])")
# After a newline, "... " is the prompt for a continued line; an elision is indented.
GAP = re.compile(r"(?:\n\.\.\.(?= )|[\s\u200b]|#[^\n]*+)*+")
_COMMA = re.compile(rf"{GAP.pattern}[,，、]")
_COLON = re.compile(r"\s*+[:：]\s*+")
_KEYWORD = re.compile(r"([^\W\d]\w*+) *+= *+")
_ASSIGNMENT = re.compile(rf"=|{_KEYWORD.pattern}")
_OPEN_CALL = re.compile(r"\(")
_METHOD = re.compile(r"\.(\w++)(?:\([^()\n]*+\))?")
_ESCAPE = re.compile(
    r"""\\(?:(/)|[ntrfb\\'"]|(?:x|(?:u|U000[\da-fA-F])[\da-fA-F]{2})[\da-fA-F]{2})""", re.ASCII
)

_CLOSERS = dict.fromkeys("[［【", "]］】") | dict.fromkeys("(（", ")）") | {"{": "}"}
_CONSTANTS = {"true": 1, "false": 0, "none": None, "null": None, "nan": math.nan, "inf": math.inf}
# Methods that leave the sequences as they were written.
_CASTS = "to|cuda|cpu|long|int|float|double|half|(?:as)?type|detach|clone|contiguous|numpy|tolist"


@dataclass
class Variable:
    name: str  # empty for a value that stands alone
    value: Any
    chars: int = 0
    depth: int = 0
    is_nested: bool = False  # listed inside a later value


class LiteralError(InputError):
    """Text that is not a value. It may still be prose or, if it is not JSON, Python."""


class Parser:
    def __init__(self, text: str, first_line: int = 1) -> None:
        self.text = text
        self.position = 0
        self.variables: dict[str, Variable] = {}
        # What names stood for, since a few lines that repeat names can describe gigabytes.
        self.expanded_chars = 0
        self.deepest = 0
        self.listed: list[Variable] = []  # the variables that the last value has as items
        self._first_line = first_line
        self._line_ends = [match.end() for match in re.finditer("\n", text)]
        self._open: list[int] = []

    def line_at(self, position: int) -> int:
        return self._first_line + bisect_right(self._line_ends, position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def top_value(self) -> Any:
        self._open, self.listed, self.deepest = [], [], 0
        return self._value()

    def unexpected(self) -> LiteralError:
        rest = self.text[self.position : self.position + 41].partition("\n")[0]
        line = self.line_at(self.position)
        if self._open and (not rest or rest[0] in ")]}="):
            mark, line = self.text[self._open[-1]], self.line_at(self._open[-1])
            problem = msg("The `{mark}` on line {line} is never closed.", mark=mark, line=line)
        elif rest[:1] in (")", "]", "}"):
            problem = msg("The `{mark}` on line {line} closes nothing.", mark=rest[0], line=line)
        elif rest[:1] in ("'", '"'):
            problem = msg("The quote on line {line} is never closed.", line=line)
        else:
            problem = limits.bad_value(line, rest, msg("a value")).message
        return LiteralError(problem)

    def _value(self) -> Any:
        start = self.position
        token = self.take(_TOKEN)
        text = self.text[start : self.position]
        match token.lastgroup if token else None:
            case "number":
                return to_number(text)
            case "string":
                return _unquote(text, self.line_at(start))
            case "ellipsis":
                return ...
            case "angled":
                return Expression(text, self.line_at(start))
            case "bracket":
                return self._container()
            case "name":
                return self._named(text, start)
        raise self.unexpected()

    def _container(self) -> Any:
        start = self.position - 1
        items, keywords = self._items()
        if self.text[start] == "{":
            keywords.line = items.line
            return keywords if not items else Expression("{…}", items.line)
        items.is_tuple = self.text[start] in "(（"
        if items.is_tuple and len(items) == 1 and isinstance(items[0], Array):
            return items[0]
        return items

    def _items(self, *, nests: bool = True) -> tuple[Array, Record]:
        """What stands between the bracket just taken and its partner."""
        start = self.position - 1
        opener = self.text[start]
        items, keywords = Array(line=self.line_at(start)), Record()
        self._open.append(start)
        self._check_depth(0, start)
        if opener == "[" and (numbers := self.take(_ONLY_NUMBERS)):
            items.extend(split_numbers(numbers[0]))
        while True:
            self.take(GAP)
            if self.text.startswith(tuple(_CLOSERS[opener]), self.position):
                break
            if not nests and (keyword := self.take(_KEYWORD)):
                keywords[keyword[1]] = self._value()
            elif self.take(_ASSIGNMENT):
                self.position = len(self.text)  # the next statement has begun
                raise self.unexpected()
            else:
                value = self._value()
                if opener == "{" and self.take(_COLON):
                    keywords[str(value)] = self._value()
                else:
                    items.append(value)
            self.take(_COMMA)
        self.position += 1
        self._open.pop()
        return items, keywords

    def _check_depth(self, more: int, position: int) -> None:
        # The parentheses of `tensor(…)` are not a level of the data, but cannot go on for ever.
        depth = more + sum(self.text[start] != "(" for start in self._open)
        self.deepest = max(self.deepest, depth)
        if depth > limits.MAX_DEPTH or len(self._open) > 2 * limits.MAX_DEPTH:
            raise limits.too_deep(self.line_at(position))

    def _named(self, name: str, start: int) -> Any:
        line = self.line_at(start)
        if self.take(_OPEN_CALL):
            value = apply_call(name, *self._items(nests=False), line)
            while method := self.take(_METHOD):
                if not re.fullmatch(f"{_CASTS}|requires_grad_", method[1]):
                    value = Expression(f"{name}(…).{method[1]}", line)
            return value
        if (constant := name.removeprefix("np.").rstrip("_").lower()) in _CONSTANTS:
            return _CONSTANTS[constant]
        if name not in self.variables:
            return Expression(name, line)
        variable = self.variables[name]
        self._check_depth(variable.depth, start)
        self.expanded_chars += variable.chars
        if self.expanded_chars > 2 * limits.MAX_PASTED_BYTES:
            raise InputError(msg("The names on line {n} stand for over 1 MB of values.", n=line))
        is_item = self._open and self.text[self._open[-1]] == "["
        if is_item and isinstance(variable.value, Array | Shape | str):
            self.listed.append(variable)
        return variable.value


def _unquote(literal: str, line: int) -> str:
    body = literal.lstrip("ubr")[1:-1]
    if "\\" not in body or literal[0] == "r":
        return body
    text = _ESCAPE.sub(lambda escape: escape[1] or codecs.decode(escape[0], "unicode_escape"), body)
    # JSON writes an emoji as two halves, which this joins.
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return limits.check_text(joined, line)
