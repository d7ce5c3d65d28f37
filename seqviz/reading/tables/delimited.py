"""CSV, TSV and their kin: splitting lines into cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import MAX_RECORD_CHARS, record_too_long
from seqviz.reading.source import Source, substitute
from seqviz.reading.tables.header import Row

# pandas fills every row out to the widest, and a row costs as much as 20 cells.
MAX_QUOTED_CELLS = 100_000_000
MAX_QUOTED_COLUMNS = 50_000


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int  # of most rows

    def rows(self, source: Source) -> Iterator[Row]:
        """Each row with the line on which it starts."""
        lines = source.lines()
        if not self._has_quoting(source.data):
            yield from ((number, line.split(self.separator)) for number, line in lines)
            return
        for cells, (number, line) in zip(self._read_csv(source.data), lines, strict=False):
            if '"' not in line:  # so a space after a separator may be part of a sentence
                yield number, line.split(self.separator)
                continue
            if len(text := "".join(cells)) > MAX_RECORD_CHARS:
                raise record_too_long(number)
            yield number, cells
            for _ in islice(lines, text.count("\n")):
                pass

    def first_rows(self, lines: list[str]) -> Iterator[Row]:
        """The rows of a few lines, which may be typed prose, and so must not wait for pandas."""
        text, has_quoting, is_cut = "\n".join(lines), True, False
        try:
            has_quoting = self._has_quoting(text.encode())
        except InputError:  # the lines may end inside a quoted cell
            is_cut = True
        quote = '"' if has_quoting else None
        reader = csv.reader(
            io.StringIO(text), delimiter=self.separator, quotechar=quote, skipinitialspace=True
        )
        start = 0
        for cells in reader:
            if not (is_cut and reader.line_num == len(lines)):
                yield (
                    start + 1,
                    cells if '"' in lines[start] else lines[start].split(self.separator),
                )
            start = reader.line_num

    def _quoted_cell(self) -> re.Pattern[bytes]:
        """A quote that opens a cell; the group `rest` is there if another closes the cell."""
        inside = rf"[^{self.separator}\n]"
        return re.compile(rf'(?<!{inside}) *+"(?P<rest>(?:[^"]++|"")*+" *+(?!{inside}))?'.encode())

    def _has_quoting(self, data: bytes) -> bool:
        """Many tab and pipe files do not quote at all, and there a `"` is just a character."""

        def are_whole_rows(text: bytes, mark: bytes) -> bool:
            lines = (line for line in io.BytesIO(text) if mark in line and line != b"\n")
            return all(line.count(ord(self.separator)) + 1 == self.width for line in lines)

        cell, may_be_unquoted = None, self.separator in "\t|" or self.width == 1
        for cell in self._quoted_cell().finditer(data) if b'"' in data else ():
            if not cell["rest"]:
                if may_be_unquoted or are_whole_rows(data, b'"'):
                    return False
                line = data.count(b"\n", 0, cell.end()) + 1
                raise InputError(
                    msg("The quote on line {line} is not closed at the end of a cell.", line=line)
                )
            if may_be_unquoted and self.width > 1 and b"\n" in cell[0]:
                start, end = data.rfind(b"\n", 0, cell.start()), data.find(b"\n", cell.end())
                if are_whole_rows(data[start + 1 : end if end > 0 else None], b""):
                    return False
        return cell is not None

    def _read_csv(self, data: bytes) -> Iterator[list[str]]:
        import pandas as pd

        unquoted = io.BytesIO(substitute(self._quoted_cell(), lambda _: b"_", data))
        widths = [line.count(ord(self.separator)) + 1 for line in unquoted]
        widest = max(widths)
        if widest > MAX_QUOTED_COLUMNS or (widest + 20) * len(widths) > MAX_QUOTED_CELLS:
            raise InputError(
                msg(
                    "With {rows:,} rows of up to {columns:,} cells, the table is too large. "
                    "Use a part of it.",
                    rows=len(widths),
                    columns=widest,
                )
            )
        chunks = pd.read_csv(
            io.BytesIO(data),
            sep=self.separator,
            names=range(widest),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=max(20_000 // widest, 100),
        )
        rows = (row for chunk in chunks for row in chunk.to_numpy().tolist())
        return (row[:width] for row, width in zip(rows, widths, strict=False))
