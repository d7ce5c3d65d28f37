"""Sequences that come as lists. Their steps must be of one kind: tokens, numbers or frames."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from typing import Any

from seqviz.messages import msg
from seqviz.reading.limits import bad_value, check_count, check_text, check_tokens
from seqviz.reading.numerals import Number, check_numbers
from seqviz.reading.printed.values import not_steps
from seqviz.reading.result import Reading, Rows

_NUMBER_TYPES = {int, float, bool}
_DETAILS = {"tokens": [msg("tokens")], "numbers": [msg("numbers")]}
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def read_lists(rows: Iterable[tuple[int, list[Any]]]) -> Reading:
    """Each list comes with its line."""
    texts, lengths, kind, features = list[str](), list[int](), "", None
    for line, steps in rows:
        types = set(map(type, steps))
        if not steps:
            found = kind
        elif types <= _NUMBER_TYPES:
            found = "numbers"
            check_numbers(steps, line)
        elif types <= {str, *_NUMBER_TYPES}:
            found, steps = "tokens", list(map(str, steps))
            check_text("".join(steps), line)
            check_tokens(steps, line)
        elif all(isinstance(step, list) for step in steps):
            found, features = "frames", features or len(steps[0])
            for frame in steps:
                _check_frame(frame, features, getattr(frame, "line", line))
        else:
            raise not_steps(steps, line)
        if kind not in ("", found):
            raise not_steps([], line)
        kind = found
        texts.append(_to_json(steps))
        lengths.append(len(steps))
        check_count(len(lengths))
    return Reading.of(lengths, Rows(texts, json.loads), features).explained(*_DETAILS.get(kind, []))


def without_padding(reading: Reading, given: Number | None) -> Reading:
    """Records whose lists of numbers are all equally long have most likely been padded."""
    rows, lengths, pad = reading.sequences, reading.length_array, given or 0
    if not rows or len(rows) < 2 or lengths.min() < lengths.max() or str in map(type, rows[0]):
        return reading
    padding = [pad] * reading.features if reading.features else pad

    unpadded = partial(_unpadded, padding)
    cut = Reading.of(map(len, map(unpadded, rows.texts)), Rows(rows.texts, unpadded))
    remark = msg("The rows are equally long, so zeros at their ends are read as padding.")
    remarks = [remark] if given is None and cut.length_array.min() < lengths[0] else []
    cut = replace(cut, features=reading.features, details=reading.details)
    return cut.explained(msg("padded with {value}", value=pad), remarks=remarks, padding_value=pad)


def _unpadded(padding: Any, text: str) -> list[Any]:
    return list(dropwhile(lambda step: step == padding, reversed(json.loads(text))))[::-1]


def _check_frame(frame: list[Any], width: int, line: int) -> None:
    if any(isinstance(item, list) for item in frame):
        raise bad_value(line, frame, msg("a frame of numbers: a batch has at most three axes"))
    if not set(map(type, frame)) <= _NUMBER_TYPES:
        raise not_steps(frame, line)
    if len(frame) != width or not frame:
        wanted = msg("a frame of width {n}: all need the same width, of 1 or more", n=width or 1)
        raise bad_value(line, frame, wanted)
    check_numbers(frame, line)
