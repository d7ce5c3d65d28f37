"""A table's text as rows of cells, each with the line on which it starts."""

import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import MAX_RECORD_CHARS, record_too_long

Row = tuple[int, list[str]]

SPACES = " "  # as a separator, any run of white space


class EmptyRows(list[str]):
    """Stands for `n` rows without a value. A spreadsheet's export can end in a million."""

    def __init__(self, n: int) -> None:
        self.n = n


def split_rows(data: bytes, separator: str, quoted: bool) -> Iterator[Row]:
    delimiter = None if separator == SPACES else separator
    quote = f'|""(?=[{separator}\n])' if quoted else ""
    empty = re.compile(f"(?:[{separator} \t\n]++{quote})*+".encode())
    marks, number = f'{separator} \t\n"', 1
    stream = io.BytesIO(_without_space_before_quotes(data, separator) if quoted else data)
    data, lines = stream.getvalue(), map(bytes.decode, stream)
    for line in lines:
        if len(line) > MAX_RECORD_CHARS + 1:
            raise record_too_long(number)
        if not line.lstrip(marks) and (count := _skip(stream, data, len(line), empty)):
            yield number, EmptyRows(count)
            number += count
        elif quoted and '"' in line:
            start = stream.tell()
            cells = _unquoted(chain([line], lines), delimiter)
            if sum(map(len, cells)) > MAX_RECORD_CHARS:
                raise record_too_long(number)
            yield number, cells
            number += 1 + data.count(b"\n", start, stream.tell())
        else:
            yield number, line.removesuffix("\n").split(delimiter)
            number += 1


def _unquoted(lines: Iterator[str], delimiter: str | None) -> list[str]:
    """The next row. Of the usual readers, `csv` has one limit on a cell's size for the whole
    program, pyarrow takes no ragged rows, and pandas would double a hosted reading's memory."""
    row = np.loadtxt(
        lines, object, None, delimiter, quotechar='"', max_rows=1, ndmin=1, encoding="utf-8"
    )
    return [cell.lstrip(" ") for cell in row.tolist()]


def _skip(stream: io.BytesIO, data: bytes, taken: int, empty: re.Pattern[bytes]) -> int:
    """Moves past the empty rows that begin `taken` bytes back, and counts them."""
    start = stream.tell() - taken
    end = data.rfind(b"\n", start, next(empty.finditer(data, start)).end()) + 1
    if end:
        stream.seek(end)
    return data.count(b"\n", start, end)


def is_quoted(data: bytes, separator: str, width: int) -> bool:
    """Many tab and pipe files do not quote at all, and there a `"` is just a character."""
    if b'"' not in data:
        return False
    cell, may_be_bare = None, separator in "\t| " or width == 1
    for cell in _opening_quotes(data, separator).finditer(data):
        if not cell["closed"]:
            if may_be_bare or _are_whole_rows(data, separator, width, having=b'"'):
                return False
            n = data.count(b"\n", 0, cell.end()) + 1
            raise InputError(msg("The quote on line {n} is not closed at the end of a cell.", n=n))
        if may_be_bare and width > 1 and b"\n" in cell["closed"]:
            start, end = data.rfind(b"\n", 0, cell.start()), data.find(b"\n", cell.end("closed"))
            if _are_whole_rows(data[start + 1 : end if end > 0 else None], separator, width):
                return False
    return cell is not None


def _opening_quotes(data: bytes, separator: str) -> re.Pattern[bytes]:
    """A quote at the start of a cell, with the rest of the cell if it is `closed` there."""
    inside, space = f"[^{separator}\n]", "" if separator == SPACES else " *+"
    # A pattern that starts with the quote is found many times faster.
    quote = f'(?<!{inside}) *+"' if _is_spaced(data, separator) else f'"(?<!{inside}")'
    closed = f'(?P<closed>(?:[^"]++|"")*+"{space}(?!{inside}))'
    empty_cells = f'(?:[{separator}\n]++""(?!{inside}))*+'
    return re.compile(f"{quote}(?:{closed}{empty_cells})?".encode())


def _is_spaced(data: bytes, separator: str) -> bool:
    """Whether a space comes before a cell's quote, as in `1, "a, b"`."""
    spaced = f'"(?<= ")(?<![^{separator}\n ] ")'.encode()
    return separator != SPACES and re.search(spaced, data) is not None


def _without_space_before_quotes(data: bytes, separator: str) -> bytes:
    if not _is_spaced(data, separator):
        return data
    return _opening_quotes(data, separator).sub(lambda cell: cell[0].lstrip(b" "), data)


def _are_whole_rows(text: bytes, separator: str, width: int, having: bytes = b"") -> bool:
    lines = (found[0] for found in re.finditer(rb"[^\n]+", text) if having in found[0])
    return all(line.count(ord(separator)) + 1 == width for line in lines)
