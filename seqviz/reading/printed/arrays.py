"""One parsed value as sequences: a list of lists, a tensor, strings, shapes or lengths."""

from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from seqviz.messages import msg, msg_n
from seqviz.reading.decision import Choice
from seqviz.reading.limits import bad_value, nothing_to_read
from seqviz.reading.lists import read_lists
from seqviz.reading.names import role, says
from seqviz.reading.numerals import is_length, to_length
from seqviz.reading.options import Options
from seqviz.reading.printed import padded
from seqviz.reading.printed.literals import Variable
from seqviz.reading.printed.values import Array, Packed, Shape, depth, is_integers, not_steps
from seqviz.reading.result import Reading, skipped
from seqviz.reading.texts import Texts, read_texts

_PAD_TOKENS = ("<pad>", "[pad]")
_SHOWN = 6  # torch hides nothing of an axis up to this long


def read_variable(variable: Variable, others: list[Variable], options: Options) -> Reading:
    """`others` were printed beside it, and may say where its sequences end."""
    value = variable.value
    if isinstance(value, Packed):
        return padded.read_packed(value)
    if isinstance(value, Shape):
        return _read_one_shape(value)
    if not value:
        raise nothing_to_read()
    readings = (_one_sequence_as_told, _concatenated, _flat, _elided_beside_lengths, _rectangle)
    found = (reading for read in readings if (reading := read(variable, others, options)))
    return next(found, None) or read_sequences(value, options)


def _read_one_shape(shape: Shape) -> Reading:
    if len(shape.sizes) > 2:
        wanted = msg("the lengths, or each sequence's shape. It is a whole batch's shape")
        raise bad_value(shape.line, shape.sizes, wanted)
    return read_shapes(Array([shape]))


def _one_sequence_as_told(
    variable: Variable, _: list[Variable], options: Options
) -> Reading | None:
    value = variable.value
    if options.format == "sequence" and depth(value) == 1 + is_numeric_grid(value):
        return read_lists([(value.line, value)]).explained(format="sequence")
    return None


def _concatenated(variable: Variable, others: list[Variable], _: Options) -> Reading | None:
    """Offsets stand beside it, or lengths that add up to its own."""
    value = variable.value
    steps = value[0] if len(value) == 1 and depth(value) > 1 else value
    for kind, vector in _vectors(others):
        if kind == "offsets" or (kind is None and padded.is_offsets(vector, within=steps)):
            return padded.read_concatenated(None if ... in steps else steps, vector)
        if kind == "lengths" and sum(vector) == len(steps) > max(len(vector), *vector):
            return padded.read_concatenated(steps, Array(accumulate(vector, initial=0)))
    return None


def _flat(variable: Variable, others: list[Variable], options: Options) -> Reading | None:
    """A vector. Beside its mask or its positions, it is a batch of one."""
    value = variable.value
    if depth(value) != 1 or isinstance(value[0], str | Shape):
        return None
    if not any(says(v.name, "attention|positions?") for v in others):
        return _read_flat(value, role(variable.name), options)
    batch, *beside = (replace(v, value=Array([v.value])) for v in (variable, *others))
    options = _batch_first_unless_told(options)
    reading = _elided_beside_lengths(batch, others, options) or _rectangle(batch, beside, options)
    return reading or read_sequences(batch.value, options)


def _elided_beside_lengths(
    variable: Variable, others: list[Variable], _: Options
) -> Reading | None:
    if not _hides_steps(variable.value):
        return None
    vectors = _vectors(others)
    # Class labels look the same here, but a tensor is only elided when it is long.
    likely = [
        v for kind, v in vectors if not (kind or v.is_tuple) and min(v) > 0 and max(v) > _SHOWN
    ]
    if lengths := [vector for kind, vector in vectors if kind == "lengths"] or likely:
        return padded.read_lengths(max(lengths, key=max)).explained(padded.ONLY_LENGTHS)
    return None


def _rectangle(variable: Variable, others: list[Variable], options: Options) -> Reading | None:
    """Equally long rows are padded: of numbers, or of anything beside lengths or a mask."""
    value = variable.value
    if _hides_steps(value) or not padded.is_rectangle(value) or without_labels(value) is not value:
        return None
    is_cut = any(role(v.name) in ("lengths", "mask") for v in others)
    if not (is_cut or (is_numeric_grid(value) and not holds_tensors(value))):
        return None
    if variable.name.endswith("input_ids"):
        options = _batch_first_unless_told(options)
    return padded.read_padded(value, others, options)


def _batch_first_unless_told(options: Options) -> Options:
    """As Hugging Face always has it."""
    return replace(options, batch_first=options.batch_first is not False)


def _hides_steps(rows: Array) -> bool:
    return any(row is ... or (isinstance(row, list) and ... in row) for row in rows)


def _vectors(variables: list[Variable]) -> list[tuple[str | None, Array]]:
    """Those of whole numbers, each with what its name says."""
    return [(role(v.name), v.value) for v in variables if is_integers(v.value) and v.value[1:]]


def read_sequences(items: Array, options: Options) -> Reading:
    """Each item is a sequence as it stands."""
    if any(isinstance(item, Shape) for item in items):
        return read_shapes(items)
    if (rows := without_labels(items)) is not items:
        remark = msg("Of each tuple, the longest part is read as the sequence.")
        return read_sequences(rows, options).explained(remark)
    if all(isinstance(item, str) for item in items):
        return read_texts(Texts((items.line, text) for text in items), options.unit)
    if not all(isinstance(row, list) and ... not in row for row in items):
        raise not_steps([... if isinstance(x, list) and ... in x else x for x in items], items.line)
    if padded.is_rectangle(items) and any(isinstance(row[0], str) for row in items):
        rows = Array([t for t in row if str(t).lower() not in _PAD_TOKENS] for row in items)
    count = sum(map(len, items)) - sum(map(len, rows))
    remarks = skipped(msg_n("{n:,} pad token", "{n:,} pad tokens", count))
    return padded.read_steps(rows if count else items, items.line).explained(*remarks)


def holds_tensors(array: Array) -> bool:
    """A list of tensors has not been padded yet, even if they are equally long."""
    return not array.is_tensor and any(getattr(row, "is_tensor", False) for row in array)


def is_numeric_grid(array: list[Any]) -> bool:
    return padded.is_rectangle(array) and not any(isinstance(row[0], str) for row in array)


def _read_flat(array: Array, kind: str | None, options: Options) -> Reading:
    if options.format == "lengths" or kind == "lengths":
        return padded.read_lengths(array).explained(format="lengths")
    is_likely = not kind and array.is_tensor and padded.is_offsets(array) and len(set(array)) > 2
    if kind == "offsets" or is_likely:
        rivals = [Choice(msg("one length in each number"), format="lengths")] * is_likely
        return padded.read_concatenated(None, array).explained(rivals=rivals)
    if not (is_integers(array) and all(map(is_length, array))) or kind == "sequence":
        return read_lists([(array.line, array)]).explained(format="sequence")
    remark = msg("These whole numbers are read as lengths.")
    rival = Choice(msg("a single sequence"), format="sequence")
    return padded.read_lengths(array).explained(remark, rivals=[rival], format="lengths")


def read_shapes(array: Array) -> Reading:
    """The length is on the one axis that varies: (T, F) for frames, (1, T) for a waveform."""
    shapes = [item if isinstance(item, Shape) else _shape_of(item, array.line) for item in array]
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
    return Reading.of(lengths, None, features).explained(*remarks)


def _shape_of(array: Any, line: int) -> Shape:
    if not isinstance(array, Array) or ... in array:
        raise not_steps(array if isinstance(array, Array) else [array], line)
    return Shape((len(array), len(array[0])) if depth(array) > 1 else (len(array),), array.line)


def without_labels(items: Array) -> Array:
    """A data set prints as tuples, such as (label, tokens). Take the part that is longest."""
    if not (items and padded.is_rectangle(items) and 1 < len(items[0]) <= 4):
        return items
    kinds = {list if isinstance(part, list) else type(part) for part in items[0]}
    if not _are_examples(items, kinds):
        return items
    kind = list if list in kinds else str
    parts = [p for p in zip(*items, strict=True) if all(isinstance(x, kind) for x in p)]
    return Array(max(parts, key=lambda p: sum(map(len, p))), items.line) if parts else items


def _are_examples(items: Array, kinds: set[type]) -> bool:
    """Whether each item has parts of several kinds, or is a tuple of lists or sentences."""
    if list in kinds and len(kinds) > 1:
        return True
    if not all(getattr(item, "is_tuple", False) for item in items):
        return False
    parts = list(chain(*items))
    if kinds == {list}:
        return not padded.is_rectangle(parts)  # which would be frames
    return (str in kinds and len(kinds) > 1) or any(isinstance(p, str) and " " in p for p in parts)
