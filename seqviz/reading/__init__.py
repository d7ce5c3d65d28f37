"""Pasted text and files → sequences or lengths. docs/inputs.md says what is read, and how."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path, PurePath

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.arguments import with_notes
from seqviz.reading.dispatch import read_source
from seqviz.reading.limits import MAX_FILE_BYTES, check_file_size
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source, gunzip, to_utf8
from seqviz.reading.tables.workbook import read_workbook

# PNG, JPEG, GIF, TIFF, WebP, HEIC or AVIF, and BMP.
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftyp(?:hei|avi|mif)|BM.{4}\0{4}",
    re.S,
)


def read(
    source: str | PathLike[str],
    *,
    format: str | None = None,
    column: str | int | Sequence[str | int] | None = None,
    header: bool | None = None,
    unit: object = None,
    batch_first: bool | None = None,
    padding_value: int | float | None = None,
    frame_rate: int | float | None = None,
    group_by: str | int | Sequence[str | int] | None = None,
    sheet: str | int | None = None,
) -> Reading:
    """Read sequences from pasted text (a `str`) or from a file (a `Path`).

    An option is obeyed, and one left as `None` is guessed; a toss-up is an `InputError` that names
    the option. The result has `.lengths`, `.sequences` (`None` where only lengths are known) and
    `.notes`.

    >>> read("cats nap\\nYes").lengths
    [2, 1]
    """
    options = Options(
        format, column, header, unit, batch_first, padding_value, frame_rate, group_by, sheet
    )
    if isinstance(source, str):
        return read_text(source, options)
    if not isinstance(source, PathLike):
        kind = type(source).__name__
        raise InputError(msg("`source` must be a `str` or a `Path`, not `{kind}`.", kind=kind))
    path = Path(source)
    try:
        if not path.is_file():
            raise InputError(msg("There is no file `{path}`.", path=str(path)))
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        said = msg("`{path}` cannot be read: {reason}.", path=str(path), reason=error.strerror)
        raise InputError(said) from error
    return read_bytes(data, path.name, options)


def read_text(text: str, options: Options) -> Reading:
    return read_source(Source.of_text(text), options)


def read_bytes(
    data: bytes, name: str, options: Options, *, max_bytes: int = MAX_FILE_BYTES
) -> Reading:
    """Open a file by what it is, not by what it is called: gzip, a workbook, or text."""
    check_file_size(len(data), max_bytes)
    name = name.lower()
    if data.startswith(b"\x1f\x8b"):
        data, name = gunzip(data, max_bytes), name.removesuffix(".gz")
    if data.startswith(b"PK\x03\x04"):
        return with_notes(read_workbook(data, options, max_bytes), options)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(msg("This Excel file is old or has a password. Save it as xlsx or CSV."))
    if _PICTURE.match(data):
        raise InputError(msg("This file is a picture. Give text, CSV, JSON or xlsx."))
    data, remarks = to_utf8(data)
    return read_source(Source(data, PurePath(name).suffix), options).explained(*remarks)
