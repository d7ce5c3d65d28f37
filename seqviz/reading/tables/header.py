"""The top of a table: title rows to skip, and whether the next row names the columns."""

import re
from collections import Counter

from seqviz.reading.names import role
from seqviz.reading.tables.cells import is_list, is_missing, is_numeric

Row = tuple[int, list[str]]  # a line number and the cells

MAX_TITLE_ROWS = 10

_NAME = re.compile(r"[^\W\d]+(?:[ .-][^\W\d]+)?(?: ?\(\w+\))?\d?")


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
