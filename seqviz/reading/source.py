"""The text being read, held as UTF-8: a `str` with one emoji in it takes four times as much."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading import limits

HEAD_CHARS = 65_536

_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*m")  # left in output saved from a terminal
_FENCE, _CLOSING_FENCE = re.compile(rb"\s*+```\w*+ *+\n"), re.compile(rb"\n```\s*+\Z")
_BLANK_LINES = re.compile(rb"[ \t\n]*\n")
_MARKED = ["utf_16", "utf_32"]  # these open with a byte-order mark
# Each with bytes that such a file has. Offered all, charset_normalizer takes "don’t" for Chinese.
_UNMARKED = {
    "cp1252": ("Windows-1252", rb""),
    "gb18030": ("GB18030", rb"[\x80-\xff]{4}|(?<![A-Za-z\x80-\xff])[\x80-\xff]{2}(?![A-Za-z])"),
    "utf_16_le": ("UTF-16", rb"\0"),
    "utf_16_be": ("UTF-16", rb"\0"),
}


class Source:
    def __init__(self, data: bytes, suffix: str = "") -> None:
        data = data.removeprefix("\ufeff".encode()).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        data = _COLOUR_CODE.sub(b"", data)
        # Lines keep their numbers.
        start = fence.end() if (fence := _FENCE.match(data)) else 0
        end = fence.start() if (fence := _CLOSING_FENCE.search(data, len(data) - 99)) else None
        is_fenced = (start or end) and b"\n```" not in data[start:end]
        self.data = b"\n" * data.count(b"\n", 0, start) + data[start:end] if is_fenced else data
        self.remarks = [msg("The code fence around the input is skipped.")] if is_fenced else []
        self.suffix = suffix  # such as ".csv", a hint at the format
        start = blanks.end() if (blanks := _BLANK_LINES.match(self.data)) else 0
        self.head = self.data[start : start + 4 * HEAD_CHARS].decode(errors="ignore")[:HEAD_CHARS]
        self.is_small = len(self.data) <= limits.MAX_PASTED_BYTES
        for number, line in self.lines(any_length=True) if b"\0" in data else ():
            limits.check_text(line, number)

    @classmethod
    def of_text(cls, text: str) -> "Source":
        text = text[: limits.MAX_PASTED_BYTES + 1]
        for number, line in enumerate(text.split("\n"), 1):
            limits.check_text(line, number)
        if len(data := text.encode()) > limits.MAX_PASTED_BYTES:
            raise InputError(msg("The pasted text is larger than 1 MB. Give it as a file."))
        return cls(data)

    def head_lines(self, limit: int = 200) -> list[str]:
        """The first lines, to guess the format from."""
        lines = self.head.split("\n", limit)
        is_cut = len(lines) > limit or len(self.head) == HEAD_CHARS
        return lines[:-1] if is_cut and len(lines) > 1 else lines

    def lines(self, *, any_length: bool = False) -> Iterator[tuple[int, str]]:
        """Each with its number. Of a run of blank lines, only the first two."""
        stream, number, previous = io.BytesIO(self.data), 0, b""
        for line in stream:
            number += 1
            text = line.removesuffix(b"\n").decode()
            if len(text) > limits.MAX_RECORD_CHARS and not any_length:
                raise limits.record_too_long(number)
            yield number, text
            is_run = line.isspace() and previous.isspace()
            if is_run and (blanks := _BLANK_LINES.match(self.data, stream.tell())):
                number += self.data.count(b"\n", *blanks.span())
                stream.seek(blanks.end())
            previous = line

    def without_header(self) -> tuple[str, "Source"]:
        """The first line that is not blank, and the rest with their numbers kept."""
        start = blanks.end() if (blanks := _BLANK_LINES.match(self.data)) else 0
        header, _, rest = self.data[start:].partition(b"\n")
        return header.decode(), Source(self.data[:start] + b"\n" + rest, self.suffix)


def gunzip(data: bytes, max_bytes: int) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            unpacked = stream.read(max_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(msg("This gzip file is damaged or cut short.")) from error
    limits.check_file_size(len(unpacked), max_bytes, unpacked=True)
    return unpacked


def to_utf8(data: bytes) -> tuple[bytes, list[Message]]:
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
        n = data.count(b"\n", 0, position) + 1
        advice = msg("Save the file as UTF-8 text, CSV, JSON or xlsx.")
        raise InputError(msg("Line {n} is binary, or in an unknown encoding. {a}", n=n, a=advice))
    name = names.get(match.encoding)
    remark = msg("The file is not UTF-8, so it was read as {encoding}.", encoding=name)
    return str(match).encode(), [remark] if name else []
