"""CSV, TSV and their kin: whether text is such a table, and how its lines split into cells."""

import _csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.abc import Loader
from importlib.util import module_from_spec
from itertools import chain
from statistics import mode
from typing import cast

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import MAX_FILE_BYTES, MAX_RECORD_CHARS, record_too_long
from seqviz.reading.names import role
from seqviz.reading.numerals import is_missing, is_numbers, is_numeric
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables.table import Row, has_known_names, is_header, read_table, without_titles

TABLE_SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}

_SEPARATORS = "\t|;,"
# A header from pandas, or decimal commas.
_NOT_BARE_NUMBERS = re.compile(r"^[,;\t]0[,;\t]1|\d,\d+[\t;][-+]?\d|\d[\t;][-+]?\d+,\d")
_KEY = re.compile(r"[\w./\\:-]*(?:[\d_]|\.\w{2,4}$)[\w./\\:-]*", re.ASCII)  # an id or a path

# A copy of the `csv` module's reader, since its limit on a cell's size holds for a whole program.
csv = module_from_spec(_csv.__spec__)
cast(Loader, _csv.__spec__.loader).exec_module(csv)
csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int  # of most rows

    def rows(self, source: Source) -> Iterator[Row]:
        """Each row with the line on which it starts."""
        return self._split(source.lines(), self._has_quoting(source.data))

    def first_rows(self, lines: list[str]) -> list[Row]:
        try:
            return list(
                self._split(enumerate(lines, 1), self._has_quoting("\n".join(lines).encode()))
            )
        except InputError:  # the lines may end inside a quoted cell
            return list(self._split(enumerate(lines, 1), has_quoting=True))[:-1]

    def _split(self, lines: Iterator[tuple[int, str]], has_quoting: bool) -> Iterator[Row]:
        for number, line in lines:
            if not (has_quoting and '"' in line):  # a space after a separator may be text
                yield number, line.split(self.separator)
                continue
            onward = (f"{text}\n" for _, text in chain([(number, line)], lines))
            cells = next(csv.reader(onward, delimiter=self.separator, skipinitialspace=True))
            if sum(map(len, cells)) > MAX_RECORD_CHARS:
                raise record_too_long(number)
            yield number, cells

    def _quoted_cell(self) -> re.Pattern[bytes]:
        """A quote that opens a cell; the group `rest` is there if another closes the cell."""
        inside = rf"[^{self.separator}\n]"
        return re.compile(rf'(?<!{inside}) *+"(?P<rest>(?:[^"]++|"")*+" *+(?!{inside}))?'.encode())

    def _has_quoting(self, data: bytes) -> bool:
        """Many tab and pipe files do not quote at all, and there a `"` is just a character."""

        def are_whole_rows(text: bytes, mark: bytes) -> bool:
            lines = (line for line in io.BytesIO(text) if mark in line and line != b"\n")
            return all(line.count(ord(self.separator)) + 1 == self.width for line in lines)

        cell, may_be_unquoted = None, self.separator in "\t|" or self.width == 1
        for cell in self._quoted_cell().finditer(data) if b'"' in data else ():
            if not cell["rest"]:
                if may_be_unquoted or are_whole_rows(data, b'"'):
                    return False
                line = data.count(b"\n", 0, cell.end()) + 1
                raise InputError(
                    msg("The quote on line {line} is not closed at the end of a cell.", line=line)
                )
            if may_be_unquoted and self.width > 1 and b"\n" in cell[0]:
                start, end = data.rfind(b"\n", 0, cell.start()), data.find(b"\n", cell.end())
                if are_whole_rows(data[start + 1 : end if end > 0 else None], b""):
                    return False
        return cell is not None


def read_delimited(source: Source, options: Options, declared: bool) -> Reading | None:
    if dialect := _find_dialect(source, declared):
        return read_table(lambda: dialect.rows(source), options, dialect.separator, dialect.width)
    return None


def _find_dialect(source: Source, declared: bool) -> Dialect | None:
    """Unless the user or the file's name says "table", the text has to prove that it is one."""
    lines = source.head_lines()
    filled = [line for line in lines if line.strip()]
    if not filled:
        return None
    if not declared and all(map(is_numbers, filled)) and not _NOT_BARE_NUMBERS.search(source.head):
        return None
    even, proven = dict[str, Dialect](), dict[Dialect, tuple[bool, int]]()
    for separator in (s for s in _SEPARATORS if s in source.head):
        rows = Dialect(separator, mode(n.count(separator) + 1 for n in filled)).first_rows(lines)
        if not (top := without_titles([row for row in rows if any(map(str.strip, row[1]))])):
            continue
        width, count = Counter(len(cells) for _, cells in top).most_common(1)[0]
        is_even = width > 1 and count >= 0.8 * len(top)
        if is_even and (len(top) > 1 or separator == TABLE_SUFFIXES.get(source.suffix)):
            even[separator] = Dialect(separator, width)
        if _is_numeric_rows(top) or _is_named(top) or (is_even and _is_data(top, separator)):
            proven[Dialect(separator, width)] = len(top[0][1]) > 1, -top[0][0]
    if proven:
        return max(proven, key=proven.__getitem__)
    if declared and even:
        return next(iter(even.values()))
    has_title = role(filled[0]) in ("lengths", "duration") and len(filled[0].split()) <= 2
    is_named_column = has_title and filled[1:] and all(is_numeric(n.strip()) for n in filled[1:])
    return (
        Dialect(TABLE_SUFFIXES.get(source.suffix, "\t"), 1) if declared or is_named_column else None
    )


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


def _is_data(rows: list[Row], separator: str) -> bool:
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
