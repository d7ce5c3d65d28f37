"""CSV, TSV and their kin: finding the separator, and splitting lines into cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import MAX_RECORD_CHARS
from seqviz.reading.names import role
from seqviz.reading.numerals import is_numbers
from seqviz.reading.source import Source
from seqviz.reading.tables.cells import is_missing, is_numeric
from seqviz.reading.tables.header import Row, has_known_names, is_header, without_titles

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}

_SEPARATORS = "\t|;,"
# A header from pandas, or decimal commas.
_NOT_BARE_NUMBERS = re.compile(r"^[,;\t]0[,;\t]1|\d,\d+[\t;][-+]?\d|\d[\t;][-+]?\d+,\d")
_KEY = re.compile(r"[\w./\\:-]*(?:[\d_]|\.\w{2,4}$)[\w./\\:-]*", re.ASCII)  # an id or a path

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int = 0  # of most rows
    has_quoting: bool = True

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """Each row with the line on which it starts."""
        numbered, ahead = enumerate(lines, 1), deque[tuple[int, str]]()
        while item := ahead.popleft() if ahead else next(numbered, None):
            number, line = item
            if '"' not in line or not self.has_quoting:
                yield number, line.split(self.separator)
            else:
                yield number, self._quoted_row(number, line, numbered, ahead)

    def _quoted_row(
        self, number: int, line: str, rest: Iterator[tuple[int, str]], ahead: deque[tuple[int, str]]
    ) -> list[str]:
        """Many tab and pipe files do not quote at all, and there a `"` is just a character."""
        if cells := self._parse(line):
            return cells
        plain = line.split(self.separator)
        if line.count('"') % 2 == 0:
            return plain if len(plain) <= self.width else self._parse(line, strict=False) or plain
        taken, size = [], 0
        while size <= MAX_RECORD_CHARS and (item := ahead.popleft() if ahead else next(rest, None)):
            taken.append(item)
            size += len(item[1]) + 100  # what a line costs in memory, however short
            if item[1].count('"') % 2:
                break
        later = [text for _, text in taken]
        may_be_unquoted = self.separator in "\t|"
        are_whole_rows = self.width > 1 and all(
            text.count(self.separator) + 1 == self.width for text in [line, *later] if text
        )
        if not (may_be_unquoted and are_whole_rows):
            if cells := self._parse("\n".join([line, *later])):
                return cells
            if not may_be_unquoted and len(plain) != self.width:
                raise InputError(msg("The quote on line {line} is never closed.", line=number))
        ahead.extendleft(reversed(taken))
        return plain

    def _parse(self, text: str, *, strict: bool = True) -> list[str] | None:
        try:
            return next(
                csv.reader([text], delimiter=self.separator, strict=strict, skipinitialspace=True)
            )
        except csv.Error:
            return None


def find_dialect(source: Source, *, insist: bool) -> Dialect | None:
    """Unless the user or the file's name says "table", the text has to prove that it is one."""
    lines = source.head_lines()
    filled = [line for line in lines if line.strip()]
    if not filled:
        return None
    if not insist and all(map(is_numbers, filled)) and not _NOT_BARE_NUMBERS.search(source.head):
        return None
    usual, candidates = SUFFIXES.get(source.suffix), []
    for separator in (s for s in _SEPARATORS if s in source.head):
        widths = Counter(line.count(separator) + 1 for line in filled)
        rows = _sample(Dialect(separator, widths.most_common(1)[0][0]), lines)
        if not rows:
            continue
        width, count = Counter(len(cells) for _, cells in rows).most_common(1)[0]
        is_even = width > 1 and count >= 0.8 * len(rows)
        is_proven = _is_numeric_rows(rows) or _is_named(rows)
        is_proven = is_proven or (is_even and _looks_like_data(rows, separator))
        if is_proven or (insist and is_even and (separator == usual or len(rows) > 1)):
            rank = is_proven, len(rows[0][1]) > 1, -rows[0][0]
            candidates.append((rank, Dialect(separator, width)))
    if candidates:
        return max(candidates, key=lambda candidate: candidate[0])[1]
    has_title = role(filled[0]) in ("lengths", "duration") and len(filled[0].split()) <= 2
    is_named_column = (
        has_title and len(filled) > 1 and all(is_numeric(n.strip()) for n in filled[1:])
    )
    return Dialect(usual or "\t", 1) if insist or is_named_column else None


def _sample(dialect: Dialect, lines: list[str]) -> list[Row]:
    rows = []
    with suppress(InputError):  # the sample may end inside a quoted cell
        for number, cells in dialect.rows(lines):
            if any(map(str.strip, cells)):
                rows.append((number, cells))
    return without_titles(rows)


def _is_named(rows: list[Row]) -> bool:
    """A header such as `id,text,label`, over rows that have as many cells."""
    names = [cell.strip() for cell in rows[0][1]]
    is_filled = sum(len(cells) >= len(names) for _, cells in rows[1:]) > (len(rows) - 1) / 2
    known = sum(has_known_names([name]) for name in names)
    is_spaced = any(cell.startswith(" ") for cell in rows[0][1])
    has_numbers = any(is_numeric(cell.strip()) for _, cells in rows[1:2] for cell in cells)
    if is_spaced:  # as in prose, so one familiar word is not enough
        is_sure = known > 1 and (has_numbers or "sequence" in map(role, names))
    else:
        is_sure = known > 1 or (known > 0 and (has_numbers or "sequence" in map(role, names)))
    return len(names) > 1 and is_filled and is_sure and is_header(rows)


def _is_numeric_rows(rows: list[Row]) -> bool:
    """Numbers in rows of any length, perhaps under a header and after a name."""
    cells = [cell.strip() for _, row in rows[is_header(rows) :] for cell in row[1:]]
    present = [cell for cell in cells if not is_missing(cell)]
    is_wide = max(len(row) for _, row in rows) > 2 and len(rows) > 1
    is_keyed = all(len(row[0].split()) <= 1 for _, row in rows[1:]) or is_header(rows)
    return is_wide and is_keyed and len(present) > 1 and all(map(is_numeric, present))


def _looks_like_data(rows: list[Row], separator: str) -> bool:
    """Sentences can all have one comma too, but not with a bare number or label beside it."""
    if len(rows) < 2:
        return False
    body = [cells for _, cells in rows[is_header(rows) :]]
    if separator == "\t":
        return sum(sum(map(bool, map(str.strip, cells))) > 1 for cells in body) > len(body) / 2
    later = [cell for cells in body for cell in cells[1:] if cell]
    if sum(cell[0] == " " for cell in later) > len(later) / 2:
        return len(body) > 4 and any(map(_is_keys, zip(*body, strict=False)))
    if (
        all(re.search(r"\d,\d{3}(?![\d,.])", ",".join(cells)) for cells in body)
        and separator == ","
    ):
        return is_header(rows)  # "1,000 people came"
    if separator == "|" and len(body) > 2:
        return True
    return any(_is_keys(column) or _is_labels(column) for column in zip(*body, strict=False))


def _is_keys(column: tuple[str, ...]) -> bool:
    return all(is_numeric(cell) or _KEY.fullmatch(cell[:200]) for cell in map(str.strip, column))


def _is_labels(column: tuple[str, ...]) -> bool:
    is_words = all(cell and " " not in cell and len(cell) < 20 for cell in column)
    return is_words and len(column) > 3 and len(set(column)) <= len(column) / 2
