"""Opens a file by what it is, not by what it is called: gzip, a workbook, or text."""

import gzip
import io
import re
import zlib
from pathlib import PurePath

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.dispatch import read_source
from seqviz.reading.limits import MAX_FILE_BYTES, check_file_size
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Progress, Source
from seqviz.reading.tables.workbook import read_workbook

_MARKED = ["utf_16", "utf_32"]  # these open with a byte-order mark
# Each with bytes that such a file has. Offered all, charset_normalizer takes "don’t" for Chinese.
_UNMARKED = {
    "cp1252": ("Windows-1252", rb""),
    "gb18030": ("GB18030", rb"[\x80-\xff]{4}|(?<![A-Za-z\x80-\xff])[\x80-\xff]{2}(?![A-Za-z])"),
    "utf_16_le": ("UTF-16", rb"\0"),
    "utf_16_be": ("UTF-16", rb"\0"),
}


def read_bytes(
    data: bytes,
    name: str,
    options: Options,
    progress: Progress | None = None,
    *,
    max_bytes: int = MAX_FILE_BYTES,
) -> Reading:
    """Read a file of up to `max_bytes`, packed or unpacked. `data` is not kept."""
    check_file_size(len(data), max_bytes)
    name = name.lower()
    if data.startswith(b"\x1f\x8b"):
        data, name = _gunzip(data, max_bytes), name.removesuffix(".gz")
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, options, progress, max_bytes)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            msg("This is an old or password-protected Excel file. Save it as plain xlsx or CSV.")
        )
    data, remarks = _to_utf8(data)
    source = Source(data, PurePath(name).suffix, progress)
    return read_source(source, options).explained(remarks=remarks)


def _gunzip(data: bytes, max_bytes: int) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            unpacked = stream.read(max_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(msg("This gzip file is damaged or cut short.")) from error
    check_file_size(len(unpacked), max_bytes, unpacked=True)
    return unpacked


def _to_utf8(data: bytes) -> tuple[bytes, list[Message]]:
    """Valid UTF-8 is never put to a guess, which takes text of many symbols for something else."""
    try:
        position = data.find(0, 0, 4096) if data.decode() else -1
    except UnicodeDecodeError as error:
        position = error.start
    if position < 0:
        return data, []
    from charset_normalizer import from_bytes

    names = {key: name for key, (name, sign) in _UNMARKED.items() if re.search(sign, data)}
    match = from_bytes(data, cp_isolation=[*_MARKED, *names]).best()
    if match is None or data.startswith(b"%PDF"):
        raise InputError(
            msg(
                "Line {line} is binary data, or text that is not in UTF-8, UTF-16, Windows-1252 "
                "or GB18030. Save the file as UTF-8 text, CSV, JSON or xlsx.",
                line=data.count(b"\n", 0, position) + 1,
            )
        )
    name = names.get(match.encoding)
    remark = msg("The file is not UTF-8, so it was read as {encoding}.", encoding=name)
    return str(match).encode(), [remark] if name else []
