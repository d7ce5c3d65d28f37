"""The text being read, held as UTF-8: a `str` with one emoji in it takes four times as much."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, starmap

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import limits

Progress = Callable[[float], object]

HEAD_CHARS = 65_536
CHUNK_BYTES = 2**17

_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*m")  # left in output saved from a terminal


def substitute(
    pattern: re.Pattern[bytes], replace: Callable[[re.Match[bytes]], bytes], data: bytes
) -> bytes:
    """As `re.sub`, which would hold some 200 bytes for each of millions of matches."""
    result, end = io.BytesIO(), 0
    for match in pattern.finditer(data):
        result.write(data[end : match.start()] + replace(match))
        end = match.end()
    return result.getvalue() + data[end:]


class Source:
    def __init__(self, data: bytes, suffix: str = "", progress: Progress | None = None) -> None:
        data = data.removeprefix("\ufeff".encode()).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.data = substitute(_COLOUR_CODE, lambda _: b"", data)
        if (position := self.data.find(0)) >= 0:
            raise limits.nul_character(self.line_at(position))
        self.suffix = suffix  # such as ".csv", a hint at the format
        self.head = self.data[: 4 * HEAD_CHARS].decode(errors="ignore")[:HEAD_CHARS]
        self.is_small = len(self.data) <= limits.MAX_PASTED_BYTES
        self._progress = progress if len(self.data) > 100_000 else None
        self._reported = 0.0

    @classmethod
    def of_text(cls, text: str, progress: Progress | None = None) -> "Source":
        try:
            data = text[: limits.MAX_PASTED_BYTES + 1].encode()
        except UnicodeEncodeError as error:
            raise limits.lone_surrogate(text.count("\n", 0, error.start) + 1) from None
        if len(data) > limits.MAX_PASTED_BYTES:
            raise InputError(msg("The pasted text is larger than 1 MB. Give it as a file."))
        return cls(data, progress=progress)

    def line_at(self, position: int) -> int:
        return self.data.count(b"\n", 0, position) + 1

    def head_lines(self, limit: int = 200) -> list[str]:
        """The first lines, to guess the format from."""
        lines = self.head.split("\n", limit)
        is_cut = len(lines) > limit or len(self.head) == HEAD_CHARS
        return lines[:-1] if is_cut and len(lines) > 1 else lines

    def chunks(self) -> Iterator[tuple[list[str], int]]:
        """Some whole lines at a time, with the number of the first."""
        stream, number = io.BytesIO(self.data), 1
        while chunk := stream.read(CHUNK_BYTES) + stream.readline():
            lines = chunk.removesuffix(b"\n").decode().split("\n")
            yield lines, number
            number += len(lines)
            self.report(0.6 * stream.tell() / len(self.data))  # the rest is for counting tokens

    def lines(self, *, any_length: bool = False) -> Iterator[tuple[int, str]]:
        for number, line in chain.from_iterable(starmap(enumerate, self.chunks())):
            if len(line) > limits.MAX_RECORD_CHARS and not any_length:
                raise limits.record_too_long(number)
            yield number, line

    def report(self, fraction: float) -> None:
        if self._progress and fraction >= self._reported + 0.02:
            self._reported = fraction
            self._progress(min(fraction, 1.0))
