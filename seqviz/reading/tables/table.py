"""A table: text or lengths in one column, or one numeric sequence in each row."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from seqviz.batch import InputError
from seqviz.messages import Message, msg, msg_n
from seqviz.reading.limits import excerpt, nothing_to_read
from seqviz.reading.names import distinct, find_column
from seqviz.reading.numerals import is_numbers
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.store import TextStore
from seqviz.reading.tables.cells import NumberStyle, is_missing, is_numeric
from seqviz.reading.tables.columns import LIKELY, Column, best_column
from seqviz.reading.tables.delimited import Dialect
from seqviz.reading.tables.fields import Skipped, read_fields
from seqviz.reading.tables.header import Row, is_header, without_titles
from seqviz.reading.texts import read_texts

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
MAX_CHOOSABLE_COLUMNS = 200

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "合计", "总计"})


@dataclass
class _Table:
    source: Source
    dialect: Dialect
    first_line: int  # of the data
    header: list[str] | None
    sample: list[list[str]]
    columns: list[Column]
    remarks: list[Message]

    def rows(self, *, of_numbers: bool) -> Iterator[Row]:
        """The rows of data. Under numbers, a spreadsheet often ends with their total."""
        held = None
        for row in self.dialect.rows(self.source.lines()):
            if row[0] < self.first_line:
                continue
            if held and any(row[1]):
                yield held
                held = None
            if of_numbers and row[1][0][:12].strip(" :").lower() in _TOTALS:
                held = row
            else:
                yield row
        if held:
            self.remarks.append(msg("Line {line} is a total, and was skipped.", line=held[0]))


def read_table(source: Source, dialect: Dialect, options: Options) -> Reading:
    table = _survey(source, dialect, options.header)
    if not any(line.count('"') % 2 for line in source.head_lines()):  # else rows span lines
        source.check_count(r'\n["\w]', spare=table.first_line - 1)
    names = [column.name for column in table.columns]
    index, missing = find_column(names, options.column)
    best = best_column(table.columns, lengths_wanted=options.format == "lengths")
    steps = _step_columns(table)
    if options.format == "rows":
        by_row = bool(steps)
    else:
        is_free = index is None and options.format not in ("table", "lengths")
        by_row = is_free and table.columns[best].rank[0] < LIKELY and len(steps) > 1
    if by_row:
        reading = _read_rows(table, steps)
    else:
        if index is None:
            index = best
            table.remarks += missing or _choice_remarks(table, index)
        reading = _read_column(table, index, options)
    return reading.explained(remarks=table.remarks, header=table.header is not None)


def _survey(source: Source, dialect: Dialect, has_header: bool | None) -> _Table:
    top: list[Row] = []
    cell_count = 0
    for number, cells in dialect.rows(source.lines(quietly=True)):
        if any(map(str.strip, cells)):
            top.append((number, [cell.strip() for cell in cells[:SAMPLE_CELLS]]))
            cell_count += len(cells) + sum(map(len, cells)) // 100
        if len(top) >= SAMPLE_ROWS or (cell_count > SAMPLE_CELLS and len(top) > 2):
            break
    rows, remarks = without_titles(top), []
    if titles := len(top) - len(rows):
        remarks.append(
            msg_n(
                "{n} row above the table was skipped.",
                "{n} rows above the table were skipped.",
                titles,
            )
        )
    if has_header is None:
        has_header = is_header(rows)
        if has_header:
            remarks.append(msg("Line {line} is read as the header.", line=rows[0][0]))
    if len(rows) <= has_header:
        raise InputError(msg("The table has a header but no rows.")) if rows else nothing_to_read()
    header = rows[0][1] if has_header else None
    sample = [cells for _, cells in rows[has_header:]]
    by_column = list(
        zip_longest(
            *(cells[:MAX_CHOOSABLE_COLUMNS] for cells in [header or [], *sample]), fillvalue=""
        )
    )
    is_numbers_only = all(
        is_numeric(c) or is_missing(c) for column in by_column[1:] for c in column[1:]
    )
    if not is_numbers_only:  # further cells come from separators inside the text
        by_column = by_column[: len(header) if header else dialect.width or None]
    names = distinct([column[0] for column in by_column])
    columns = [Column.of(name, cells[1:]) for name, cells in zip(names, by_column, strict=True)]
    first_line = rows[0][0] + 1 if has_header else rows[0][0]
    return _Table(source, dialect, first_line, header, sample, columns, remarks)


def _step_columns(table: _Table) -> list[int]:
    """The columns of numbers, less those that only name or label a row."""
    steps = []
    for index, column in enumerate(table.columns):
        is_index = index == 0 and table.header is not None and not table.header[0]
        is_label = column.role in ("other", "lengths") or is_index
        is_numbered = column.name[-1].isdigit() and not is_index and ":" not in column.name
        if column.kind == "number" and (not is_label or is_numbered):  # time_1, time_2, …
            steps.append(index)
    return steps


def _choice_remarks(table: _Table, index: int) -> list[Message]:
    """A remark where another column could have been meant."""
    chosen = table.columns[index]
    rivals = [c for c in table.columns if c.rank[0] >= min(LIKELY, chosen.rank[0])]
    if len(rivals) < 2:
        return []
    return [
        msg("Several columns could be meant; {column} is read.", column=_describe(table, index))
    ]


def _describe(table: _Table, index: int) -> Message:
    if table.header is None:
        return msg("column {number}", number=index + 1)
    return msg("column `{name}`", name=excerpt(table.columns[index].name))


def _read_column(table: _Table, index: int, options: Options) -> Reading:
    column, width = table.columns[index], len(table.columns)
    is_last_text = index == width - 1 and column.kind != "number"

    def fields() -> Iterator[tuple[int, str]]:
        for line, cells in table.rows(of_numbers=column.kind == "number"):
            if (
                len(cells) > width
                and width < MAX_CHOOSABLE_COLUMNS
                and any(map(str.strip, cells[width:]))
            ):
                if not is_last_text:
                    raise _too_many_cells(table, line, len(cells))
                yield line, table.dialect.separator.join(cells[index:]).strip()
            else:
                yield line, cells[index].strip() if index < len(cells) else ""

    sample = [cells[index] for cells in table.sample if index < len(cells)]
    reading = read_fields(fields(), column, sample, options, table.source.report)
    is_lengths = options.format == "lengths" and column.kind == "number"
    return reading.explained(
        _describe(table, index),
        columns=[column.name for column in table.columns],
        format="lengths" if is_lengths else "table",
        column=column.name,
    )


def _too_many_cells(table: _Table, line: int, found: int) -> InputError:
    return InputError(
        msg(
            "Line {line} has {found} cells, but the table has {width} columns. "
            "Put quotes around text that holds the separator.",
            line=line,
            found=found,
            width=len(table.columns),
        )
    )


def _read_rows(table: _Table, steps: list[int]) -> Reading:
    left_out = {i for i, c in enumerate(table.columns) if i not in steps and c.kind != "empty"}
    style = NumberStyle(cell for cells in table.sample for cell in cells)
    store, skipped, gaps = TextStore(), Skipped(), 0
    for line, cells in table.rows(of_numbers=True):
        for index in sorted(left_out, reverse=True):
            del cells[index : index + 1]
        text = " ".join(cells).strip()
        is_plain = is_numbers(text) and not any(
            mark in text.lower() for mark in (",", ";", "n", "  ", "\u00a0", "\u202f")
        )
        if not is_plain:
            cells = [cell.strip() for cell in cells]
            places = [place for place, cell in enumerate(cells) if not is_missing(cell)]
            gaps += places[-1] + 1 - len(places) if places else 0
            text = " ".join(style.numeral(cells[place], line) for place in places)
        if text:
            store.append(text, line)
        else:
            skipped.add(line)
    remarks = [
        msg("Each row is read as one sequence of numbers."),
        *style.remarks,
        *skipped.remarks,
    ]
    if left_out:
        names = excerpt(", ".join(table.columns[index].name for index in sorted(left_out)))
        remarks.append(msg("These columns are left out: `{names}`.", names=names))
    if gaps:
        remarks.append(
            msg_n(
                "{n:,} blank cell inside a row was skipped.",
                "{n:,} blank cells inside rows were skipped.",
                gaps,
            )
        )
    reading = read_texts(store, "number", table.source.report)
    return reading.explained(msg("one per row"), remarks=remarks, format="rows", unit=None)
