"""One parsed value as sequences: a list of lists, a tensor, strings, shapes or lengths."""

from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg, msg_n
from seqviz.reading.names import role
from seqviz.reading.numerals import is_length, to_length
from seqviz.reading.options import Options
from seqviz.reading.printed import padded
from seqviz.reading.printed.steps import hidden_values, not_steps, read_lists
from seqviz.reading.printed.values import Array, Shape, depth, is_elided, is_integers
from seqviz.reading.result import Reading
from seqviz.reading.store import TextStore
from seqviz.reading.texts import read_texts

_PAD_TOKENS = ("<pad>", "[pad]")


def read_value(array: Array, name: str, options: Options, *, may_be_padded: bool = True) -> Reading:
    if array and all(isinstance(item, str) for item in array):
        return _read_strings(array, options)
    if any(isinstance(item, Shape) for item in array):
        return _read_shapes(array)
    if depth(array) == 1:
        return _read_flat(array, name, options)
    if options.format == "sequence" and depth(array) == 2 and _is_numeric_grid(array):
        return read_lists([array], array.line).explained(format="sequence")
    rows = _without_labels(array)
    if not all(isinstance(row, list) for row in rows):
        raise not_steps(rows, array.line)
    if any(step is ... for row in rows for step in row):
        raise hidden_values(array.line)
    if may_be_padded and rows is array and _is_numeric_grid(array) and not holds_tensors(array):
        return padded.unpad_by_values(array, options)
    if is_elided(rows):
        remark = msg("`...` hides some features, so only the lengths are known.")
        return Reading.of(list(map(len, rows)), None).explained(remarks=[remark])
    return _read_ragged(rows, array.line)


def read_lengths(array: Array) -> Reading:
    if not all(isinstance(item, int | float) for item in array):
        raise not_steps(array, array.line)
    return Reading.of([to_length(item, array.line) for item in array], None)


def holds_tensors(array: Array) -> bool:
    """A list of tensors has not been padded yet, even if they are equally long."""
    return not array.is_tensor and any(getattr(row, "is_tensor", False) for row in array)


def _is_numeric_grid(array: Array) -> bool:
    return padded.is_rectangle(array) and not any(isinstance(row[0], str) for row in array)


def _read_flat(array: Array, name: str, options: Options) -> Reading:
    if not array:
        return Reading.of([], None)
    if options.format == "lengths" or (options.format != "sequence" and role(name) == "lengths"):
        return read_lengths(array).explained(format="lengths")
    could_be_lengths = is_integers(array) and all(map(is_length, array))
    if could_be_lengths and options.format != "sequence" and role(name) != "sequence":
        remark = msg(
            "These whole numbers are read as lengths. "
            "If they are one sequence, choose that format or put them in `[[ ]]`."
        )
        return read_lengths(array).explained(remarks=[remark], format="lengths")
    return read_lists([array], array.line).explained(format="sequence")


def _read_strings(array: Array, options: Options) -> Reading:
    if options.format == "sequence":
        return read_lists([array], array.line).explained(format="sequence")
    store = TextStore()
    store.extend(array, [array.line] * len(array))
    return read_texts(store, options.unit)


def _read_shapes(array: Array) -> Reading:
    """The length is on the one axis that varies: (T, F) for frames, (1, T) for a waveform."""
    if not all(isinstance(item, Shape | list) for item in array):
        raise not_steps(array, array.line)
    shapes = [item if isinstance(item, Shape) else _shape_of(item) for item in array]
    axes = len(shapes[0].sizes)
    varying = [axis for axis in range(axes) if len({s.sizes[axis : axis + 1] for s in shapes}) > 1]
    axis = varying[0] if varying else 0
    others = [shape.sizes[:axis] + shape.sizes[axis + 1 :] for shape in shapes]
    for shape, other in zip(shapes, others, strict=True):
        if other != others[0] or len(shape.sizes) != axes:
            raise InputError(
                msg(
                    "The shape on line {line} differs from the first in more than its length. "
                    "Every frame needs the same width.",
                    line=shape.line,
                )
            )
    remarks = []
    if axis or (not varying and axes > 1):
        remarks.append(msg("Axis {axis} of each shape is read as its length.", axis=axis))
    lengths = [to_length(shape.sizes[axis], shape.line) for shape in shapes]
    features = others[0][0] if len(others[0]) == 1 and others[0][0] > 0 else None
    return Reading.of(lengths, None, features).explained(remarks=remarks)


def _shape_of(array: Any) -> Shape:
    if is_elided(array):
        raise hidden_values(array.line)
    widths = (len(array[0]),) if array and isinstance(array[0], list) else ()
    return Shape((len(array), *widths), array.line)


def _without_labels(array: Array) -> Array:
    """A data set prints as (sequence, label) pairs."""
    if not all(
        getattr(pair, "is_tuple", False)
        and len(pair) == 2
        and isinstance(pair[0], list)
        and not isinstance(pair[1], list)
        for pair in array
    ):
        return array
    return Array(pair[0] for pair in array)


def _read_ragged(rows: Array, line: int) -> Reading:
    def is_pad(step: Any) -> bool:
        return isinstance(step, str) and step.lower() in _PAD_TOKENS

    removed, kept = 0, list(rows)
    if padded.is_rectangle(rows):
        for b, row in enumerate(rows):
            run = next((n for n, step in enumerate(reversed(row)) if not is_pad(step)), len(row))
            removed += run
            kept[b] = row[: len(row) - run] if run else row
    remark = msg_n("{n:,} pad token was taken off.", "{n:,} pad tokens were taken off.", removed)
    return read_lists(kept, line).explained(remarks=[remark] if removed else [])
