"""A table: text or lengths in one column, or one numeric sequence in each row."""

from array import array
from collections.abc import Callable, Iterator
from itertools import zip_longest

from seqviz.batch import InputError
from seqviz.messages import Message, msg, msg_n
from seqviz.reading.limits import excerpt, nothing_to_read
from seqviz.reading.names import distinct, find_column
from seqviz.reading.numerals import is_numbers
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Progress
from seqviz.reading.store import TextStore
from seqviz.reading.tables.cells import NumberStyle, is_missing, is_numeric
from seqviz.reading.tables.columns import LIKELY, Column, choose_column
from seqviz.reading.tables.delimited import Dialect
from seqviz.reading.tables.fields import read_fields, skipped_remarks
from seqviz.reading.tables.header import Row, is_header, without_titles
from seqviz.reading.texts import read_texts

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
MAX_CHOOSABLE_COLUMNS = 200

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "合计", "总计"})


class _Table:
    def __init__(
        self, all_rows: Callable[[], Iterator[Row]], header: bool | None, width: int | None
    ) -> None:
        top = _first_filled(all_rows())
        rows, self.remarks, self._all_rows = without_titles(top), list[Message](), all_rows
        if n := len(top) - len(rows):
            self.remarks.append(
                msg_n(
                    "{n} row above the table was skipped.",
                    "{n} rows above the table were skipped.",
                    n,
                )
            )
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
        self.columns = [Column.of(n, cells[1:]) for n, cells in zip(names, columns, strict=True)]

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
                raise InputError(
                    msg(
                        "Line {line} has {found} cells, but the table has {width} columns. "
                        "Put quotes around text that holds the separator.",
                        line=line,
                        found=len(cells),
                        width=width,
                    )
                )

    def is_step(self, index: int) -> bool:
        """Whether a column has numbers that do more than name or label a row."""
        column = self.columns[index]
        if column.kind != "number" or (index == 0 and self.header[:1] == [""]):
            return False
        is_numbered = column.name[-1].isdigit() and ":" not in column.name  # time_1, time_2, …
        return is_numbered or column.role not in ("other", "lengths")


def read_table(
    rows: Callable[[], Iterator[Row]],
    options: Options,
    report: Progress | None,
    dialect: Dialect | None = None,
) -> Reading:
    table = _Table(rows, options.header, dialect.width if dialect else None)
    names = [column.name for column in table.columns]
    index, remarks = choose_column(table.columns, options)
    column, steps = table.columns[index], sum(map(table.is_step, range(len(names))))
    is_chosen = options.format in ("table", "lengths") or (
        find_column(names, options.column)[0] is not None
    )
    is_likely = not is_chosen and column.rank[0] < LIKELY and steps > 1
    if is_likely or (options.format == "rows" and steps):
        reading = _read_rows(table, report)
    else:
        table.remarks += remarks
        fields = table.column(index, dialect.separator if dialect else "\t")
        detail = msg("column `{name}`", name=excerpt(column.name))
        detail = detail if table.header else msg("column {number}", number=index + 1)
        reading = read_fields(fields, column, options, report, "table")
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


def _read_rows(table: _Table, report: Progress | None) -> Reading:
    left_out = [
        i for i, c in enumerate(table.columns) if c.kind != "empty" and not table.is_step(i)
    ]
    style = NumberStyle(cell for cells in table.sample for cell in cells)
    store, skipped, gaps = TextStore(), array("I"), 0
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
            store.append(text, line)
        else:
            skipped.append(line)
    remarks = [msg("Each row is read as one sequence of numbers."), *style.remarks]
    remarks += skipped_remarks(skipped)
    if left_out:
        names = excerpt(", ".join(table.columns[index].name for index in left_out))
        remarks.append(msg("These columns are left out: `{names}`.", names=names))
    if gaps:
        remarks.append(
            msg_n(
                "{n:,} blank cell inside a row was skipped.",
                "{n:,} blank cells inside rows were skipped.",
                gaps,
            )
        )
    reading = read_texts(store, "number", report)
    return reading.explained(msg("one per row"), remarks=remarks, format="rows", unit=None)
