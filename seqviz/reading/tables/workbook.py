"""An Excel workbook: the sheet that is asked for, or the first with data."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from itertools import groupby
from typing import Any
from xml.parsers import expat

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.decision import Unsettled
from seqviz.reading.limits import check_file_size, excerpt
from seqviz.reading.names import choose
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.tables.splitting import EmptyRows, Row
from seqviz.reading.tables.table import read_table

COVER_SHEET_ROWS = 20
_CELLS = re.compile(r"(?:sheets[/\\]|sharedstrings)[^/\\]*+(?<!\.bin)$", re.I)


def read_workbook(data: bytes, options: Options, max_bytes: int) -> Reading:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_size(zipfile.ZipFile(io.BytesIO(data)), max_bytes)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
        fullest = max(sheets, key=lambda name: _filled_rows(sheets[name]))
    except InputError:
        raise
    except Exception as error:  # whatever the damaged part led to
        raise InputError(msg("This workbook is damaged. Save it again as xlsx or CSV.")) from error
    names = tuple(sheets)
    try:
        name = next((names[n] for n in choose(names, options.sheet, "sheet")), fullest)
        reading = read_table(lambda: _rows(sheets[name]), options, "\t", None)
    except InputError as error:
        raise Unsettled.of(error, sheets=names) from None
    remark = msg("Only the sheet `{name}` is read.", name=excerpt(name))
    remarks = [remark] if names[1:] and options.sheet is None else []
    is_choice = len(names) > 1 or options.sheet is not None
    return reading.explained(*remarks, sheets=names, sheet=name if is_choice else None)


def _rows(sheet: list[list[Any]]) -> Iterator[Row]:
    line = 1
    for is_empty, run in groupby(sheet, key=lambda cells: cells.count("") == len(cells)):
        rows = list(run)
        if is_empty:
            yield line, EmptyRows(len(rows))
        else:
            yield from enumerate(map(_texts, rows), line)
        line += len(rows)


def _texts(cells: list[Any]) -> list[str]:
    texts = (str(cell).removesuffix(".0" if isinstance(cell, float) else "") for cell in cells)
    return [text and re.sub("[\t\n\r]", " ", text) for text in texts]


def _filled_rows(sheet: list[list[Any]]) -> int:
    """Equal for all sheets of data, and less for a cover sheet."""
    return min(sum(row.count("") < len(row) for row in sheet[:200]), COVER_SHEET_ROWS)


def _check_size(archive: zipfile.ZipFile, max_bytes: int) -> None:
    """calamine fills a sheet out to its farthest cell, and copies a shared string for each use."""
    parts = archive.infolist()
    if not any(part.filename.endswith("workbook.xml") for part in parts):
        raise InputError(msg("This is a zip archive, not an xlsx workbook. Give the file in it."))
    check_file_size(sum(part.file_size for part in parts), max_bytes, unpacked=True)
    sizes = [_PartSize(archive.read(part)) for part in parts if _CELLS.search(part.filename)]
    lengths = max((size.string_lengths for size in sizes), key=len, default=[])
    copied = sum(lengths[index] for size in sizes for index in size.string_indices)
    check_file_size(copied, max_bytes, unpacked=True)
    if sum(size.rows * (size.columns + 8) for size in sizes) > max_bytes // 5:
        widest = max(sizes, key=lambda size: size.rows * (size.columns + 8))
        advice = msg("Delete any stray cell far from the table, or save it as CSV.")
        far = msg("row {r:,} and column {c:,}", r=widest.rows, c=widest.columns)
        raise InputError(msg("A sheet reaches too far, to {far}. {advice}", far=far, advice=advice))


class _PartSize:
    """How far a sheet's values reach, and which shared strings it holds or refers to."""

    def __init__(self, xml: bytes) -> None:
        self.rows = self.columns = self._row = self._column = 0
        self.string_lengths: list[int] = []
        self.string_indices: list[int] = []
        self._is_shared = self._in_value = False
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, Any]) -> None:
        tag = tag.rpartition(":")[2]
        self._in_value = tag == "v"
        if tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "c":
            self._is_shared, self._column = attributes.get("t") == "s", self._column + 1
            if place := re.match(r"([A-Z]{1,9})(\d+)", attributes.get("r", "").upper()):
                self._row = int(place[2])
                self._column = reduce(lambda n, letter: 26 * n + ord(letter) - 64, place[1], 0)
        elif tag in ("v", "is"):
            self.rows, self.columns = max(self.rows, self._row), max(self.columns, self._column)
        elif tag == "si":
            self.string_lengths.append(0)

    def _text(self, text: str) -> None:
        if self.string_lengths:
            self.string_lengths[-1] += len(text)
        elif self._in_value and self._is_shared and text.strip():
            self.string_indices.append(int(text))
