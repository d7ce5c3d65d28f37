"""Opens a file by what it is, not by what it is called: gzip, a workbook, or text."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, cast

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.dispatch import read_source
from seqviz.reading.encoding import Opener, chunks
from seqviz.reading.limits import check_file_size
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Progress, Source
from seqviz.reading.tables.workbook import read_workbook

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_file(
    opener: Opener,
    size: int,
    name: str,
    options: Options,
    progress: Progress | None,
    max_bytes: int,
) -> Reading:
    check_file_size(size, max_bytes)
    name = name.lower()
    if _starts_with(opener, _GZIP):
        opener, name = _gunzipped(opener), name.removesuffix(".gz")
        size = _unpacked_size(opener, max_bytes)
    if _starts_with(opener, _ZIP):
        return read_workbook(opener, options, progress, max_bytes)
    if _starts_with(opener, _OLD_EXCEL):
        raise InputError(
            msg("This is an old or password-protected Excel file. Save it as plain xlsx or CSV.")
        )
    source = Source.of_file(opener, size, PurePath(name).suffix, progress)
    return read_source(source, options).explained(remarks=source.remarks)


def _starts_with(opener: Opener, magic: bytes) -> bool:
    with opener() as stream:
        return stream.read(len(magic)) == magic


def _gunzipped(opener: Opener) -> Opener:
    @contextmanager
    def open_unpacked() -> Iterator[IO[bytes]]:
        with opener() as packed, gzip.GzipFile(fileobj=packed) as unpacked:
            yield cast(IO[bytes], unpacked)

    return open_unpacked


def _unpacked_size(opener: Opener, max_bytes: int) -> int:
    """Measured by unpacking, because the size that gzip records wraps around at 4 GB."""
    size = 0
    try:
        for chunk in chunks(opener):
            size += len(chunk)
            check_file_size(size, max_bytes, unpacked=True)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(msg("This gzip file is damaged or cut short.")) from error
    return size
