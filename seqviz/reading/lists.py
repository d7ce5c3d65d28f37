"""Sequences that come as lists. Their steps must be of one kind: tokens, numbers or frames."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from seqviz.messages import msg
from seqviz.reading import padding
from seqviz.reading.limits import bad_value, check_count, check_text, check_tokens
from seqviz.reading.numerals import Number, check_numbers
from seqviz.reading.options import Options
from seqviz.reading.printed.values import depth, not_steps
from seqviz.reading.result import Reading, Rows

_SAMPLE_CELLS = 50_000
_NUMBER_TYPES = {int, float, bool}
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
    return Reading.of(lengths, Rows(texts, json.loads), features)


def without_padding(reading: Reading, options: Options) -> Reading:
    """Records whose lists of numbers are all equally long may have been padded."""
    rows, lengths = reading.sequences, reading.length_array
    is_even = len(lengths) > 1 and 0 < lengths.min() == lengths.max()
    if not (rows and is_even) or isinstance(rows[0][0], str):
        return reading
    sample = rows[: max(2, _SAMPLE_CELLS // int(lengths[0] * (reading.features or 1)))]
    options = replace(options, batch_first=True)
    cut = padding.by_values(sample, options, is_tensor=False)[0]
    pad = cut.pad or options.padding_value or 0
    unpadded = Rows(rows.texts, partial(_unpadded, pad, cut.is_left))
    found = Reading.of(map(len, unpadded), unpadded, reading.features)
    is_cut = found.length_array.min() < lengths[0]
    remark = msg("The rows are equally long, so {value} at an end is read as padding.", value=pad)
    remarks = [remark, *cut.remarks] if is_cut and options.padding_value is None else []
    return found.explained(*remarks, padding_value=pad)


def as_rectangle(reading: Reading, options: Options) -> Reading:
    """Equally long rows of numbers are a padded batch, if an argument says how."""
    found, lengths = reading.resolved, reading.length_array
    is_numbers = found.format == "rows" or (found.format, found.unit) == ("lines", "number")
    is_told = options.batch_first is not None or options.padding_value is not None
    if not (is_numbers and is_told and reading.sequences and lengths.min() == lengths.max()):
        return reading
    rows = list(reading.sequences)
    rows = padding.transposed(rows) if options.batch_first is False else rows
    if (pad := options.padding_value) is not None:
        is_left = not any(row[-1] == pad for row in rows)
        rows = [_without_run(row, pad, is_left) for row in rows]
    cut = read_lists((1, row) for row in rows)
    return replace(reading, length_array=cut.length_array, sequences=cut.sequences).explained(
        batch_first=options.batch_first, padding_value=pad
    )


def _unpadded(pad: Number, is_left: bool, text: str) -> list[Any]:
    return _without_run(json.loads(text), pad, is_left)


def _without_run(steps: list[Any], pad: Number, is_left: bool) -> list[Any]:
    run = padding.run(steps, pad, is_left)
    return steps[run:] if is_left else steps[: len(steps) - run]


def _check_frame(frame: list[Any], width: int, line: int) -> None:
    if not set(map(type, frame)) <= _NUMBER_TYPES:
        wanted = msg("a frame of numbers: a batch has at most three axes")
        raise bad_value(line, frame, wanted) if depth(frame) > 1 else not_steps(frame, line)
    if len(frame) != width or not frame:
        raise bad_value(line, frame, msg("a frame of width {n}, like the others", n=width or 1))
    check_numbers(frame, line)
