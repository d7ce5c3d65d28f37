"""Whether text is a table, and with which separator."""

import re
from collections import Counter
from statistics import mode

from seqviz.reading.names import role
from seqviz.reading.numerals import is_numbers
from seqviz.reading.source import Source
from seqviz.reading.tables.cells import is_missing, is_numeric
from seqviz.reading.tables.delimited import Dialect
from seqviz.reading.tables.header import Row, has_known_names, is_header, without_titles

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}

_SEPARATORS = "\t|;,"
# A header from pandas, or decimal commas.
_NOT_BARE_NUMBERS = re.compile(r"^[,;\t]0[,;\t]1|\d,\d+[\t;][-+]?\d|\d[\t;][-+]?\d+,\d")
_KEY = re.compile(r"[\w./\\:-]*(?:[\d_]|\.\w{2,4}$)[\w./\\:-]*", re.ASCII)  # an id or a path


def find_dialect(source: Source, *, declared: bool) -> Dialect | None:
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
        if is_even and (len(top) > 1 or separator == SUFFIXES.get(source.suffix)):
            even[separator] = Dialect(separator, width)
        if _is_numeric_rows(top) or _is_named(top) or (is_even and _is_data(top, separator)):
            proven[Dialect(separator, width)] = len(top[0][1]) > 1, -top[0][0]
    if proven:
        return max(proven, key=proven.__getitem__)
    if declared and even:
        return next(iter(even.values()))
    has_title = role(filled[0]) in ("lengths", "duration") and len(filled[0].split()) <= 2
    is_named_column = has_title and filled[1:] and all(is_numeric(n.strip()) for n in filled[1:])
    return Dialect(SUFFIXES.get(source.suffix, "\t"), 1) if declared or is_named_column else None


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
