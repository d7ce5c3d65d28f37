"""A pasted error or traceback → its cause and its fix.

Matching is plain substring search in text with all its spacing removed, so it takes linear time
and survives any line wrapping.
"""

import re
from functools import cache

from seqviz.lessons.mistakes.known_error import Diagnosis
from seqviz.lessons.mistakes.model_errors import MODEL_ERRORS
from seqviz.lessons.mistakes.packing_errors import PACKING_ERRORS

KNOWN_ERRORS = PACKING_ERRORS + MODEL_ERRORS

# Copying from a terminal or a notebook file may drop the escape character, or spell it out.
ANSI_COLOUR = re.compile(r"(?:\x1b|\\x1b|\\u001b|␛)?\[[0-9;]{1,24}m")
# Spacing, quotes of any kind, and the frames that some consoles draw.
DECORATION = re.compile(r"[\s'\"`‘’“”│┃|]+")
CHAINED = re.compile("Duringhandlingoftheaboveexception|Theaboveexceptionwasthedirectcause")
ERROR_SIGNS = re.compile(
    r"Traceback \(most recent call last\)"
    r'|^[ \t]*File "[^"\n]*", line \d'
    r"|^[ \t]*(?:\[rank\d+\]: ?|E +)?[\w.]+(?:Error|Exception):",
    re.MULTILINE,
)
SEARCHED_AT_EACH_END = 2_000  # characters
SHORTEST_MATCH = 15  # characters in a row, not counting spaces


def diagnose(text: str) -> Diagnosis | None:
    """None for an error that is not known."""
    # In a chain of exceptions, the last one is what the user was stopped by.
    for traceback in reversed(CHAINED.split(_squeezed(text))):
        # Only the message counts: the source lines above it may quote other errors.
        message = traceback.rpartition("Error:")[2].lower()
        for known in KNOWN_ERRORS:
            if any(_holds(message, wording) for wording in known.wordings) and (
                known.raised_in is None or f"in{known.raised_in}" in traceback
            ):
                return known.diagnosis
    return None


def looks_like_error(text: str) -> bool:
    """Whether `text` is a traceback or an error message, known or not. It reads only the ends."""
    ends = (
        text
        if len(text) <= 2 * SEARCHED_AT_EACH_END
        else f"{text[:SEARCHED_AT_EACH_END]}\n{text[-SEARCHED_AT_EACH_END:]}"
    )
    if ERROR_SIGNS.search(ANSI_COLOUR.sub("", ends)):
        return True
    # With no exception name to go by, ask for a phrase too long to be anyone's sentence.
    squeezed = _squeezed(ends).lower()
    return any(
        _holds(squeezed, wording)
        for known in KNOWN_ERRORS
        for wording in known.wordings
        if known.raised_in is None and max(map(len, _pieces(wording))) >= SHORTEST_MATCH
    )


def _squeezed(text: str) -> str:
    return DECORATION.sub("", ANSI_COLOUR.sub("", text))


@cache
def _pieces(wording: str) -> list[str]:
    return _squeezed(wording).lower().split("…")


def _holds(message: str, wording: str) -> bool:
    position = 0
    for piece in _pieces(wording):
        position = message.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True
