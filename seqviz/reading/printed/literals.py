"""A parser for the values that Python, torch and NumPy print. Nothing is ever evaluated.

`ast.literal_eval` cannot serve: printed values have no commas, `<...>` and `...` in them.
"""

import re
from bisect import bisect_right
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import limits
from seqviz.reading.numerals import split_numbers, to_number
from seqviz.reading.printed import syntax
from seqviz.reading.printed.values import Array, Expression, Record, Shape, Variable, apply_call
from seqviz.reading.source import Progress


class LiteralError(InputError):
    """Text that is not a value. It may still be prose."""


class Parser:
    def __init__(self, text: str, first_line: int = 1, report: Progress | None = None) -> None:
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
        self._report = report

    def line_at(self, position: int) -> int:
        return self._first_line + bisect_right(self._line_ends, position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def top_value(self) -> Any:
        self._open.clear()
        self.listed = []
        self.deepest = 0
        return self._value()

    def unexpected(self) -> LiteralError:
        rest = self.text[self.position : self.position + 41].partition("\n")[0]
        if self._open and (not rest or rest[0] in ")]}="):
            start = self._open[-1]
            bracket, line = self.text[start], self.line_at(start)
            return LiteralError(
                msg("The `{bracket}` on line {line} is never closed.", bracket=bracket, line=line)
            )
        line, shown = self.line_at(self.position), limits.excerpt(rest)
        if rest[:1] in (")", "]", "}"):
            problem = msg(
                "The `{bracket}` on line {line} closes nothing.", bracket=rest[0], line=line
            )
        elif rest[:1] in ("'", '"'):
            problem = msg("The quote on line {line} is never closed.", line=line)
        else:
            problem = msg(
                "Line {line} has `{text}` where a value should be.", line=line, text=shown
            )
        return LiteralError(problem)

    def _value(self) -> Any:
        start = self.position
        token = self.take(syntax.TOKEN)
        match token.lastgroup if token else None:
            case "number":
                return to_number(self.text[start : self.position])
            case "string":
                return syntax.unquote(self.text[start : self.position], self.line_at(start))
            case "ellipsis":
                return ...
            case "angled":
                return Expression(self.text[start : self.position], self.line_at(start))
            case "bracket":
                return self._container()
            case "name":
                return self._named(self.text[start : self.position], start)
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
        items, keywords = Array(), Record()
        items.line = self.line_at(start)
        self._open.append(start)
        self._check_depth(0, start)
        if self._report:
            self._report(start / len(self.text))
        if opener == "[" and (numbers := self.take(syntax.ONLY_NUMBERS)):
            items.extend(split_numbers(numbers[0]))
        while True:
            self.take(syntax.GAP)
            if self.text.startswith(syntax.CLOSERS[opener], self.position):
                break
            if not nests and (keyword := self.take(syntax.KEYWORD)):
                keywords[keyword[1]] = self._value()
            elif self.text.startswith("=", self.position) or syntax.KEYWORD.match(
                self.text, self.position
            ):
                self.position = len(self.text)  # the next statement has begun
                raise self.unexpected()
            else:
                value = self._value()
                if opener == "{" and self.take(syntax.COLON):
                    keywords[str(value)] = self._value()
                else:
                    items.append(value)
            self.take(syntax.COMMA)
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
        if self.take(syntax.OPEN_CALL):
            value = apply_call(name, *self._items(nests=False), line)
            while method := self.take(syntax.METHOD):
                if method[1] not in syntax.HARMLESS_METHODS:
                    value = Expression(f"{name}(…).{method[1]}", line)
            return value
        if name in syntax.CONSTANTS:
            return syntax.CONSTANTS[name]
        if name not in self.variables:
            return Expression(name, line)
        variable = self.variables[name]
        self._check_depth(variable.depth, start)
        self.expanded_chars += variable.chars
        if self.expanded_chars > 2 * limits.MAX_PASTED_BYTES:
            raise InputError(
                msg("The names on line {line} stand for more than 1 MB of values.", line=line)
            )
        if (
            self._open
            and self.text[self._open[-1]] == "["
            and isinstance(variable.value, Array | Shape | str)
        ):
            self.listed.append(variable)
        return variable.value
