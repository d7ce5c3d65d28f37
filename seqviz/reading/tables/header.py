"""Where a table's titles end, and what speaks for the next row as its header."""

import re
from statistics import mode

from seqviz.reading.names import role
from seqviz.reading.numerals import is_missing, is_numeric
from seqviz.reading.tables.columns import kind_of
from seqviz.reading.tables.splitting import Row
from seqviz.reading.texts import has_cjk

MAX_TITLE_ROWS = 10
SURE = 2  # from this weight up, the other reading of the first row is not offered

_NAME = re.compile(r"[^\W\d]\w*(?:[ .-]\w+)?(?: ?\(\w+\)| #|: \d)?")

Cells = list[list[str]]


def find_header(rows: list[Row]) -> tuple[list[Row], int]:
    """The rows without the titles above them, and the weight of the first as a header."""
    table = [[cell.strip() for cell in cells[:50]] for _, cells in rows[:40]]
    width = mode(map(len, reversed(table)))
    usually_filled = mode(sum(map(bool, cells)) for cells in reversed(table))
    weights = {
        n: _weight(table[n:])
        for n in range(min(MAX_TITLE_ROWS + 1, max(1, len(table) - 1)))
        if _filled(table[n]) >= min(usually_filled, 2) and len(table[n]) >= min(width, 3)
    }
    fits = [n for n, weight in weights.items() if _ends_titles(table, n, weight, usually_filled)]
    if fits:
        start = max(fits, key=weights.__getitem__)
        return rows[start:], weights[start]
    # With no header, only a row that lacks cells is a title: a blank label leaves them there.
    start = next(n for n, c in enumerate(table) if len(c) >= min(width, 2) or is_numeric(c[0]))
    return rows[start:], min(0, _weight(table[start:]))


def _filled(cells: list[str]) -> int:
    """A title over merged cells may be repeated in each."""
    return len(set(cells) - {""})


def _ends_titles(table: Cells, n: int, weight: int, usually_filled: int) -> bool:
    if weight > SURE or (weight == SURE and usually_filled == 1):
        return True
    is_fuller = max(map(_filled, table[:n]), default=0) < _filled(table[n])
    are_titles = weight == SURE or all(row[0] for row in table[:n])  # and no rows with blank labels
    return weight > 0 and is_fuller and are_titles


def _weight(table: Cells) -> int:
    """Above 0 where the first row is unlike the rest, and below where it cannot be names."""
    names, *body = table
    if _is_numbered_by_pandas(names, body):
        return SURE + 1
    if any(kind_of(name) in ("number", "date") for name in names) and not _is_known(names[0]):
        return -1
    pairs = [(name, [c[n] for c in body if c[n:] and c[n]]) for n, name in enumerate(names)]
    known = sum(map(_is_known, names))
    if any(_is_word_above_values(*pair) for pair in pairs):
        return SURE + known
    if any(name in column for name, column in pairs):
        return -1
    return _weight_above_text(pairs, known) if body else _weight_alone(names, known)


def _weight_above_text(pairs: list[tuple[str, list[str]]], known: int) -> int:
    names = [name for name, _ in pairs]
    signs = (_is_word_above_sentences, _is_label_seen_once, _is_word_above_ids)
    is_odd = any(sign(*pair) for pair in pairs for sign in signs)
    if known and _are_short(names):
        return known + (is_odd or (len(names) == 1 and " " not in names[0]))
    if all(_NAME.fullmatch(name) or not (name or column) for name, column in pairs):
        return int(is_odd and len(names) > 1)
    return -1


def _weight_alone(names: list[str], known: int) -> int:
    if known and _are_short(names):
        return len(names) - 1
    return 0 if all(_NAME.fullmatch(name) for name in names if name) else -1


def _is_known(name: str) -> bool:
    return bool(_NAME.fullmatch(name) and role(name))


def _are_short(names: list[str]) -> bool:
    return all(len(name) <= 40 and len(name.split()) <= 4 for name in names)


def _is_numbered_by_pandas(names: list[str], body: Cells) -> bool:
    """0, 1, 2, … after an index's name or a blank, or above fractions."""
    has_corner = not names[0] or _is_known(names[0])
    numbers = names[has_corner:]
    counts = ([str(n + start) for n in range(len(numbers))] for start in (0, 1))
    if len(numbers) < 2 or numbers not in counts:
        return False
    return has_corner or (names[0] == "0" and any("." in cell for row in body for cell in row))


def _kinds(column: list[str]) -> list[str]:
    return [kind_of(cell) for cell in column if not is_missing(cell)]


def _is_word_above_values(name: str, column: list[str]) -> bool:
    """Above numbers, dates, flags or lists."""
    if kind_of(name) not in ("text", "key") or is_missing(name):
        return False
    kinds = _kinds(column)
    return sum(kind not in ("text", "key") for kind in kinds) > 0.6 * len(kinds)


def _is_word_above_sentences(name: str, column: list[str]) -> bool:
    spaced = sum(" " in cell or (has_cjk(cell) and len(cell) > 2 * len(name)) for cell in column)
    is_unlike = name.islower() or "".join(column).count(" ") > 2 * len(column) or has_cjk(name)
    return " " not in name and is_unlike and spaced > len(column) / 2 >= 1


def _is_label_seen_once(name: str, column: list[str]) -> bool:
    return len(column) > 2 and len(set(column)) <= 0.75 * len(column)


def _is_word_above_ids(name: str, column: list[str]) -> bool:
    return kind_of(name) == "text" and set(_kinds(column)) == {"key"}
