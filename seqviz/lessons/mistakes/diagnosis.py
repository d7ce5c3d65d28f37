"""A pasted error or traceback → its causes, narrowed by its frames and its numbers.

Matching is plain substring search in text with all its spacing removed, so it takes linear time
and survives any line wrapping.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from seqviz.lessons.mistakes.errors import CAUSES
from seqviz.lessons.mistakes.errors.signs import OUT_OF_TABLE_ON_GPU, Cause, NumberTest, Sign

# Copying from a terminal or a notebook file may drop the escape character, or spell it out.
ANSI_COLOUR = re.compile(r"(?:\x1b|\\x1b|\\u001b|␛)?\[[0-9;]{1,24}m")
# Spacing, quotes of any kind, and the frames that some consoles draw.
DECORATION = re.compile(r"[\s'\"`‘’“”│┃|]+|\[rank\d{1,5}\]:")
CHAINED = re.compile("Duringhandlingoftheaboveexception|Theaboveexceptionwasthedirectcause")
ERROR_SIGNS = re.compile(
    r"Traceback \(most recent call last\)"
    r'|^[ \t]*File "[^"\n]*", line \d'
    r"|^[ \t]*(?:\[rank\d+\]: ?|E +)?[\w.]+(?:Error|Exception):",
    re.MULTILINE,
)
# Notebooks point at the line that failed, and also print the lines around it.
ARROW = re.compile(r"(?:->|❱) ?\d")
LINE_AROUND = re.compile(r"^[ │]{2,12}\d{1,6} .*", re.MULTILINE)
FRAME = re.compile(
    r"(?P<in_torch>[/\\]torch[/\\][\w/\\]{1,80})?\.py(?:,line\d|:\d|in)|>,line\d|CellIn\[|<ipython-"
)
SEARCHED_AT_EACH_END = 2_000  # characters
SHORTEST_MATCH = 15  # characters in a row, not counting spaces
LONGEST_LINE = 400  # characters


@dataclass(frozen=True)
class Diagnosis:
    causes: tuple[Cause, ...]
    is_sure: bool  # the message, or the frame that raised it, has only this one cause
    has_frames: bool


class _Failure(NamedTuple):
    message: str
    frames: str  # empty if only the message was pasted
    own_line: str  # the last frame outside torch


class _Fit(NamedTuple):
    """How well a sign fits. Fits compare field by field, and only the best are reported."""

    has_frame: bool
    wording_size: int  # a narrow wording beats the wide one that it contains
    has_line: bool
    has_numbers: bool


def diagnose(text: str) -> Diagnosis | None:
    """None for an error that is not known, or that was raised where none of its causes can be."""
    text = ANSI_COLOUR.sub("", text)
    if ARROW.search(text):
        text = LINE_AROUND.sub("", text)
    # In a chain of exceptions, the last one is what the user was stopped by.
    for traceback in reversed(CHAINED.split(_squeezed(text))):
        failure = _failure(traceback)
        fits = [
            (fit, cause, sign)
            for cause in CAUSES
            for sign in cause.signs
            if (fit := _fit(sign, failure))
        ]
        if fits:
            best = max(fit for fit, _, _ in fits)
            signs = {cause: sign for fit, cause, sign in fits if fit == best}
            is_sure = len(signs) == 1 and all(_is_proof(sign, best) for sign in signs.values())
            return Diagnosis(tuple(signs), is_sure, bool(failure.frames))
    return None


def looks_like_error(text: str) -> bool:
    """Whether `text` is a traceback or an error message, known or not. It reads only the ends."""
    ends = (
        text
        if len(text) <= 2 * SEARCHED_AT_EACH_END
        else f"{text[:SEARCHED_AT_EACH_END]}\n{text[-SEARCHED_AT_EACH_END:]}"
    )
    ends = ANSI_COLOUR.sub("", ends)
    if ERROR_SIGNS.search(ends):
        return True
    squeezed = _squeezed(ends).lower()
    return any(_start(squeezed, wording) is not None for wording in _telling_wordings())


@cache
def _telling_wordings() -> set[str]:
    """With no exception name to go by, ask for a phrase too long to be anyone's sentence."""
    signs = (sign for cause in CAUSES for sign in cause.signs if not sign.needs_frames)
    wordings = (wording for sign in signs for wording in sign.wordings)
    return {wording for wording in wordings if max(map(len, _pieces(wording))) >= SHORTEST_MATCH}


def _failure(traceback: str) -> _Failure:
    # A kernel prints what failed, and Python then stops at some later call that says nothing.
    for wording in OUT_OF_TABLE_ON_GPU:
        if _squeezed(wording) in traceback:
            return _Failure(_squeezed(wording).lower(), "", "")
    # Only the message counts: the source lines above it may quote other errors.
    above, _, message = traceback.rpartition("Error:")
    # A worker's error comes inside another, whose frames say nothing about the cause.
    above = above.rpartition("Traceback(mostrecentcalllast)")[2]
    frames = list(FRAME.finditer(above))
    ends = [*(frame.start() for frame in frames[1:]), len(above)]
    own = [
        above[frame.end() : end]
        for frame, end in zip(frames, ends, strict=False)
        if not frame["in_torch"]
    ]
    return _Failure(message.lower(), above if frames else "", own[-1][:LONGEST_LINE] if own else "")


def _fit(sign: Sign, failure: _Failure) -> _Fit | None:
    starts = {wording: _start(failure.message, wording) for wording in sign.wordings}
    found = [(len("".join(_pieces(w))), start) for w, start in starts.items() if start is not None]
    if not found:
        return None
    size, start = max(found)
    has_frame = any(_squeezed(text) in failure.frames for text in sign.inside)
    if sign.inside and not has_frame and (failure.frames or sign.needs_frames):
        return None
    numbers = [int(n) for n in re.findall(r"-?\d{1,18}", failure.message[start:][:LONGEST_LINE])]
    if _passes(sign.only_if, numbers) is False:
        return None
    has_line = bool(sign.near and re.search(sign.near, failure.own_line))
    return _Fit(has_frame, size, has_line, bool(_passes(sign.likely_if, numbers)))


def _is_proof(sign: Sign, fit: _Fit) -> bool:
    return not sign.near and (fit.has_frame or not sign.inside)


def _passes(test: NumberTest | None, numbers: list[int]) -> bool | None:
    try:
        return test(numbers) if test else None
    except IndexError:  # the paste stops before the numbers do
        return None


def _squeezed(text: str) -> str:
    return DECORATION.sub("", text)


@cache
def _pieces(wording: str) -> list[str]:
    return _squeezed(wording).lower().split("…")


def _start(message: str, wording: str) -> int | None:
    starts, position = [], 0
    for piece in _pieces(wording):
        position = message.find(piece, position)
        if position < 0:
            return None
        starts.append(position)
        position += len(piece)
    return starts[0]
