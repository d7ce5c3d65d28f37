"""How much the reader takes, and the refusals that all formats share."""

import re
import reprlib
from collections.abc import Sequence

from seqviz.batch import InputError
from seqviz.messages import Message, msg

MB = 2**20
MAX_PASTED_BYTES = MB
MAX_FILE_BYTES = 50 * MB
MAX_SEQUENCES = 1_000_000
MAX_DEPTH = 8
MAX_COLUMNS = 200  # that can be seen and chosen
MAX_TOKEN_CHARS = 10_000  # a token is copied into pictures, tables and scripts
# A table row or JSON record becomes Python objects all at once, at up to 30 times its size.
MAX_RECORD_CHARS = 2_000_000
# A million such lengths still add up within int64.
MAX_LENGTH = 10**12

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def excerpt(text: str, limit: int = 40) -> str:
    """User text, cut to a size and alphabet that a message can quote."""
    shown = "".join(char if char.isprintable() else " " for char in text[:limit])
    return shown + "…" if len(text) > limit else shown


def bad_value(line: int, value: object, wanted: Message) -> InputError:
    text = excerpt(value if isinstance(value, str) else reprlib.repr(value))
    return InputError(msg("Line {n} has `{a}` in place of {b}.", n=line, a=text, b=wanted))


def check_count(count: int) -> None:
    if count > MAX_SEQUENCES:
        raise InputError(msg("There are more than {n:,} sequences. Use a sample.", n=MAX_SEQUENCES))


def check_tokens(tokens: Sequence[str], line: int) -> None:
    if len(longest := max(tokens, key=len, default="")) > MAX_TOKEN_CHARS:
        wanted = msg("a token of at most {limit:,} characters", limit=MAX_TOKEN_CHARS)
        raise bad_value(line, longest, wanted)


def check_file_size(size: int, max_bytes: int, *, unpacked: bool = False) -> None:
    packed = msg("The file is larger than {n:.3g} MB. Use a part of it.", n=max_bytes / MB)
    inside = msg("The file unpacks to more than {n:.3g} MB. Use a part of it.", n=max_bytes / MB)
    if size > max_bytes:
        raise InputError(inside if unpacked else packed)


def too_deep(line: int) -> InputError:
    return InputError(msg("Line {line} nests brackets over {n} deep.", line=line, n=MAX_DEPTH))


def record_too_long(line: int) -> InputError:
    n = MAX_RECORD_CHARS
    return InputError(msg("The record at line {at} is longer than {n:,} characters.", at=line, n=n))


def nothing_to_read() -> InputError:
    return InputError(msg("The input is empty. Give at least one sequence."))


def check_text(text: str, line: int) -> str:
    """Escapes in JSON and Python can spell characters that no text has."""
    if found := _NOT_TEXT.search(text):
        wanted = msg("text. A NUL, or half of a character (a lone surrogate), is binary data")
        raise bad_value(line, ascii(found[0])[1:-1], wanted)
    return text
