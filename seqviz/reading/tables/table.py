"""A table's cells: where its titles end, whether it has a header, and the rows under that."""

import re
from array import array
from collections.abc import Callable, Iterator
from itertools import zip_longest
from statistics import mode

from seqviz.batch import InputError
from seqviz.messages import msg, msg_n
from seqviz.reading.decision import Choice
from seqviz.reading.limits import MAX_COLUMNS, bad_value, nothing_to_read
from seqviz.reading.names import distinct, listed, role
from seqviz.reading.numerals import NumberStyle, is_missing, is_numbers, is_numeric
from seqviz.reading.options import Options
from seqviz.reading.result import Reading, skipped
from seqviz.reading.tables.cells import skipped_rows
from seqviz.reading.tables.columns import Column, kind_of
from seqviz.reading.tables.plan import read_columns
from seqviz.reading.texts import Texts, has_cjk, read_texts

Row = tuple[int, list[str]]  # a line number and the cells
Rows = Callable[[], Iterator[Row]]  # starts afresh

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
MAX_TITLE_ROWS = 10
SURE = 2  # from this weight up, the other reading of the first row is not offered

_TOTAL = re.compile(r"\s*(?:(?:grand )?totals?|sum|合计|总计)[ :：]*", re.I)
_NAME = re.compile(r"[^\W\d]\w*(?:[ .-]\w+)?(?: ?\(\w+\)| #|: \d)?")


def read_table(all_rows: Rows, options: Options, separator: str, width: int | None) -> Reading:
    if not (first := _first_filled(all_rows())):
        raise nothing_to_read()
    top, weight = find_header(first)
    remarks = skipped(msg_n("{n} title row", "{n} title rows", len(first) - len(top)))
    has_header, weight = (weight > 0, weight) if options.header is None else (options.header, -1)
    if weight > 0:
        remarks.append(msg("Line {line} is read as the header.", line=top[0][0]))
    if len(top) <= has_header:
        raise InputError(msg("The table has a header but no rows."))
    header, sample = top[0][1] if has_header else [], [cells for _, cells in top[has_header:]]
    sample = [cells for cells in sample if not all(map(is_missing, cells))] or sample  # units
    sample = sample[:-1] if len(sample) > 1 and _is_total(sample[-1]) else sample
    found = list(zip_longest(*(cells[:MAX_COLUMNS] for cells in [header, *sample]), fillvalue=""))
    if not all(is_numeric(c) or is_missing(c) for column in found[1:] for c in column[1:]):
        found = found[: len(header) or width]  # the rest is text with separators in it
    names = distinct([column[0] for column in found])
    columns = [Column(name, cells[1:], names) for name, cells in zip(names, found, strict=True)]
    is_class = columns[0].may_group and columns[3:] and not any(c.is_whole for c in columns[1:4])
    if header[:1] == [""] or (is_class and not header):  # pandas's index, or a label before steps
        columns[0].is_measure = columns[0].is_step = columns[0].may_group = False

    def rows() -> Iterator[Row]:
        total = None  # held back until it is known to be the last row
        for row in (row for row in all_rows() if row[0] >= top[0][0] + has_header):
            if total and any(row[1]):
                yield total
                total = None
            if _is_total(row[1]):
                total = row
            else:
                yield row
        if total:
            remarks.append(msg("Line {line} is a total, and was skipped.", line=total[0]))

    def cells(places: list[int]) -> Iterator[Row]:
        count = len(columns)
        for line, row in rows():
            if count < MAX_COLUMNS and any(map(str.strip, row[count:])):
                if count - 1 not in places or columns[-1].kind == "number":
                    wanted = msg("{n} cells. Quote text that holds the separator", n=count)
                    raise bad_value(line, separator.join(row), wanted)
                row = [*row[: count - 1], separator.join(row[count - 1 :])]
            yield line, [row[place].strip() if place < len(row) else "" for place in places]

    reading = read_columns(columns, cells, options, lambda: _read_rows(rows(), columns))
    other = msg("the first row as data") if has_header else msg("the first row as a header")
    rivals = [Choice(other, header=not has_header)] if 0 <= weight < SURE else []
    return reading.explained(*remarks, rivals=rivals, header=has_header)


def _is_total(cells: list[str]) -> bool:
    rest = (cell for cell in map(str.strip, cells[1:]) if not is_missing(cell))
    return bool(_TOTAL.fullmatch(cells[0])) and set(map(is_numeric, rest)) == {True}


def _first_filled(rows: Iterator[Row]) -> list[Row]:
    top, cell_count = list[Row](), 0
    for number, cells in rows:
        if any(map(str.strip, cells)):
            top.append((number, [cell.strip() for cell in cells[:SAMPLE_CELLS]]))
            cell_count += len(cells) + sum(map(len, cells)) // 100
        if len(top) >= SAMPLE_ROWS or (cell_count > SAMPLE_CELLS and len(top) > 2):
            break
    return top


def _read_rows(rows: Iterator[Row], columns: list[Column]) -> Reading:
    left_out = [n for n, c in enumerate(columns) if not (c.is_step or c.kind == "empty")]
    style = NumberStyle(cell for column in columns for cell in column.sample)
    texts, blanks, gaps = Texts(), array("I"), 0
    for line, cells in rows:
        for index in reversed(left_out):
            del cells[index : index + 1]
        text = " ".join(cells).strip()
        if not is_numbers(text) or any(mark in text for mark in (*",;nN\u00a0\u202f", "  ")):
            places = [place for place, cell in enumerate(cells) if not is_missing(cell.strip())]
            gaps += places[-1] + 1 - len(places) if places else 0
            text = " ".join(str(style.number(cells[place].strip(), line)) for place in places)
        if text:
            texts.add(line, text)
        else:
            blanks.append(line)
    remarks = [msg("Each row is read as one sequence of numbers."), *style.remarks]
    if names := listed([columns[index].name for index in left_out]):
        remarks.append(msg("These columns are left out: `{names}`.", names=names))
    remarks += skipped(msg_n("{n:,} blank cell in a row", "{n:,} blank cells in rows", gaps))
    reading = read_texts(texts, "number")
    return reading.explained(*remarks, *skipped_rows(blanks), format="rows", unit=None)


def find_header(rows: list[Row]) -> tuple[list[Row], int]:
    """The rows without the titles above them, and the weight of the first as a header."""
    table = [[cell.strip() for cell in cells[:50]] for _, cells in rows[:40]]
    filled, width = [len(set(cells) - {""}) for cells in table], mode(map(len, reversed(table)))
    usual, fits = mode(sum(map(bool, cells)) for cells in reversed(table)), []
    for n, cells in enumerate(table[: min(MAX_TITLE_ROWS + 1, max(1, len(table) - 1))]):
        weight, is_below_titles = _header_weight(table[n:]), max(filled[:n], default=0) < filled[n]
        is_below_titles &= weight >= SURE or all(row[0] for row in table[:n])  # or blank labels
        if weight > 0 and (is_below_titles or weight > SURE or (usual == 1 and weight == SURE)):
            fits.append((filled[n] >= min(usual, 2) and len(cells) >= min(width, 3), weight, -n))
    if fits and max(fits)[0]:
        return rows[-max(fits)[2] :], max(fits)[1]
    # With no header, only a row that lacks cells is a title: a blank label leaves them there.
    start = next(n for n, c in enumerate(table) if len(c) >= min(width, 2) or is_numeric(c[0]))
    return rows[start:], min(0, _header_weight(table[start:]))


def _header_weight(table: list[list[str]]) -> int:
    """Above 0 where the first row is unlike the rest, and below where it cannot be names."""
    names, *body = table
    columns = [[cells[n] for cells in body if cells[n:] and cells[n]] for n in range(len(names))]
    known = sum(bool(_NAME.fullmatch(name) and role(name)) for name in names)
    has_corner = not names[0] or bool(_NAME.fullmatch(names[0]) and role(names[0]))
    if names[has_corner:] in ([str(n + s) for n in range(len(names) - has_corner)] for s in (0, 1)):
        has_floats = names[0] == "0" and any("." in cell for cells in body for cell in cells)
        if len(names) > 1 + has_corner and (has_corner or has_floats):
            return SURE + 1  # pandas names the columns 0, 1, 2, …
    if any(kind_of(name) in ("number", "date") for name in names) and not (names[0] and has_corner):
        return -1
    typed = odd = 0
    for name, column in zip(names, columns, strict=True):
        kinds = [kind_of(cell) for cell in column if not is_missing(cell)]
        share = sum(kind not in ("text", "key") for kind in kinds) / max(1, len(kinds))
        typed += share > 0.6 and kind_of(name) in ("text", "key") and not is_missing(name)
        spaced = sum(" " in c or (has_cjk(c) and len(c) > 2 * len(name)) for c in column)
        is_unlike = name.islower() or "".join(column).count(" ") > 2 * len(column) or has_cjk(name)
        odd += " " not in name and is_unlike and spaced > len(column) / 2 >= 1  # above sentences
        odd += len(column) > 2 and len(set(column)) <= 0.75 * len(column)  # a label seen only once
        odd += kind_of(name) == "text" and set(kinds) == {"key"}
    if typed:
        return SURE + known
    is_fresh = not any(name in column for name, column in zip(names, columns, strict=True))
    if known and is_fresh and all(len(n) <= 40 and len(n.split()) <= 4 for n in names):
        is_bare = len(names) == 1 and " " not in names[0]
        return known + bool(odd or is_bare) if body else len(names) - 1
    is_plain = all(_NAME.fullmatch(n) or not (n or c) for n, c in zip(names, columns, strict=True))
    return int(odd > 0 and len(names) > 1) if is_plain and is_fresh else -1
