"""Changes one row of typed text, and leaves the rest as it was typed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice, product
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import read_text
from seqviz.reading.limits import excerpt
from seqviz.reading.numerals import NUMBER, is_number, split_numerals, to_number
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.texts import SPLITTERS, has_cjk

_STRING = r"""(?:"[^"\\\n]*+"|'[^'\\\n]*+')"""
_ITEM = re.compile(f"{NUMBER}|{_STRING}")
_LIST = rf"\[\s*+(?:(?:{_ITEM.pattern})\s*+,?+\s*+)++\]"
_LIST_ROW = re.compile(f"{_LIST}|{_STRING}")
_TYPED_LIST = re.compile(
    rf"\s*+(?:\w++\s*+=\s*+)?+\[(?P<rows>\s*+(?:(?:{_LIST_ROW.pattern})\s*+,?+\s*+)++)\]\s*+"
    rf"|(?P<lines>(?:\s*+{_LIST})++)\s*+"
)
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")

# What a row goes on with. No token comes twice, so the last one says which is next.
_ENGLISH = "and then we all went out to see the sun go down over those quiet hills"
_CHINESE = "然后我们一起出门欣赏日落回家喝茶"


@dataclass(frozen=True)
class TypedRows:
    """Text whose every token has been found in it."""

    text: str
    resolved: Options
    spans: Sequence[tuple[int, int]]  # of each row, with its brackets or quotes
    holds_numbers: bool

    @classmethod
    def of(cls, text: str, reading: Reading) -> "TypedRows | None":
        """None for what cannot be rewritten faithfully, such as a tensor, a table or subwords."""
        resolved, sequences = reading.resolved, reading.sequences
        if not sequences or sequences.tokenizer or reading.features or not all(reading.lengths):
            return None
        if resolved.format == "lines":
            rows = _LINE.finditer(text)
        elif resolved.format in ("python", "json") and (found := _TYPED_LIST.fullmatch(text)):
            rows = _LIST_ROW.finditer(text, *found.span(found.lastgroup or 0))
        else:
            return None
        holds_numbers = not isinstance(sequences.row(0, 1)[0], str)
        typed = cls(text, resolved, [row.span() for row in rows], holds_numbers)
        return typed if typed._is_read_as(typed.rows, reading) else None

    @property
    def rows(self) -> list[list[str]]:
        """Numbers too are as they were typed."""
        return [self._tokens(self.text[start:stop]) for start, stop in self.spans]

    def following(self, count: int) -> list[list[str]]:
        """`count` tokens to lengthen each row with, and last those to make a new row of."""
        rows = self.rows
        pool = list(dict.fromkeys(token for row in rows for token in row if token.strip()))
        if self.holds_numbers:  # 0 would look like padding
            pool = [token for token in pool if to_number(token)]
            pool = pool if any(len(token) > 1 for token in pool) else list("123456789")
        elif has_cjk(self.text):
            pool = list(_CHINESE)
        elif self.text.isascii() and any(len(token) > 1 for token in pool):
            pool = _ENGLISH.split()
        pool = pool or ["a"]
        starts = [pool.index(row[-1]) + 1 if row[-1] in pool else 0 for row in rows]
        starts.append(2 * len(rows) - 2)  # the filler makes sense in pairs
        return [list(islice(cycle(pool), n, n + count)) for n in starts]

    def rewritten(self, b: int, entered: Sequence[str], options: Options) -> tuple[str, Options]:
        """The text with `entered` as row `b`, and the options under which it reads so.

        The row after the last is a new one, and a row with no tokens is removed. Where a guess
        would now fall otherwise, as when only single words are left, the options pin it.
        """
        tokens = [token for text in entered for token in self._split(text)]
        rows = self.rows
        rows[b : b + 1] = [tokens] if tokens else []
        if not rows:
            raise InputError(msg("A batch needs at least one sequence."))
        if odd := [token for token in tokens if self.holds_numbers and not is_number(token)]:
            raise InputError(
                msg("These sequences are numbers, and `{text}` is not one.", text=excerpt(odd[0]))
            )
        with_unit = replace(options, unit=self.resolved.unit or options.unit)
        pinned = (options, with_unit, replace(with_unit, format=self.resolved.format))
        texts = self._with_row(b, tokens) if tokens else [self._without_row(b)]
        for text, tried in product(texts, dict.fromkeys(pinned)):
            try:
                reading = read_text(text, tried)
            except InputError:
                continue
            if self._is_read_as(rows, reading) and self.of(text, reading):
                return text, tried
        raise InputError(
            msg("The text would then be read differently. Make this change in the text box.")
        )

    def _is_read_as(self, rows: list[list[str]], reading: Reading) -> bool:
        values: list[list[Any]] = rows
        if self.holds_numbers:
            values = [[to_number(t) if is_number(t) else t for t in row] for row in rows]
        return reading.resolved.unit == self.resolved.unit and reading.sequences == values

    def _is_list(self, row: str) -> bool:
        return self.resolved.format != "lines" and row.startswith("[")

    def _split(self, text: str) -> list[str]:
        if self.holds_numbers:
            return split_numerals(text)
        if self.resolved.unit:
            return list(SPLITTERS[self.resolved.unit](text))
        return [text] if text else []

    def _tokens(self, row: str) -> list[str]:
        if self._is_list(row):
            return [item if is_number(item) else item[1:-1] for item in _ITEM.findall(row)]
        return self._split(row if self.resolved.format == "lines" else row[1:-1])

    def _gaps(self, row: str) -> list[str]:
        """What stands before, between and after a row's tokens."""
        if self._is_list(row):
            return _ITEM.split(row)
        gaps, end = [], 0
        for token in self._tokens(row):
            start = row.index(token, max(end, self.resolved.format != "lines"))
            gaps.append(row[end:start])
            end = start + len(token)
        return [*gaps, row[end:]]

    def _spellings(self, model: str, tokens: Sequence[str]) -> Iterator[str]:
        """Ways to write `tokens` in the manner of the row `model`, the closest first."""
        before, *between, after = self._gaps(model)
        plain = ", " if self._is_list(model) else "" if self.resolved.unit == "char" else " "
        usual = "" if self.resolved.unit == "cjk" else plain
        if self.holds_numbers or self._is_list(model):
            others = (self._gaps(self.text[start:stop])[1:-1] for start, stop in self.spans)
            usual = next(chain(between, *others), plain)
        if self._is_list(model) and not self.holds_numbers:
            quote, other = "\"'" if '"' in self.text else "'\""
            tokens = [other + t + other if quote in t else quote + t + quote for t in tokens]
        for gaps in (
            chain(between, cycle([usual])),
            chain(between, cycle([plain])),
            cycle([plain]),
        ):
            yield before + tokens[0] + "".join(next(gaps) + token for token in tokens[1:]) + after

    def _with_row(self, b: int, tokens: Sequence[str]) -> list[str]:
        start, stop = self.spans[min(b, len(self.spans) - 1)]
        head = self.text[:start] if b < len(self.spans) else self.text[:stop] + self._separator()
        rows = dict.fromkeys(self._spellings(self.text[start:stop], tokens))
        return [head + row + self.text[stop:] for row in rows]

    def _separator(self) -> str:
        if self.resolved.format == "lines":
            return "\n"
        if len(self.spans) > 1:
            return self.text[self.spans[-2][1] : self.spans[-1][0]]
        return ", " if self.text[: self.spans[0][0]].strip() else "\n"

    def _without_row(self, b: int) -> str:
        start, stop = self.spans[b]
        if self.resolved.format == "lines":
            lines, n = self.text.split("\n"), self.text.count("\n", 0, start)
            return "\n".join(lines[:n] + lines[n + 1 :])
        if b + 1 < len(self.spans):
            return self.text[:start] + self.text[self.spans[b + 1][0] :]
        return self.text[: self.spans[b - 1][1]] + self.text[stop:]
