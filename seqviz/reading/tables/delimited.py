"""CSV, TSV and their kin: whether text is such a table, and how its lines split into cells."""

import _csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.abc import Loader
from importlib.util import module_from_spec
from itertools import chain
from statistics import mode
from typing import cast

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.decision import WHOLE_LINES
from seqviz.reading.limits import MAX_FILE_BYTES, MAX_RECORD_CHARS, record_too_long
from seqviz.reading.names import role
from seqviz.reading.numerals import is_missing, is_numbers, is_numeric
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables.columns import kind_of
from seqviz.reading.tables.table import SURE, Row, find_header, read_table

TABLE_SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}

_SEPARATORS = "\t|;,"
# A header from pandas, or decimal commas.
_NOT_BARE_NUMBERS = re.compile(r"^[,;\t]0[,;\t]1|\d,\d+[\t;][-+]?\d|\d[\t;][-+]?\d+,\d")
_PREFIX = re.compile(
    r" *((?P<label>__label__\S+(?:\s+__label__\S+)*|[A-Z]{2,}:[a-z]+)"
    r"|(?P<id>(?=\S*\d)(?:[A-Za-z]{2,}\d+|[A-Za-z\d]+(?:[_-][A-Za-z\d.]+)+))"
    r"|[-+]?\d|pos(?:itive)?|neg(?:ative)?|neutral|ham|spam)\s+(?=\S)"
)

# A copy of the `csv` module's reader, since its limit on a cell's size holds for a whole program.
csv = module_from_spec(_csv.__spec__)
cast(Loader, _csv.__spec__.loader).exec_module(csv)
csv.field_size_limit(MAX_FILE_BYTES)


def split_rows(lines: Iterator[tuple[int, str]], separator: str, quoted: bool) -> Iterator[Row]:
    """Each row with the line on which it starts."""
    for number, line in lines:
        if not (quoted and '"' in line):  # a space after a separator may be text
            yield number, line.split(separator)
            continue
        onward = (f"{text}\n" for _, text in chain([(number, line)], lines))
        cells = next(csv.reader(onward, delimiter=separator, skipinitialspace=True))
        if sum(map(len, cells)) > MAX_RECORD_CHARS:
            raise record_too_long(number)
        yield number, cells


def _is_quoted(data: bytes, separator: str, width: int) -> bool:
    """Many tab and pipe files do not quote at all, and there a `"` is just a character."""

    def are_whole_rows(text: bytes, mark: bytes) -> bool:
        lines = (line for line in io.BytesIO(text) if mark in line and line != b"\n")
        return all(line.count(ord(separator)) + 1 == width for line in lines)

    inside, cell, may_be_bare = rf"[^{separator}\n]", None, separator in "\t|" or width == 1
    opening = rf'(?<!{inside}) *+"(?P<closed>(?:[^"]++|"")*+" *+(?!{inside}))?'
    for cell in re.finditer(opening.encode(), data) if b'"' in data else ():
        if not cell["closed"] and not (may_be_bare or are_whole_rows(data, b'"')):
            n = data.count(b"\n", 0, cell.end()) + 1
            raise InputError(msg("The quote on line {n} is not closed at the end of a cell.", n=n))
        if not cell["closed"]:
            return False
        if may_be_bare and width > 1 and b"\n" in cell[0]:
            start, end = data.rfind(b"\n", 0, cell.start()), data.find(b"\n", cell.end())
            if are_whole_rows(data[start + 1 : end if end > 0 else None], b""):
                return False
    return cell is not None


def read_delimited(source: Source, options: Options, declared: bool) -> Reading | None:
    if not (dialect := _find_dialect(source, declared)):
        return None
    separator, quoted = dialect[0], _is_quoted(source.data, *dialect)
    return read_table(lambda: split_rows(source.lines(), separator, quoted), options, *dialect)


def read_prefixed(source: Source, options: Options) -> Reading | None:
    """Lines that each open with an id, as in Kaldi's lists, or with labels, as in fastText's."""
    found = [_PREFIX.match(line) for line in source.head_lines() if line.strip()]
    matches = [match for match in found if match]
    if len(matches) < max(2, 0.95 * len(found)) or all(is_numbers(m.string) for m in matches):
        return None
    count, is_labels = len({match[1] for match in matches}), all(m["label"] for m in matches)
    is_ids = all(match["id"] for match in matches) and count == len(matches)
    is_ids &= len({re.sub(r"\d+$|.*[_-].*", "", m[1]) for m in matches}) < count  # not covid19, mp3
    if not (is_ids or is_labels or 1 < count <= len(matches) / 2):
        return None

    def rows() -> Iterator[Row]:
        for number, line in source.lines():
            match = _PREFIX.match(line)
            yield number, [match[1], line[match.end() :]] if match else ["", line]

    column = 1 if options.column is None else options.column
    reading = read_table(rows, replace(options, header=False, column=column), " ", 2)
    remark = msg("Each line opens with an id or a label, which is not part of its sequence.")
    return reading.explained(remark, rivals=[] if is_labels else [WHOLE_LINES], header=None)


def _find_dialect(source: Source, declared: bool) -> tuple[str, int] | None:
    """Unless the user or the file's name says "table", the text has to prove that it is one."""
    lines = source.head_lines()
    filled = [line for line in lines if line.strip()]
    if not declared and all(map(is_numbers, filled)) and not _NOT_BARE_NUMBERS.search(source.head):
        return None
    found: dict[tuple[str, int], tuple[bool, int, int]] = {}
    for separator in (s for s in _SEPARATORS if filled and s in source.head):
        quoted, usual = None, mode(line.count(separator) + 1 for line in filled)
        with suppress(InputError):  # the lines may end inside a quoted cell
            quoted = _is_quoted("\n".join(lines).encode(), separator, usual)
        rows = list(split_rows(enumerate(lines, 1), separator, quoted is not False))
        rows = [row for row in rows[: -1 if quoted is None else None] if "".join(row[1]).strip()]
        if not rows:
            continue
        top, weight = find_header(rows)
        width, count = Counter(len(cells) for _, cells in top).most_common(1)[0]
        is_even = width > 1 and count >= 0.8 * len(top)
        if _is_table([cells for _, cells in top], weight, separator, is_even):
            found[separator, width] = len(top[0][1]) > 1, weight, -top[0][0]
        elif declared and is_even and (top[1:] or separator == TABLE_SUFFIXES.get(source.suffix)):
            found[separator, width] = False, -2, 0
    if found:
        return max(found, key=found.__getitem__)
    is_sizes = filled[1:] and all(is_numeric(line.strip()) for line in filled[1:])
    is_column = is_sizes and len(filled[0].split()) <= 2 and (role(filled[0]) or filled[2:])
    return (TABLE_SUFFIXES.get(source.suffix, "\t"), 1) if declared or is_column else None


def _is_table(rows: list[list[str]], weight: int, separator: str, is_even: bool) -> bool:
    """Sentences can all have one comma too, but not under names, or beside a number or a label."""
    names, body = rows[0], rows[weight > 0 :]
    later = [cell for cells in body for cell in cells[1:] if not is_missing(cell.strip())]
    is_spaced = separator != "\t" and sum(cell[0] == " " for cell in later) > len(later) / 2
    is_full = sum(len(cells) >= len(names) > 1 for cells in body) > len(body) / 2
    if is_full and weight > (SURE if any(name[:1] == " " for name in names) else not is_even):
        return True
    is_keyed = weight > 0 or all(len(cells[0].split()) <= 1 for cells in rows[1:])
    is_wide = len(rows) > 1 and max(map(len, rows)) > 2 and len(later) > 1
    if is_keyed and is_wide and all(is_numeric(cell.strip()) for cell in later):
        return True
    if not (is_even and rows[1:]):
        return False
    if separator == "\t":
        return sum(sum(map(bool, map(str.strip, cells))) > 1 for cells in body) > len(body) / 2
    if all(re.search(r"\d,\d{3}(?![\d,.])", separator.join(cells)) for cells in body):
        return False  # "1,000 people came"
    columns = [[cell.strip() for cell in column] for column in zip(*body, strict=False)]
    has_keys = any("text" not in map(kind_of, filter(None, column)) for column in columns)
    if is_spaced:
        return has_keys and len(body) > 4
    has_labels = any(len(set(c)) <= len(c) / 2 > 1.5 and " " not in "".join(c) for c in columns)
    return has_keys or has_labels or (separator == "|" and len(body) > 2)
