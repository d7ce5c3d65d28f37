"""Which encoding a file is in, and whether it is text at all."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import IO

from seqviz.batch import InputError
from seqviz.messages import msg

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

CHUNK = 2**18
GUESSED = {"cp1252": "Windows-1252", "gb18030": "GB18030"}

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_CHINESE_RUN = re.compile(rb"[\x80-\xff]{4,}|(?<![A-Za-z\x80-\xff])[\x80-\xff]{2,}(?![A-Za-z])")


def chunks(opener: Opener) -> Iterator[bytes]:
    with opener() as stream:
        while chunk := stream.read(CHUNK):
            yield chunk


def detect_encoding(opener: Opener) -> str:
    """An encoding in which the whole file decodes."""
    with opener() as stream:
        head = stream.read(4096)
    declared = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    declared = declared or _unmarked_utf16(head)
    if not declared and (
        head.startswith(b"%PDF") or len(_CONTROL.findall(head)) > 4 + len(head) / 50
    ):
        raise InputError(
            msg("This is a binary file, not text. Save it as text, CSV, JSON or xlsx.")
        )
    bad_line = _first_bad_line(opener, declared or "utf-8")
    if bad_line is None:
        return declared or "utf-8"
    for name in () if declared else _legacy_candidates(opener):
        if _first_bad_line(opener, name) is None:
            return name
    raise InputError(
        msg(
            "Line {line} holds bytes that are not text in UTF-8, UTF-16, Windows-1252 or "
            "GB18030, or mixes them. Save the file as UTF-8.",
            line=bad_line,
        )
    )


def check_no_nul(text: str, lines_before: int = 0) -> None:
    if "\0" in text:
        line = lines_before + text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            msg("Line {line} holds a NUL character: this is binary data, not text.", line=line)
        )


def broken_character(line: int) -> InputError:
    return InputError(
        msg("Line {line} holds half of a character (a lone surrogate). Retype it.", line=line)
    )


def _unmarked_utf16(head: bytes) -> str | None:
    """Every other byte of Latin text in UTF-16 is zero."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(2, len(head) / 4) or min(even, odd) > len(head) / 50:
        return None
    name = "utf-16-be" if even > odd else "utf-16-le"
    return None if _CONTROL.search(head.decode(name, "ignore").encode()) else name


def _first_bad_line(opener: Opener, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    lines = 0
    try:
        for chunk in chunks(opener):
            text = decoder.decode(chunk)
            check_no_nul(text, lines)
            lines += text.count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return lines + error.object.count(b"\n", 0, error.start) + 1
    return None


def _legacy_candidates(opener: Opener) -> tuple[str, ...]:
    sample = next(chunk for chunk in chunks(opener) if not chunk.isascii())
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    if len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) > 3 * broken:
        return ()  # damaged UTF-8, which a legacy encoding would garble throughout
    # Accented letters stand alone inside words; Chinese comes in runs of high bytes.
    high, chinese = (sum(map(len, run.findall(sample))) for run in (_HIGH_RUN, _CHINESE_RUN))
    return ("gb18030", "cp1252") if chinese > high / 2 else ("cp1252", "gb18030")
