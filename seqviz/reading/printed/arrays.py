"""One parsed value as sequences: a list of lists, a tensor, strings, shapes or lengths."""

from itertools import takewhile
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg, msg_n
from seqviz.reading.limits import bad_value, nothing_to_read
from seqviz.reading.lists import read_lists
from seqviz.reading.names import role
from seqviz.reading.numerals import check_numbers, is_length, is_numbers, split_numbers, to_length
from seqviz.reading.options import Options
from seqviz.reading.printed import padded
from seqviz.reading.printed.statements import parse_script
from seqviz.reading.printed.values import Array, Shape, depth, is_elided, is_integers, not_steps
from seqviz.reading.result import Reading, skipped
from seqviz.reading.source import Source
from seqviz.reading.texts import Texts, read_texts

_PAD_TOKENS = ("<pad>", "[pad]")


def read_value(array: Array, name: str, options: Options, *, may_be_padded: bool = True) -> Reading:
    if not array:
        raise nothing_to_read()
    if any(isinstance(item, Shape) for item in array):
        return _read_shapes(array)
    is_frames = depth(array) == 2 and _is_numeric_grid(array)
    if options.format == "sequence" and (depth(array) == 1 or is_frames):
        return _read_as_one(array)
    if all(isinstance(item, str) for item in array):
        return read_texts(Texts((array.line, text) for text in array), options.unit)
    if depth(array) == 1:
        return _read_flat(array, name, options)
    rows = _without_labels(array)
    if not all(isinstance(row, list) for row in rows):
        raise not_steps(rows, array.line)
    if any(step is ... for row in rows for step in row):
        raise not_steps([...], array.line)
    if may_be_padded and rows is array and _is_numeric_grid(array) and not holds_tensors(array):
        return padded.unpad_by_values(array, options)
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
    if options.format == "lengths" or role(name) == "lengths":
        return read_lengths(array).explained(format="lengths")
    if is_integers(array) and all(map(is_length, array)) and role(name) != "sequence":
        remark = msg(
            "These whole numbers are read as lengths. "
            "If they are one sequence, choose that format or put them in `[[ ]]`."
        )
        return read_lengths(array).explained(remarks=[remark], format="lengths")
    return _read_as_one(array)


def _read_as_one(array: Array) -> Reading:
    return read_lists([(array.line, array)]).explained(format="sequence")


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
            wanted = msg("a shape that differs from the first only in its length")
            raise bad_value(shape.line, shape.sizes, wanted)
    remark = msg("Axis {axis} of each shape is read as its length.", axis=axis)
    remarks = [remark] if axis or (not varying and axes > 1) else []
    lengths = [to_length(shape.sizes[axis], shape.line) for shape in shapes]
    features = others[0][0] if len(others[0]) == 1 and others[0][0] > 0 else None
    return Reading.of(lengths, None, features).explained(remarks=remarks)


def _shape_of(array: Any) -> Shape:
    if is_elided(array):
        raise not_steps([...], array.line)
    widths = (len(array[0]),) if array and isinstance(array[0], list) else ()
    return Shape((len(array), *widths), array.line)


def _without_labels(array: Array) -> Array:
    """A data set prints as (sequence, label) pairs."""
    is_pairs = all(getattr(pair, "is_tuple", False) and len(pair) == 2 for pair in array)
    if is_pairs and all(isinstance(x, list) and not isinstance(y, list) for x, y in array):
        return Array(sequence for sequence, _ in array)
    return array


def _read_ragged(rows: Array, line: int) -> Reading:
    def is_pad(step: Any) -> bool:
        return isinstance(step, str) and step.lower() in _PAD_TOKENS

    kept = rows
    if padded.is_rectangle(rows):
        pads = [len(list(takewhile(is_pad, reversed(row)))) for row in rows]
        kept = Array(row[:-n] if n else row for row, n in zip(rows, pads, strict=True))
    removed = sum(map(len, rows)) - sum(map(len, kept))
    remarks = skipped(msg_n("{n:,} pad token", "{n:,} pad tokens", removed))
    return padded.read_steps(kept, line).explained(remarks=remarks)


def read_array(text: str) -> list[Any]:
    """A tensor, array, list or bare rows of numbers exactly as printed, with its padding."""
    text = Source.of_text(text).data.decode()
    script = parse_script(text, declared=True)
    if script is None:
        return _bare_rows(text)
    variables = [variable for variable in script.variables if not variable.is_nested]
    values = [variable.value for variable in variables]
    if len(values) > 1 and all(depth(v.value) == 1 and not v.name for v in variables):
        values = [Array(values)]  # rows printed one by one
    if script.computed:
        raise not_steps(script.computed, 1)
    if len(values) != 1 or not isinstance(values[0], Array) or script.unread_lines:
        raise InputError(msg("Give a single tensor, array or list here, and nothing else."))
    return _plain(values[0])


def _bare_rows(text: str) -> list[Any]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if not is_numbers(line):
            raise bad_value(number, line.strip(), msg("a row of numbers"))
        if row := split_numbers(line):
            check_numbers(row, number)
            rows.append(row)
    if not rows:
        raise nothing_to_read()
    return rows if len(rows) > 1 else rows[0]


def _plain(array: Array) -> list[Any]:
    if all(isinstance(item, Array) for item in array):
        return [_plain(item) for item in array]
    if any(isinstance(item, str) for item in array):
        raise bad_value(array.line, array, msg("a row of numbers"))
    if not all(isinstance(item, int | float) for item in array):
        raise not_steps(array, array.line)
    check_numbers(array, array.line)
    return list(array)
