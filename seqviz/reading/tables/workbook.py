"""An Excel workbook: its first sheet of data, as tab-separated text."""

import io
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from typing import IO

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.encoding import Opener
from seqviz.reading.limits import MB, check_file_size, excerpt
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Progress, Source
from seqviz.reading.tables.delimited import Dialect
from seqviz.reading.tables.table import read_table

EXCEL_ROWS = 2**20
COVER_SHEET_ROWS = 20
MAX_STYLE_BYTES = 4 * MB  # openpyxl holds styles as objects, at some 30 times their size

_BREAKS = str.maketrans("\t\n\r", "   ")


def read_workbook(
    opener: Opener, options: Options, progress: Progress | None, max_bytes: int
) -> Reading:
    try:
        with opener() as stream, warnings.catch_warnings(action="ignore"):
            _check_archive(stream, max_bytes)
            data, remarks = _data_sheet(stream, progress, max_bytes)
    except InputError:
        raise
    except Exception as error:  # openpyxl raises whatever the damaged part led to
        raise InputError(
            msg("This workbook is damaged and cannot be opened. Save it again as xlsx or CSV.")
        ) from error
    source = Source(lambda: io.BytesIO(data), len(data))
    reading = read_table(source, Dialect("\t", has_quoting=False), options)
    return reading.explained(remarks=remarks)


def _check_archive(stream: IO[bytes], max_bytes: int) -> None:
    with zipfile.ZipFile(stream) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    if not any(name.endswith("workbook.xml") for name in sizes):
        raise InputError(
            msg("This is a zip archive but not an xlsx workbook. Give the file that is inside it.")
        )
    check_file_size(sum(sizes.values()), max_bytes, unpacked=True)  # zipfile stops at these
    if sizes.get("xl/styles.xml", 0) > MAX_STYLE_BYTES:
        raise InputError(msg("This workbook has too many cell styles to open. Save it as CSV."))


def _data_sheet(
    stream: IO[bytes], progress: Progress | None, max_bytes: int
) -> tuple[bytes, list[Message]]:
    from openpyxl import load_workbook

    with closing(load_workbook(stream, read_only=True, data_only=True, keep_links=False)) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        declared_rows = {sheet.title: sheet.max_row or EXCEL_ROWS for sheet in sheets}
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs write a wrong size
        sheet = max(sheets, key=lambda sheet: _top_row_count(sheet.iter_rows(values_only=True)))
        data = _as_text(
            sheet.iter_rows(values_only=True), declared_rows[sheet.title], progress, max_bytes
        )
    remark = msg("Only the sheet `{name}` is read.", name=excerpt(sheet.title))
    return data, [remark] if len(sheets) > 1 else []


def _top_row_count(rows: Iterable[Iterable[object]]) -> int:
    """Equal for all sheets of data, and less for a cover sheet."""
    filled = sum(any(value is not None for value in row) for row in islice(rows, 200))
    return min(filled, COVER_SHEET_ROWS)


def _as_text(
    rows: Iterable[Iterable[object]], count: int, progress: Progress | None, max_bytes: int
) -> bytes:
    text = io.BytesIO()
    for number, row in zip(range(1, EXCEL_ROWS + 1), rows, strict=False):
        cells = ["" if value is None else str(value) for value in row]
        # Before any copy is made: a few shared strings can stand for gigabytes.
        check_file_size(text.tell() + len(cells) + sum(map(len, cells)), max_bytes, unpacked=True)
        line = "\t".join([cell and cell.translate(_BREAKS) for cell in cells])
        text.write(line.encode("utf-8", "replace") + b"\n")
        if progress and number % 5_000 == 0:
            progress(min(number / count, 1.0))
    return text.getvalue()
