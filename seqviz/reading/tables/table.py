"""A table: its titles and header, then one column of it, or one numeric sequence in each row."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import zip_longest

from seqviz.batch import InputError
from seqviz.messages import msg, msg_n
from seqviz.reading.limits import bad_value, excerpt, nothing_to_read
from seqviz.reading.names import distinct, find_column, role
from seqviz.reading.numerals import NumberStyle, is_missing, is_numbers, is_numeric
from seqviz.reading.options import Options
from seqviz.reading.result import Reading, skipped
from seqviz.reading.tables.columns import Column, choose_column, is_list, read_column, skipped_rows
from seqviz.reading.texts import Texts, read_texts

Row = tuple[int, list[str]]  # a line number and the cells

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
MAX_CHOOSABLE_COLUMNS = 200
MAX_TITLE_ROWS = 10

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "合计", "总计"})
_NAME = re.compile(r"[^\W\d]+(?:[ .-][^\W\d]+)?(?: ?\(\w+\))?\d?")


class _Table:
    def __init__(
        self, all_rows: Callable[[], Iterator[Row]], header: bool | None, width: int | None
    ) -> None:
        top = _first_filled(all_rows())
        rows, self._all_rows = without_titles(top), all_rows
        self.remarks = skipped(msg_n("{n} title row", "{n} title rows", len(top) - len(rows)))
        if not rows:
            raise nothing_to_read()
        has_header = is_header(rows) if header is None else header
        if has_header and header is None:
            self.remarks.append(msg("Line {line} is read as the header.", line=rows[0][0]))
        if len(rows) <= has_header:
            raise InputError(msg("The table has a header but no rows."))
        self.header = rows[0][1] if has_header else []
        self._first_line = rows[0][0] + has_header
        self.sample = [cells for _, cells in rows[has_header:]]
        cut = (cells[:MAX_CHOOSABLE_COLUMNS] for cells in [self.header, *self.sample])
        columns = list(zip_longest(*cut, fillvalue=""))
        if not all(is_numeric(c) or is_missing(c) for column in columns[1:] for c in column[1:]):
            columns = columns[: len(self.header) or width]  # the rest is text with separators
        names = distinct([column[0] for column in columns])
        self.columns = [Column(n, cells[1:]) for n, cells in zip(names, columns, strict=True)]

    def rows(self, *, of_numbers: bool) -> Iterator[Row]:
        """The rows of data. Under numbers, a spreadsheet often ends with their total."""
        total = None
        for row in self._all_rows():
            if row[0] < self._first_line:
                continue
            if total and any(row[1]):
                yield total
                total = None
            if of_numbers and row[1][0][:12].strip(" :").lower() in _TOTALS:
                total = row
            else:
                yield row
        if total:
            self.remarks.append(msg("Line {line} is a total, and was skipped.", line=total[0]))

    def column(self, index: int, separator: str) -> Iterator[tuple[int, str]]:
        width, is_number = len(self.columns), self.columns[index].kind == "number"
        for line, cells in self.rows(of_numbers=is_number):
            if width >= MAX_CHOOSABLE_COLUMNS or not any(map(str.strip, cells[width:])):
                yield line, cells[index].strip() if index < len(cells) else ""
            elif index == width - 1 and not is_number:
                yield line, separator.join(cells[index:]).strip()
            else:
                wanted = msg("{n} cells. Put quotes around text that holds the separator", n=width)
                raise bad_value(line, separator.join(cells), wanted)

    def is_step(self, index: int) -> bool:
        """Whether a column has numbers that do more than name or label a row."""
        column = self.columns[index]
        if column.kind != "number" or (index == 0 and self.header[:1] == [""]):
            return False
        is_numbered = column.name[-1].isdigit() and ":" not in column.name  # time_1, time_2, …
        return is_numbered or column.role not in ("other", "lengths")


def read_table(
    rows: Callable[[], Iterator[Row]], options: Options, separator: str, width: int | None = None
) -> Reading:
    table = _Table(rows, options.header, width)
    names = [column.name for column in table.columns]
    index, remarks = choose_column(table.columns, options)
    column, steps = table.columns[index], sum(map(table.is_step, range(len(names))))
    is_named = find_column(names, options.column) is not None
    is_chosen = is_named or options.format in ("table", "lengths")
    is_likely = not is_chosen and not column.is_likely and steps > 1
    if is_likely or (options.format == "rows" and steps):
        reading = _read_rows(table)
    else:
        table.remarks += remarks
        fields = table.column(index, separator)
        detail = msg("column `{name}`", name=excerpt(column.name))
        detail = detail if table.header else msg("column {number}", number=index + 1)
        reading = read_column(column, fields, options, "table")
        reading = reading.explained(detail, columns=names, column=column.name)
    return reading.explained(remarks=table.remarks, header=bool(table.header))


def _first_filled(rows: Iterator[Row]) -> list[Row]:
    top, cell_count = list[Row](), 0
    for number, cells in rows:
        if any(map(str.strip, cells)):
            top.append((number, [cell.strip() for cell in cells[:SAMPLE_CELLS]]))
            cell_count += len(cells) + sum(map(len, cells)) // 100
        if len(top) >= SAMPLE_ROWS or (cell_count > SAMPLE_CELLS and len(top) > 2):
            break
    return top


def _read_rows(table: _Table) -> Reading:
    left_out = [
        i for i, c in enumerate(table.columns) if c.kind != "empty" and not table.is_step(i)
    ]
    style = NumberStyle(cell for cells in table.sample for cell in cells)
    texts, blanks, gaps = Texts(), array("I"), 0
    for line, cells in table.rows(of_numbers=True):
        for index in reversed(left_out):
            del cells[index : index + 1]
        text = " ".join(cells).strip()
        if not is_numbers(text) or any(mark in text for mark in (*",;nN\u00a0\u202f", "  ")):
            cells = [cell.strip() for cell in cells]
            places = [place for place, cell in enumerate(cells) if not is_missing(cell)]
            gaps += places[-1] + 1 - len(places) if places else 0
            text = " ".join(style.numeral(cells[place], line) for place in places)
        if text:
            texts.add(line, text)
        else:
            blanks.append(line)
    remarks = [msg("Each row is read as one sequence of numbers."), *style.remarks]
    remarks += skipped_rows(blanks)
    if left_out:
        names = excerpt(", ".join(table.columns[index].name for index in left_out))
        remarks.append(msg("These columns are left out: `{names}`.", names=names))
    remarks += skipped(msg_n("{n:,} blank cell in a row", "{n:,} blank cells in rows", gaps))
    reading = read_texts(texts, "number")
    return reading.explained(msg("one per row"), remarks=remarks, format="rows", unit=None)


def without_titles(rows: list[Row]) -> list[Row]:
    """Drop what stands above the table: short rows of text before the first full one."""
    if not rows:
        return rows
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    if usual == 1 and max(filled[-3:]) == 1 and (filled[0] == 1 or not is_header(rows)):
        return _single_column(rows)
    for index, (_, cells) in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        is_full = filled[index] >= max(usual, 2)
        is_named = filled[index] > 1 and has_known_names(cells)
        if is_named and (is_full or len(cells) >= usual) and is_header(rows[index:]):
            return rows[index:]
        if is_full and (
            index + 1 == len(rows) or not _is_better_header(rows[index + 1 :], filled[index])
        ):
            return rows[index:]
        if any(is_numeric(cell.strip()) for cell in cells[1:]) or is_numeric(cells[0].strip()):
            return rows[index:]
    return rows


def _single_column(rows: list[Row]) -> list[Row]:
    """Here only the column's name, or its first number, shows where the titles end."""
    texts = ["".join(cells).strip() for _, cells in rows]
    for index, text in enumerate(texts[: min(4, len(rows) - 1)]):
        is_name = " " not in text and has_known_names([text]) and role(text) != "other"
        if is_name or all(map(is_numeric, texts[index + 1 :][:5])):
            return rows[index:]
    return rows


def is_header(rows: list[Row]) -> bool:
    names = [cell.strip() for cell in rows[0][1]] if rows else []
    if len(rows) < 2:
        return len(names) > 1 and has_known_names(names) and all(map(_NAME.fullmatch, names))
    columns = [
        [cells[index].strip() for _, cells in rows[1:] if index < len(cells)]
        for index in range(min(len(names), 50))
    ]
    if _is_counting(names, columns):
        return True
    if any(map(is_numeric, names)) and not has_known_names(names[:1]):
        return False
    for name, column in zip(names, columns, strict=False):
        present = [cell for cell in column if not is_missing(cell)]
        is_typed = sum(is_numeric(cell) or is_list(cell) for cell in present) > 0.8 * len(present)
        if is_typed and not (is_numeric(name) or is_list(name) or is_missing(name)):
            return True
    is_short = all(len(name) <= 40 and len(name.split()) <= 4 for name in names)
    fresh = [name for name, column in zip(names, columns, strict=False) if name not in column]
    return is_short and has_known_names(fresh) and not any(map(is_numeric, names))


def has_known_names(cells: list[str]) -> bool:
    return any(_NAME.fullmatch(name) and role(name) for name in map(str.strip, cells[:50]))


def _is_better_header(rows: list[Row], width: int) -> bool:
    names = [cell for cell in rows[0][1] if cell.strip()]
    if any(is_numeric(name.strip()) for name in names):
        return False
    known = sum(" " not in name and has_known_names([name]) for name in names[:50])
    is_better = len(names) > width or (len(names) == width and known > 1)
    return is_better and len(rows) > 1 and is_header(rows)


def _is_counting(names: list[str], columns: list[list[str]]) -> bool:
    """pandas names the columns 0, 1, 2, …, after a blank cell if it writes the index too."""
    has_corner = not names[0] or has_known_names(names[:1])
    numbers = names[has_corner:]
    if len(numbers) < 2 or numbers[0] not in ("0", "1"):
        return False
    is_counting = numbers == [str(int(numbers[0]) + n) for n in range(len(numbers))]
    has_floats = any("." in cell for column in columns for cell in column)
    return is_counting and (has_corner or (numbers[0] == "0" and has_floats))
