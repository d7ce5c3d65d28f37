"""Pasted Python and printed tensors: which value holds the sequences, and which describe it."""

from dataclasses import replace
from itertools import chain
from typing import Any

from seqviz.batch import MAX_ROWS
from seqviz.messages import msg, verbatim
from seqviz.reading import padding
from seqviz.reading.decision import Choice
from seqviz.reading.limits import excerpt, nothing_to_read
from seqviz.reading.names import ASIDE, choose, distinct, only_first, role, taken_from
from seqviz.reading.options import Options
from seqviz.reading.printed import arrays
from seqviz.reading.printed.literals import Variable
from seqviz.reading.printed.padded import is_offsets, is_rectangle
from seqviz.reading.printed.values import Array, Packed, Shape, depth, is_elided, is_integers
from seqviz.reading.result import Reading


def read_script(given: list[Variable], options: Options) -> Reading:
    if not (variables := _variables(given)):
        raise nothing_to_read()
    is_asked_for = options.format in ("python", "json")
    if not is_asked_for and _are_numpy_shapes([v.value for v in variables]):
        sizes = Array(Shape(tuple(v.value), v.value.line) for v in variables)
        remark = msg("Each tuple is read as the shape of one sequence.")
        return arrays.read_shapes(sizes).explained(remark, format="lengths")
    main = _main(variables)
    is_chosen = options.column is not None and len({v.name for v in main}) > 1
    if _are_sequences(main) and not is_chosen:
        rows = _unwrapped(Array((v.value for v in main), main[0].value.line))
        reading = arrays.read_sequences(rows, options)
    else:
        reading = _read_one_of(variables, options)
    if reading.resolved.batch_first and len(reading.length_array) <= MAX_ROWS:
        reading = replace(reading, pasted={v.name: v.value for v in variables})
    return reading.explained(format=(not is_asked_for and reading.resolved.format) or "python")


def _main(variables: list[Variable]) -> list[Variable]:
    """Those that could be sequences: the values, or their shapes where the values are elided."""
    main = [v for v in variables if role(v.name) not in ("lengths", *ASIDE)]
    shapes = [v for v in main if _is_shape(v.value)]
    others = [v for v in main if not _is_shape(v.value)]
    return shapes if shapes[1:] and all(is_elided(v.value) for v in others) else others


def _variables(given: list[Variable]) -> list[Variable]:
    """The values that could matter, with dictionaries and returned tuples opened."""
    latest = {v.name: v.value for v in given if v.is_nested}
    kept: dict[int, Variable] = {}  # by identity: `y = torch.tensor(x)` is x again
    for v in (part for each in given if not each.is_nested for part in _opened(each)):
        is_echo = v.name and latest.get(v.name) == v.value  # its name was typed at a prompt
        if isinstance(v.value, Array | Shape | Packed) and not is_echo:
            kept.setdefault(id(v.value), v)
        latest[v.name] = v.value
    return list(kept.values())


def _opened(variable: Variable) -> list[Variable]:
    value = variable.value
    if isinstance(value, dict):
        return [part for key, item in value.items() for part in _opened(Variable(key, item))]
    is_returned = isinstance(value, Array) and (value.is_tuple or arrays.holds_tensors(value))
    if is_returned and _are_parts(value):
        return [part for item in value for part in _opened(Variable("", item))]
    return [replace(variable, value=_unwrapped(value))]


def _unwrapped(value: Any) -> Any:
    """(B, 1, T), or a list of (1, T) tensors, without the axis of 1."""
    is_tensors = isinstance(value, Array) and (value.is_tensor or arrays.holds_tensors(value))
    if not (is_tensors and value[1:] and all(depth(row) > 1 and len(row) == 1 for row in value)):
        return value
    rows = Array((row[0] for row in value), value.line)
    rows.is_tensor = True
    is_ids = all(is_integers(row) and len(row) > 1 for row in rows)
    return rows if is_ids or not is_rectangle(rows) else value  # or else each is a single frame


def _are_parts(items: Array) -> bool:
    """Whether these make up one batch, as (padded, lengths) do, and are not a sequence each."""
    if arrays.without_labels(items) is not items or _unwrapped(items) is not items:
        return False
    parts = [item for item in items if isinstance(item, list)]
    depths = {depth(part) for part in parts if part}
    if len(parts) < len(items):
        return _is_batch_beside_others(items, depths)
    if depths <= {1}:
        return len(parts) == 2 and is_offsets(parts[1], within=parts[0])
    if depths != {2} or not all(map(_is_even, parts)):
        return True
    are_grids = 1 < len(parts) <= 6 and all(p[1:] and arrays.is_numeric_grid(p) for p in parts)
    return are_grids and _is_batch_and_companion(*parts[:2])


def _is_even(rows: list[Any]) -> bool:
    return is_rectangle([row for row in rows if row is not ...])


def _is_batch_beside_others(items: Array, depths: set[int]) -> bool:
    """Beside a shape, a name or a number."""
    is_batch = max(depths, default=0) > 1 and ... not in items
    return is_batch or any(isinstance(item, Packed | dict) for item in items)


def _is_batch_and_companion(first: list[Any], second: list[Any]) -> bool:
    """A batch and its tags, mask or target; and not two sequences of frames."""
    is_padded = [bool(padding.by_values(v, Options(), True)[0].outside) for v in (first, second)]
    is_ids, has_same_rows = all(map(is_integers, first)), len(first) == len(second)
    is_masked = has_same_rows and all(flag in (0, 1) for flag in chain(*second))
    if is_ids and (is_masked or len(first[0]) != len(second[0]) or all(is_padded)):
        return True
    return has_same_rows and is_padded[0] and (is_ids or is_padded[1])


def _are_sequences(variables: list[Variable]) -> bool:
    """Whether each value is one sequence, as when a loop prints them."""
    values = Array(variable.value for variable in variables)
    if len(values) < 2 or _are_parts(values):
        return False
    if len({variable.name for variable in variables}) == 1 or depth(values[0]) == 0:
        return True
    steps = [s for value in values if isinstance(value, list) for s in value if s is not ...]
    if depth(steps) > 1:  # frames, unless these are whole batches
        return is_rectangle(steps) and float in map(type, chain(*steps))
    return not any(isinstance(step, str) and " " in step for step in steps)


def _is_shape(value: Any) -> bool:
    """A `torch.Size`, or the tuple that NumPy prints."""
    return value.is_tuple and 0 < len(value) < 4 if is_integers(value) else type(value) is Shape


def _are_numpy_shapes(values: list[Any]) -> bool:
    """Such as (120, 13) and (80, 13), or (16000,) and (9000,)."""
    is_sizes = all(is_integers(v) and _is_shape(v) and len(v) < 3 and min(v) > 0 for v in values)
    return is_sizes and len(values) > 1 and len({tuple(value[1:]) for value in values}) == 1


def _read_one_of(variables: list[Variable], options: Options) -> Reading:
    names, ranks = distinct([v.name for v in variables]), [_rank(v, options) for v in variables]
    if len(variables) == 1:
        asked = choose(names, options.column) if variables[0].name else []
        reading = arrays.read_variable(variables[0], [], options)
        return reading.explained(column=names[0] if asked else None)
    asked = choose(names, options.column)
    remarks = only_first(names, asked)
    best, second = sorted(range(len(names)), key=ranks.__getitem__, reverse=True)[:2]
    n, rivals = (asked or [best])[0], []
    if not asked and ranks[best][:2] == ranks[second][:2]:
        remarks.append(taken_from([names[best]]))
        rivals.append(Choice(verbatim(excerpt(names[second]), code=True), column=names[second]))
    reading = arrays.read_variable(variables[n], variables[:n] + variables[n + 1 :], options)
    return reading.explained(*remarks, rivals=rivals, columns=names, column=names[n])


def _rank(variable: Variable, options: Options) -> tuple[int, int, bool]:
    value, kind = variable.value, role(variable.name)
    if options.format == "lengths" and is_integers(value):
        return 9, kind == "lengths", False
    is_batch = depth(value) > 1 or (depth(value) and value and isinstance(value[0], str | Shape))
    by_value = 3 if isinstance(value, Packed) else 2 if is_batch else 0 if _is_shape(value) else 1
    by_name = -2 if kind == "mask" else -(kind in ASIDE and kind != "offsets")
    return by_value if by_name == 0 else min(by_value, 1), by_name, kind == "sequence"
