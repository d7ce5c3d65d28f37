"""Pasted Python and printed tensors: which value holds the sequences, and which describe it."""

from dataclasses import replace
from itertools import compress
from typing import Any

from seqviz.batch import MAX_ROWS
from seqviz.messages import Message, msg, msg_n, verbatim
from seqviz.reading.limits import bad_value, excerpt, nothing_to_read
from seqviz.reading.names import choose, distinct, role
from seqviz.reading.options import Options
from seqviz.reading.printed import padded
from seqviz.reading.printed.arrays import holds_tensors, read_lengths, read_value
from seqviz.reading.printed.literals import Variable
from seqviz.reading.printed.statements import Script
from seqviz.reading.printed.values import Array, Packed, Shape, depth, is_elided, is_integers
from seqviz.reading.result import Reading, skipped


def read_script(script: Script, options: Options) -> Reading:
    variables = _variables(script)
    if not variables:
        raise nothing_to_read()
    main = [v for v in variables if role(v.name) not in ("lengths", "mask", "other")]
    is_asked_for = options.format in ("python", "json")
    if not is_asked_for and _are_numpy_shapes(variables):
        shapes = Array(Shape(tuple(v.value), v.value.line) for v in variables)
        remark = msg("Each tuple is read as the shape of one sequence.")
        reading = read_value(shapes, "", options).explained(remarks=[remark], format="lengths")
    elif _are_sequences(main):
        rows = Array((v.value for v in main), main[0].value.line)
        reading = read_value(rows, "", replace(options, format=None), may_be_padded=False)
    else:
        reading = _read_one_of(variables, options)
    found = "python" if is_asked_for else reading.resolved.format or "python"
    if reading.resolved.batch_first and len(reading.length_array) <= MAX_ROWS:
        reading = replace(reading, pasted={v.name: v.value for v in variables})
    return reading.explained(remarks=unread_remarks(script), format=found)


def unread_remarks(script: Script) -> list[Message]:
    lines = [*script.unread_lines, *(expression.line for expression in script.computed)]
    what = msg_n("{n:,} line that is not a value", "{n:,} lines that are not values", len(lines))
    return skipped(what, min(lines, default=0))


def _variables(script: Script) -> list[Variable]:
    """The values that could matter, with dictionaries and returned tuples opened."""
    found = [part for v in script.variables if not v.is_nested for part in _unpacked(v)]
    found = [v for v in found if isinstance(v.value, Array | Shape | Packed)]
    parts = {v.name: v.value for v in script.variables if v.is_nested}
    kept: list[Variable] = []
    latest, seen = dict(parts), set()
    for variable in found:
        # A terminal shows a value again when its name is typed.
        is_echo = variable.name in latest and latest[variable.name] == variable.value
        if variable.name:
            latest[variable.name] = variable.value
        if not is_echo and id(variable.value) not in seen:  # `y = torch.tensor(x)` is x again
            kept.append(variable)
        seen.add(id(variable.value))
    return kept


def _unpacked(variable: Variable) -> list[Variable]:
    value = variable.value
    if isinstance(value, dict):
        parts = [Variable(key, item) for key, item in value.items()]
    elif isinstance(value, Array) and _is_return_tuple(value):
        parts = [Variable("", item) for item in value]
    else:
        return [variable]
    return [inner for part in parts for inner in _unpacked(part)]


def _is_return_tuple(array: Array) -> bool:
    """Such as (padded, lengths), which is not a list of two sequences."""
    if any(isinstance(item, Packed) for item in array):
        return True
    is_of_lists = len(array) <= 4 and all(isinstance(item, list) and item for item in array)
    is_returned = array.is_tuple or holds_tensors(array)
    return is_of_lists and is_returned and len(set(map(depth, array))) > 1


def _are_numpy_shapes(variables: list[Variable]) -> bool:
    """Such as (120, 13) and (80, 13), or (16000,) and (9000,)."""
    values = [variable.value for variable in variables]
    if not all(is_integers(v) and v.is_tuple and 0 < len(v) < 3 and min(v) > 0 for v in values):
        return False
    return len(values) > 1 and len({tuple(value[1:]) for value in values}) == 1


def _are_sequences(variables: list[Variable]) -> bool:
    """Whether each value is one sequence, as when a loop prints them."""
    values = [variable.value for variable in variables]
    if len(values) > 1 and all(isinstance(value, Shape) for value in values):
        return True
    if len(values) < 2 or not all(isinstance(value, Array) for value in values):
        return False
    depths = {depth(value) for value in values if value}
    if depths == {2}:  # frames, unless these are whole batches
        frames = [frame for value in values for frame in value if frame is not ...]
        is_float = any(isinstance(x, float) for f in frames if isinstance(f, list) for x in f)
        is_unnamed = not any(variable.name for variable in variables)
        return (is_float and (is_unnamed or padded.is_rectangle(frames))) or (
            is_unnamed and len(values) > 2
        )
    is_texts = all(v.name and v.value and isinstance(v.value[0], str) for v in variables)
    return depths <= {1} and not (is_texts and any(" " in str(value[0]) for value in values))


def _read_one_of(variables: list[Variable], options: Options) -> Reading:
    names = distinct([variable.name for variable in variables])
    if len(variables) == 1:
        return _read_variable(variables[0], [], options)
    ranks = [_rank(variable, options) for variable in variables]
    has_rival = sum(rank[:2] == max(ranks)[:2] for rank in ranks) > 1
    index, remarks = choose(names, options.column, ranks.index(max(ranks)), has_rival)
    chosen = variables[index]
    reading = _read_variable(chosen, [v for v in variables if v is not chosen], options)
    details = [verbatim(excerpt(chosen.name), code=True)] if chosen.name else []
    return reading.explained(*details, remarks=remarks, columns=names, column=names[index])


def _rank(variable: Variable, options: Options) -> tuple[int, int, bool]:
    value, kind = variable.value, role(variable.name)
    if options.format == "lengths" and is_integers(value):
        return 9, kind == "lengths", False
    is_batch = depth(value) > 1 or (
        isinstance(value, Array) and any(isinstance(x, str | Shape) for x in value[:1])
    )
    by_value = 3 if isinstance(value, Packed) else 2 if is_batch else 1 if depth(value) else 0
    by_name = {"mask": -2, "other": -1}.get(kind or "", 0)
    return by_value if by_name == 0 else min(by_value, 1), by_name, kind == "sequence"


def _read_variable(variable: Variable, others: list[Variable], options: Options) -> Reading:
    value = variable.value
    if isinstance(value, Packed):
        return padded.read_packed(value)
    if isinstance(value, Shape):
        if len(value.sizes) > 2:
            wanted = msg("the lengths, or each sequence's shape. It is a whole batch's shape")
            raise bad_value(value.line, value.sizes, wanted)
        return read_value(Array([value]), variable.name, options)
    if depth(value) < 2 or options.format == "sequence":
        if depth(value) == 1 and (mask := _mask_for([value], others, flat=True)):
            value = Array(compress(value, mask[0]), value.line)
        return read_value(value, variable.name, options)
    lengths = _lengths_for(value, others)
    is_hidden = any(row is ... or (isinstance(row, list) and ... in row) for row in value)
    if is_hidden and lengths is not None:
        return read_lengths(lengths).explained(remarks=[padded.ONLY_LENGTHS])
    if padded.is_rectangle(value) and not is_hidden:
        if lengths is not None:
            return padded.unpad_by_lengths(
                value, read_lengths(lengths).lengths, lengths.line, options
            )
        if mask := _mask_for(value, others):
            if variable.name == "input_ids" and options.batch_first is None:
                options = replace(options, batch_first=True)  # as Hugging Face always has it
            return padded.unpad_by_mask(value, mask, options)
    return read_value(value, variable.name, options)


def _lengths_for(grid: Array, others: list[Variable]) -> Array | None:
    """A list named as lengths, or else a nameless one that is just what lengths would be."""
    lists = [v for v in others if depth(v.value) == 1 and v.value and not is_elided(v.value)]
    named = [v.value for v in lists if role(v.name) == "lengths"]
    shape = (len(grid), len(grid[0]) if isinstance(grid[0], list) else 0)

    def fits(lengths: Any) -> bool:
        if not is_integers(lengths) or min(lengths) < 1:
            return False
        return is_elided(grid) or any(
            len(lengths) == size and max(lengths) <= steps for size, steps in (shape, shape[::-1])
        )

    unnamed = [v.value for v in lists if role(v.name) is None and fits(v.value)]
    # Class labels can fit too, but only lengths reach the padded size.
    unnamed.sort(key=max, reverse=True)
    return next(iter([*filter(fits, named), *named, *unnamed]), None)


def _mask_for(grid: list[Any], others: list[Variable], *, flat: bool = False) -> padded.Grid | None:
    shape = list(map(len, grid))
    for other in sorted(others, key=lambda v: "attention" not in v.name):
        mask = [other.value] if flat else other.value
        if role(other.name) != "mask" and other.name:
            continue
        if depth(mask) != 2 or not padded.is_rectangle(mask):
            continue
        if not all(flag in (0, 1) for row in mask for flag in row):
            continue
        if list(map(len, mask)) != shape:  # a (B, T) mask beside a (T, B) tensor
            mask = padded.transposed(mask)
        if list(map(len, mask)) == shape:
            # A `key_padding_mask` is true at the padding. Some sequence always has a first step.
            is_inverted = "attention" not in other.name and not any(row[0] for row in mask)
            return [[bool(flag) != is_inverted for flag in row] for row in mask]
    return None
