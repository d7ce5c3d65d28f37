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
    return InputError(
        msg("Line {line} has `{text}` in place of {wanted}.", line=line, text=text, wanted=wanted)
    )


def check_count(count: int) -> None:
    if count > MAX_SEQUENCES:
        raise InputError(
            msg(
                "The input holds more than {limit:,} sequences. Use a sample of it.",
                limit=MAX_SEQUENCES,
            )
        )


def check_tokens(tokens: Sequence[str], line: int) -> None:
    if len(longest := max(tokens, key=len, default="")) > MAX_TOKEN_CHARS:
        wanted = msg("a token of at most {limit:,} characters", limit=MAX_TOKEN_CHARS)
        raise bad_value(line, longest, wanted)


def check_file_size(size: int, max_bytes: int, *, unpacked: bool = False) -> None:
    limit = f"{max_bytes / MB:.3g}"
    if size > max_bytes:
        raise InputError(
            msg("The file unpacks to more than {limit} MB. Use a part of it.", limit=limit)
            if unpacked
            else msg("The file is larger than {limit} MB. Use a part of it.", limit=limit)
        )


def too_deep(line: int) -> InputError:
    return InputError(
        msg("Line {line} nests brackets more than {limit} deep.", line=line, limit=MAX_DEPTH)
    )


def record_too_long(line: int) -> InputError:
    limit = MAX_RECORD_CHARS
    return InputError(
        msg(
            "The record at line {line} is longer than {limit:,} characters.", line=line, limit=limit
        )
    )


def nothing_to_read() -> InputError:
    return InputError(msg("The input is empty. Give at least one sequence."))


def check_text(text: str, line: int) -> str:
    """Escapes in JSON and Python can spell characters that no text has."""
    if found := _NOT_TEXT.search(text):
        wanted = msg("text. A NUL, or half of a character (a lone surrogate), is binary data")
        raise bad_value(line, ascii(found[0])[1:-1], wanted)
    return text
