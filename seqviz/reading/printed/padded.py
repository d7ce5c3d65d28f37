"""A padded rectangle back into sequences: by its lengths, by its mask, or by its values."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from seqviz.batch import MAX_FLOAT, InputError
from seqviz.messages import Message, msg
from seqviz.reading.numerals import Number
from seqviz.reading.options import Options
from seqviz.reading.printed.steps import read_lists
from seqviz.reading.printed.values import Array, is_elided
from seqviz.reading.result import Reading

Grid = list[list[Any]]


@dataclass(frozen=True)
class _Padding:
    batch_first: bool
    value: Number
    is_left: bool = False


def is_rectangle(rows: list[Any]) -> bool:
    return all(isinstance(row, list) and row and len(row) == len(rows[0]) for row in rows)


def transposed(rows: Grid) -> Grid:
    return [list(column) for column in zip(*rows, strict=True)]


def describe_layout(batch_first: bool) -> Message:
    return msg("batch-first") if batch_first else msg("time-major")


def unpad_by_lengths(grid: Array, lengths: list[int], options: Options) -> Reading:
    shape = (len(grid), len(grid[0]))
    layouts = [
        f for f in (True, False) if shape[not f] == len(lengths) and max(lengths) <= shape[f]
    ]
    if not layouts:
        raise InputError(
            msg(
                "The {count} lengths, of up to {longest}, fit neither axis of the {rows} × "
                "{columns} tensor on line {line}.",
                count=len(lengths),
                longest=max(lengths),
                rows=shape[0],
                columns=shape[1],
                line=grid.line,
            )
        )
    if options.batch_first in layouts:
        layouts = [bool(options.batch_first)]
    choices = [(first, left) for left in (False, True) for first in layouts]
    # The right choice leaves one single value outside the sequences.
    cuts = [_cut(_oriented(grid, first), lengths, left) for first, left in choices]
    best = next((n for n, (_, outside) in enumerate(cuts) if _is_one_value(outside)), 0)
    if choices[best][1] and len(cuts[best][1]) == 1 and _scalar(cuts[best][1][0]) != 0:
        best = 0  # one cell agrees with itself, which proves nothing
    (batch_first, is_left), (rows, outside) = choices[best], cuts[best]
    remarks = [_left_remark()] if is_left else []
    if len(layouts) > 1:
        layout = describe_layout(batch_first)
        remarks.append(
            msg("The lengths fit both axes; the tensor is read as {layout}.", layout=layout)
        )
    return _reading(rows, grid.line, batch_first, _pad_of(outside, options), remarks)


def unpad_by_mask(grid: Array, mask: Grid, options: Options) -> Reading:
    """`mask` has the grid's shape, and is true at real steps."""
    batch_first, remarks = options.batch_first, []
    if batch_first is None:
        batch_first = _is_padding_mask(mask) or not _is_padding_mask(transposed(mask))
        if not batch_first:
            remarks.append(msg("The mask runs down the columns, so each column is a sequence."))
    rows, outside = [], []
    for row, flags in zip(_oriented(grid, batch_first), _oriented(mask, batch_first), strict=True):
        rows.append([step for step, flag in zip(row, flags, strict=True) if flag])
        outside += [step for step, flag in zip(row, flags, strict=True) if not flag]
    reading = _reading(rows, grid.line, batch_first, _pad_of(outside, options), remarks)
    return reading.explained(msg("lengths from the mask"))


def unpad_by_values(grid: Array, options: Options) -> Reading:
    scalars = [[_scalar(step) for step in row] for row in grid]
    padding = _guess_padding(scalars, options, grid.is_tensor)
    lengths = [_length(row, padding) for row in _oriented(scalars, padding.batch_first)]
    rows, outside = _cut(_oriented(grid, padding.batch_first), lengths, padding.is_left)
    remarks = [_left_remark()] if padding.is_left else []
    layout = describe_layout(padding.batch_first)
    if options.batch_first is None or options.padding_value is None:
        if outside:
            remark = msg(
                "No lengths were given, so this is read as {layout}, with {value} as padding.",
                layout=layout,
                value=padding.value,
            )
            remarks.insert(0, remark)
        elif grid.is_tensor:
            remarks.append(msg("No padding was found; this is read as {layout}.", layout=layout))
    value = padding.value if abs(padding.value) <= MAX_FLOAT else None
    return _reading(rows, grid.line, padding.batch_first, value, remarks)


def _guess_padding(scalars: Grid, options: Options, is_tensor: bool) -> _Padding:
    layouts = [True, False] if options.batch_first is None else [options.batch_first]
    oriented = {first: _oriented(scalars, first) for first in layouts}
    for padding in _candidates(scalars, layouts, options.padding_value):
        rows = oriented[padding.batch_first]
        if not any(row[0 if padding.is_left else -1] in (padding.value,) for row in rows):
            continue
        counts = [row.count(padding.value) for row in rows]
        if max(counts) == len(rows[0]):
            continue
        runs = [
            count and len(row) - _length(row, padding)
            for row, count in zip(rows, counts, strict=True)
        ]
        if runs != counts:  # the value also stands among the tokens
            continue
        is_usual = padding.value == (options.padding_value or 0)
        if is_usual and padding.batch_first == layouts[0] and not padding.is_left:
            return padding
        # Anything rarer needs more evidence: a full row, and more than a chance value.
        is_marker = padding.value in (-1, -100) or not abs(padding.value) <= MAX_FLOAT
        if is_usual:
            is_likely = is_tensor or max(runs) > 1 or sum(runs) > 2 or padding.value != 0
        else:
            is_common = is_tensor or padding.value == 1 or sum(runs) > max(runs)
            is_likely = is_marker or (max(runs) > 1 and is_common)
        if is_likely and min(runs) == 0:
            return padding
    return _Padding(layouts[0], options.padding_value or 0)


def _candidates(scalars: Grid, layouts: list[bool], given: Number | None) -> Iterator[_Padding]:
    values: list[Number] = [given or 0]
    if given is None:
        edges = Counter([row[end] for row in scalars for end in (-1, 0)] + scalars[-1])
        values += [value for value, _ in edges.most_common(8) if value not in (None, 0)]
    for is_left in (False, True):
        for value in values:
            yield from (_Padding(first, value, is_left) for first in layouts)


def _scalar(step: Any) -> Number | None:
    """The one number that fills a step, if there is one."""
    if isinstance(step, list):
        scalars = {_scalar(item) for item in step if item is not ...}
        return scalars.pop() if len(scalars) == 1 else None
    if not isinstance(step, int | float):
        return None
    return math.nan if step != step else step  # one object, so that sets and counts match it


def _length(scalars: list[Any], padding: _Padding) -> int:
    for run, scalar in enumerate(scalars if padding.is_left else reversed(scalars)):
        if scalar not in (padding.value,):
            return len(scalars) - run
    return 0


def _oriented(grid: Grid, batch_first: bool) -> Grid:
    return grid if batch_first else transposed(grid)


def _cut(rows: Grid, lengths: list[int], is_left: bool) -> tuple[Grid, list[Any]]:
    """The sequences, and all the steps outside them."""
    kept: Grid = []
    outside: list[Any] = []
    for row, length in zip(rows, lengths, strict=True):
        edge = len(row) - length if is_left else length
        steps = Array(row[edge:] if is_left else row[:edge])
        steps.line = getattr(row, "line", 0)
        kept.append(steps if steps.line else list(steps))
        outside += row[:edge] if is_left else row[edge:]
    return kept, outside


def _is_one_value(steps: list[Any]) -> bool:
    return not steps or _scalar(steps) is not None


def _pad_of(outside: list[Any], options: Options) -> Number:
    if options.padding_value is not None:
        return options.padding_value
    value = _scalar(outside)
    return value if value is not None and abs(value) <= MAX_FLOAT else 0


def _is_padding_mask(mask: Grid) -> bool:
    return all(any(row) and sorted(row) in (row, row[::-1]) for row in mask)


def _left_remark() -> Message:
    return msg("The padding is on the left. Packing needs it on the right.")


def _reading(
    rows: Grid, line: int, batch_first: bool, pad: Number | None, remarks: list[Message]
) -> Reading:
    # Only features can be hidden here, or the caller would have refused.
    reading = Reading.of(list(map(len, rows)), None) if is_elided(rows) else read_lists(rows, line)
    details = [describe_layout(batch_first)]
    if pad is not None and len(set(map(len, rows))) > 1:
        details.append(msg("padded with {value}", value=pad))
    return reading.explained(*details, remarks=remarks, batch_first=batch_first, padding_value=pad)
