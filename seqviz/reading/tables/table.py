"""A table's rows: its titles, its header, its columns, and a total at its foot."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from seqviz.batch import InputError
from seqviz.messages import Message, msg, msg_n
from seqviz.reading.decision import Choice
from seqviz.reading.limits import MAX_COLUMNS, bad_value, nothing_to_read
from seqviz.reading.names import distinct, find, listed
from seqviz.reading.numerals import NumberStyle, is_missing, is_numbers, is_numeric
from seqviz.reading.options import Options
from seqviz.reading.result import Reading, skipped
from seqviz.reading.tables.cells import Blanks
from seqviz.reading.tables.columns import Column
from seqviz.reading.tables.header import MAX_TITLE_ROWS, SURE, find_header
from seqviz.reading.tables.plan import read_columns
from seqviz.reading.tables.splitting import SPACES, EmptyRows, Row
from seqviz.reading.texts import Texts, read_texts

Rows = Callable[[], Iterator[Row]]  # starts afresh

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000

_TOTAL = re.compile(r"\s*(?:(?:grand )?totals?|sum|合计|总计)[ :：]*", re.I)
_RULE = re.compile(r"[| :]*+-{3}[-+| :]*+")
_NOT_PLAIN_NUMBERS = (*",;nN\u00a0\u202f", "  ")
_AS_DATA = Choice(msg("the first row as data"), header=False)
_AS_HEADER = Choice(msg("the first row as a header"), header=True)


def read_table(all_rows: Rows, options: Options, separator: str, width: int | None) -> Reading:
    table = _Table(all_rows, options, separator, width)
    reading = read_columns(table.columns, table.cells, options, table.read_rows)
    if len(table.columns) == 1 and not table.has_header and options.column is None:
        reading = reading.explained(column=None)  # asked for, it could mean the first word
    return reading.explained(*table.remarks, rivals=table.rivals, header=table.has_header)


class _Table:
    def __init__(self, rows: Rows, options: Options, separator: str, width: int | None) -> None:
        self._all_rows, self._separator = rows, separator
        first, self._rule = _first_filled(rows())
        if not first:
            raise nothing_to_read()
        top, weight = _top(first, options)
        self.has_header = weight > 0 if options.header is None else options.header
        if len(top) <= self.has_header:
            raise InputError(msg("The table has a header but no rows."))
        self._start = top[0][0] + self.has_header
        self.columns = _columns([cells for _, cells in top], self.has_header, width)
        self.remarks = skipped(msg_n("{n} title row", "{n} title rows", len(first) - len(top)))
        self.rivals: list[Choice] = []
        if options.header is None and weight > 0:
            self.remarks.append(msg("Line {line} is read as the header.", line=top[0][0]))
        if options.header is None and 0 <= weight < SURE:
            self.rivals.append(_AS_DATA if self.has_header else _AS_HEADER)

    def _rows(self) -> Iterator[Row]:
        total = None  # held back until it is known to be the last row
        for row in self._all_rows():
            line, cells = row
            if line < self._start or line == self._rule:
                continue
            if total and any(cells):
                yield total
                total = None
            if cells and _TOTAL.fullmatch(cells[0]) and _is_total(cells):
                total = row
            else:
                yield row
        if total:
            self.remarks.append(msg("Line {line} is a total, and was skipped.", line=total[0]))

    def cells(self, places: list[int]) -> Iterator[Row]:
        count = len(self.columns)
        for line, row in self._rows():
            if isinstance(row, EmptyRows):
                yield line, row
                continue
            if len(row) != count:
                row = self._fitted(row, line, places)
            yield line, [row[place].strip() for place in places]

    def _fitted(self, row: list[str], line: int, places: list[int]) -> list[str]:
        """Text in the last column may hold the separator without quotes."""
        count = len(self.columns)
        if count >= MAX_COLUMNS or not any(map(str.strip, row[count:])):
            return row + [""] * (count - len(row))
        is_taken = count - 1 in places or self._separator == SPACES
        if not is_taken or self.columns[-1].kind == "number":
            wanted = msg("{n} cells. Quote text that holds the separator", n=count)
            raise bad_value(line, self._separator.join(row), wanted)
        return [*row[: count - 1], self._separator.join(row[count - 1 :])]

    def read_rows(self, asked: list[int]) -> Reading:
        """The numbers of each row as a sequence: those `asked` for, or all that are steps."""
        left_out = [n for n, c in enumerate(self.columns) if not (c.is_step or c.kind == "empty")]
        style = NumberStyle(cell for column in self.columns for cell in column.sample)
        texts, blanks, gaps = Texts(), Blanks(), 0
        for line, cells in self.cells(asked) if asked else self._rows():
            for index in () if asked else reversed(left_out):
                del cells[index : index + 1]
            text, missing = _numbers(cells, line, style)
            gaps += missing
            if text:
                texts.add(line, text)
            else:
                blanks.add(line, cells)
        remarks = [msg("Each row is read as one sequence of numbers."), *style.remarks]
        remarks += [] if asked else _left_out([self.columns[n].name for n in left_out])
        remarks += skipped(msg_n("{n:,} blank cell in a row", "{n:,} blank cells in rows", gaps))
        reading = read_texts(texts, "number")
        return reading.explained(*remarks, *blanks.remarks, format="rows", unit=None)


def _left_out(names: list[str]) -> list[Message]:
    return [msg("These columns are left out: `{names}`.", names=listed(names))] if names else []


def _numbers(cells: list[str], line: int, style: NumberStyle) -> tuple[str, int]:
    """A row's numbers between spaces, and how many blanks there were among them."""
    text = " ".join(cells).strip()
    if is_numbers(text) and not any(mark in text for mark in _NOT_PLAIN_NUMBERS):
        return text, 0
    places = [place for place, cell in enumerate(cells) if not is_missing(cell.strip())]
    text = " ".join(str(style.number(cells[place].strip(), line)) for place in places)
    return text, places[-1] + 1 - len(places) if places else 0


def _first_filled(rows: Iterator[Row]) -> tuple[list[Row], int]:
    """And the line of a rule under the first, as Markdown has it, or 0."""
    top, cell_count, rule = list[Row](), 0, 0
    for number, cells in rows:
        if len(top) == 1 and _RULE.fullmatch("|".join(cells)):
            rule = number
        elif any(map(str.strip, cells)):
            top.append((number, [cell.strip() for cell in cells[:SAMPLE_CELLS]]))
            cell_count += len(cells) + sum(map(len, cells)) // 100
        if len(top) >= SAMPLE_ROWS or (cell_count > SAMPLE_CELLS and len(top) > 2):
            break
    return top, rule


def _top(first: list[Row], options: Options) -> tuple[list[Row], int]:
    """As `find_header`, but a column that is asked for by name shows where the header is."""
    top, weight = find_header(first)
    found = len(first) - len(top)
    starts = [n for n in range(min(MAX_TITLE_ROWS + 1, len(first))) if _may_start(first, n)]
    if options.header is not False and (names := _asked_names(top, options)):
        for n in (found, *starts):
            if first[n + 1 :] and find(distinct(first[n][1]), names):
                return first[n:], SURE
    is_doubtful = options.header is not None and len(top[0][1]) == 1 and found not in starts
    return (first, 0) if is_doubtful else (top, weight)


def _may_start(rows: list[Row], n: int) -> bool:
    """At the top, or under a blank line or a row with fewer values."""
    if n == 0 or rows[n][0] > rows[n - 1][0] + 1:
        return True
    return sum(map(bool, rows[n - 1][1])) < sum(map(bool, rows[n][1]))


def _asked_names(top: list[Row], options: Options) -> tuple[str | int, ...]:
    positions = distinct([""] * min(MAX_COLUMNS, max(len(cells) for _, cells in top)))
    return tuple(key for key in options.named_columns if not find(positions, key))


def _columns(top: list[list[str]], has_header: bool, width: int | None) -> list[Column]:
    header, sample = top[0] if has_header else [], _without_units_and_total(top[has_header:])
    found = list(zip_longest(*(cells[:MAX_COLUMNS] for cells in [header, *sample]), fillvalue=""))
    if not all(is_numeric(c) or is_missing(c) for column in found[1:] for c in column[1:]):
        found = found[: len(header) or width]  # the rest is text with separators in it
    names = distinct([column[0] for column in found])
    columns = [Column(name, cells[1:], names) for name, cells in zip(names, found, strict=True)]
    is_index = header[:1] == [""]  # as pandas writes it
    if is_index or (not header and _has_class_before_steps(columns)):
        columns[0].set_aside()
    return columns


def _without_units_and_total(rows: list[list[str]]) -> list[list[str]]:
    rows = [cells for cells in rows if not all(map(is_missing, cells))] or rows
    return rows[:-1] if len(rows) > 1 and _is_total(rows[-1]) else rows


def _has_class_before_steps(columns: list[Column]) -> bool:
    return columns[0].may_group and len(columns) > 3 and not any(c.is_whole for c in columns[1:4])


def _is_total(cells: list[str]) -> bool:
    rest = (cell for cell in map(str.strip, cells[1:]) if not is_missing(cell))
    return bool(_TOTAL.fullmatch(cells[0])) and set(map(is_numeric, rest)) == {True}
