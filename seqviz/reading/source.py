"""The text being read, streamed so that a large file is never in memory as a whole."""

import io
import re
from collections.abc import Callable, Iterator

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading import limits
from seqviz.reading.encoding import (
    CHUNK,
    GUESSED,
    Opener,
    broken_character,
    check_no_nul,
    detect_encoding,
)

WORTH_REPORTING = 100_000  # bytes

Progress = Callable[[float], object]

HEAD_CHARS = 65_536

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # left in output saved from a terminal


class Source:
    """Text that can be read any number of times, with every line end as a newline."""

    def __init__(
        self,
        opener: Opener,
        size: int,
        encoding: str = "utf-8",
        suffix: str = "",
        progress: Progress | None = None,
    ) -> None:
        self.size = size
        self.suffix = suffix  # such as ".csv", a hint at the format
        self._opener = opener
        self._encoding = encoding
        self._progress = progress
        self._reported = 0.0
        self.head = next(self.chunks(quietly=True), "")[:HEAD_CHARS]

    @classmethod
    def of_text(cls, text: str, progress: Progress | None = None) -> "Source":
        try:
            data = text[: limits.MAX_PASTED_BYTES + 1].encode()
        except UnicodeEncodeError as error:
            raise broken_character(text.count("\n", 0, error.start) + 1) from None
        if len(data) > limits.MAX_PASTED_BYTES:
            raise InputError(msg("The pasted text is larger than 1 MB. Give it as a file."))
        check_no_nul(text)
        return cls(lambda: io.BytesIO(data), len(data), "utf-8-sig", progress=progress)

    @classmethod
    def of_file(cls, opener: Opener, size: int, suffix: str, progress: Progress | None) -> "Source":
        return cls(opener, size, detect_encoding(opener), suffix, progress)

    @property
    def remarks(self) -> list[Message]:
        if self._encoding not in GUESSED:
            return []
        name = GUESSED[self._encoding]
        return [msg("The file is not UTF-8, so it was read as {encoding}.", encoding=name)]

    @property
    def is_small(self) -> bool:
        return self.size <= limits.MAX_PASTED_BYTES

    def head_lines(self, limit: int = 200) -> list[str]:
        """The first lines, to guess the format from."""
        lines = self.head.split("\n", limit)
        is_cut = len(lines) > limit or len(self.head) == HEAD_CHARS
        return lines[:-1] if is_cut and len(lines) > 1 else lines

    def text(self) -> str:
        return "".join(self.chunks())

    def chunks(self, *, quietly: bool = False) -> Iterator[str]:
        with self._opener() as raw, io.TextIOWrapper(raw, self._encoding) as stream:
            while chunk := stream.read(CHUNK):
                if "\x1b" in chunk:
                    chunk = _COLOUR_CODE.sub("", chunk) or " "
                yield chunk
                if not quietly:
                    # The rest of the bar is for counting tokens.
                    self.report(0.6 * raw.tell() / self.size)

    def lines(self, *, quietly: bool = False) -> Iterator[str]:
        """For formats that take a line in whole. The newline is left off."""
        unfinished, number = "", 1
        for chunk in self.chunks(quietly=quietly):
            lines = (unfinished + chunk).split("\n")
            if len(lines[0]) > limits.MAX_RECORD_CHARS:
                raise limits.record_too_long(number)
            unfinished = lines.pop()
            number += len(lines)
            yield from lines
        if unfinished:
            yield unfinished

    def check_count(self, record_start: str, *, spare: int = 0) -> None:
        """Refuse too many records by a pattern alone, which is far quicker than reading them.

        The pattern matches two characters or more. It may miss records, but must not invent any.
        """
        count, before = -spare, "\n"  # `spare` is for a header, which is not a record
        if self.size > 2 * limits.MAX_SEQUENCES:
            for chunk in self.chunks(quietly=True):
                count += len(re.findall(record_start, before + chunk))
                before = chunk[-1]
                limits.check_count(count)

    def report(self, fraction: float) -> None:
        if self._progress and self.size > WORTH_REPORTING and fraction >= self._reported + 0.02:
            self._reported = fraction
            self._progress(min(fraction, 1.0))
