"""Checks that sequences given as lists hold steps of one kind: tokens, numbers or frames."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from seqviz.batch import MAX_FLOAT, InputError
from seqviz.messages import Message, msg
from seqviz.reading.limits import excerpt
from seqviz.reading.numerals import check_numbers
from seqviz.reading.printed.values import Expression
from seqviz.reading.result import Reading
from seqviz.reading.rows import Rows

_NUMBER_TYPES = {int, float, bool}


class StepChecker:
    """Holds every sequence to the kind of step that the first one has."""

    def __init__(self) -> None:
        self.kind: str | None = None
        self.features: int | None = None

    @property
    def details(self) -> list[Message]:
        return {"tokens": [msg("tokens")], "numbers": [msg("numbers")]}.get(self.kind or "", [])

    def check(self, steps: Sequence[Any], line: int) -> None:
        if not steps:
            return
        types = set(map(type, steps))
        if types <= _NUMBER_TYPES:
            kind = "numbers"
            _check_range(steps, line)
        elif str in types and types - {str} <= _NUMBER_TYPES:
            kind = "tokens"
        elif all(issubclass(step_type, list) for step_type in types):
            kind = "frames"
            for frame in steps:
                self._check_frame(frame, getattr(frame, "line", line))
        else:
            raise not_steps(steps, line)
        if self.kind not in (None, kind):
            raise _mixed_kinds(line)
        self.kind = kind

    def _check_frame(self, frame: list[Any], line: int) -> None:
        if any(isinstance(item, list) for item in frame):
            raise InputError(
                msg(
                    "Line {line} has more than three axes. "
                    "A batch has sequences, steps and at most one axis of features.",
                    line=line,
                )
            )
        if not set(map(type, frame)) <= _NUMBER_TYPES:
            raise not_steps(frame, line)
        if self.features is None:
            self.features = len(frame)
        if len(frame) != self.features or not frame:
            raise InputError(
                msg(
                    "Line {line} has a frame of width {found}, but the first frame has width "
                    "{width}. Every frame needs the same width, of 1 or more.",
                    line=line,
                    found=len(frame),
                    width=self.features,
                )
            )
        _check_range(frame, line)


def read_lists(rows: Sequence[Sequence[Any]], line: int) -> Reading:
    checker = StepChecker()
    for row in rows:
        checker.check(row, getattr(row, "line", line))
    if checker.kind == "tokens":
        rows = [list(map(str, row)) for row in rows]
    nbytes = sum(80 + 40 * len(row) * (checker.features or 1) for row in rows)
    sequences = Rows(len(rows), nbytes, partial(_copied_steps, rows))
    return Reading.of(map(len, rows), sequences, checker.features).explained(*checker.details)


def _copied_steps(rows: Sequence[Sequence[Any]], index: int) -> list[Any]:
    return [list(step) if isinstance(step, list) else step for step in rows[index]]


def not_steps(items: Sequence[Any], line: int) -> InputError:
    for item in items:
        if isinstance(item, Expression):
            return InputError(
                msg(
                    "Line {line} has `{text}`, which is not a value, and code is never run. "
                    "Put a word in quotes, or paste what `print` gives.",
                    line=item.line,
                    text=excerpt(item.text),
                )
            )
        if item is None:
            return InputError(msg("Line {line} has a missing value (`None`).", line=line))
        if item is ...:
            return hidden_values(line)
    return _mixed_kinds(line)


def hidden_values(line: int) -> InputError:
    return InputError(
        msg(
            "The `...` in the value on line {line} hides what is needed. Paste the lengths, from "
            "`print((x != pad_id).sum(1).tolist())`, or everything, from `print(x.tolist())`.",
            line=line,
        )
    )


def _mixed_kinds(line: int) -> InputError:
    return InputError(
        msg(
            "Line {line} mixes kinds of values. Each sequence must be a list, and its steps "
            "all tokens, all numbers or all frames of numbers, as in the other sequences.",
            line=line,
        )
    )


def _check_range(numbers: Sequence[Any], line: int) -> None:
    try:
        is_small = sum(map(abs, numbers)) <= MAX_FLOAT  # False with a NaN, too
    except OverflowError:
        is_small = False
    if not is_small:
        check_numbers(numbers, line)
