"""A batch back into its sequences: a padded rectangle, or a `PackedSequence`."""

import math
from collections import Counter
from itertools import accumulate, compress, pairwise, product
from typing import Any

from seqviz.batch import MAX_FLOAT, InputError
from seqviz.messages import Message, msg, verbatim
from seqviz.reading.limits import bad_value, check_count
from seqviz.reading.lists import read_lists
from seqviz.reading.numerals import Number
from seqviz.reading.options import Options
from seqviz.reading.printed.values import Array, Packed, is_elided, is_integers
from seqviz.reading.result import Reading

Grid = list[list[Any]]

_LAYOUTS = {True: msg("batch-first"), False: msg("time-major")}
ONLY_LENGTHS = msg("`...` hides some values, so only the lengths are read.")
_ON_THE_LEFT = msg("The padding is on the left. Packing needs it on the right.")


def is_rectangle(rows: list[Any]) -> bool:
    return all(isinstance(row, list) and row and len(row) == len(rows[0]) for row in rows)


def transposed(rows: Grid) -> Grid:
    return [list(column) for column in zip(*rows, strict=True)]


def unpad_by_lengths(grid: Array, lengths: list[int], line: int, options: Options) -> Reading:
    """`line` is where the lengths stand."""
    shape = (len(grid), len(grid[0]))
    layouts = [
        f for f in (True, False) if shape[not f] == len(lengths) and max(lengths) <= shape[f]
    ]
    if not layouts:
        wanted = msg("lengths that fit one axis of the tensor, whose shape is {shape}", shape=shape)
        raise bad_value(line, lengths, wanted)
    if options.batch_first in layouts:
        layouts = [bool(options.batch_first)]
    choices = [(first, is_left) for is_left in (False, True) for first in layouts]
    cuts = [_cut(_oriented(grid, first), lengths, is_left) for first, is_left in choices]
    # The right choice leaves one single value outside the sequences.
    best = next((n for n, (_, out) in enumerate(cuts) if not out or _scalar(out) is not None), 0)
    if choices[best][1] and len(cuts[best][1]) == 1 and _scalar(cuts[best][1][0]) != 0:
        best = 0  # one cell agrees with itself, which proves nothing
    (batch_first, is_left), (rows, outside) = choices[best], cuts[best]
    remarks = [_ON_THE_LEFT] if is_left else []
    if len(layouts) > 1:
        layout = _LAYOUTS[batch_first]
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
    rows, outside = _apply_mask(_oriented(grid, batch_first), _oriented(mask, batch_first))
    reading = _reading(rows, grid.line, batch_first, _pad_of(outside, options), remarks)
    return reading.explained(msg("lengths from the mask"))


def unpad_by_values(grid: Array, options: Options) -> Reading:
    scalars = [[_scalar(step) for step in row] for row in grid]
    batch_first, pad, is_left = _guess_padding(scalars, options, grid.is_tensor)
    lengths = [len(row) - _run(row, pad, is_left) for row in _oriented(scalars, batch_first)]
    rows, outside = _cut(_oriented(grid, batch_first), lengths, is_left)
    remarks, layout = [_ON_THE_LEFT] if is_left else [], _LAYOUTS[batch_first]
    if options.batch_first is None or options.padding_value is None:
        if outside:
            remark = msg(
                "No lengths were given, so this is read as {layout}, with {value} as padding.",
                layout=layout,
                value=pad,
            )
            remarks.insert(0, remark)
        elif grid.is_tensor:
            remarks.append(msg("No padding was found; this is read as {layout}.", layout=layout))
    return _reading(rows, grid.line, batch_first, pad if abs(pad) <= MAX_FLOAT else None, remarks)


def read_steps(rows: Grid, line: int) -> Reading:
    """Where `...` hides features, only the lengths are known. It must not hide steps."""
    if is_elided(rows):
        return Reading.of(map(len, rows), None).explained(remarks=[ONLY_LENGTHS])
    return read_lists((getattr(row, "line", None) or line, row) for row in rows)


def _guess_padding(scalars: Grid, options: Options, is_tensor: bool) -> tuple[bool, Number, bool]:
    """The layout, the pad value, and whether it is on the left."""
    layouts = [True, False] if options.batch_first is None else [options.batch_first]
    oriented = {first: _oriented(scalars, first) for first in layouts}
    usual = options.padding_value or 0
    edges = Counter([row[end] for row in scalars for end in (-1, 0)] + scalars[-1])
    others = [value for value, _ in edges.most_common(8) if value not in (None, 0)]
    pads = [usual, *others] if options.padding_value is None else [usual]
    for is_left, pad, first in product((False, True), pads, layouts):
        rows = oriented[first]
        runs = [_run(row, pad, is_left) for row in rows]
        if not 0 < max(runs) < len(rows[0]) or runs != [row.count(pad) for row in rows]:
            continue  # it is absent, fills a row, or also stands among the tokens
        if pad == usual and first == layouts[0] and not is_left:
            break
        # Anything rarer needs more evidence: a full row, and more than a chance value.
        if pad == usual:
            is_likely = is_tensor or max(runs) > 1 or sum(runs) > 2 or pad != 0
        else:
            is_marker = pad in (-1, -100) or not abs(pad) <= MAX_FLOAT
            is_common = is_tensor or pad == 1 or sum(runs) > max(runs)
            is_likely = is_marker or (max(runs) > 1 and is_common)
        if is_likely and min(runs) == 0:
            return first, pad, is_left
    return layouts[0], usual, False


def _scalar(step: Any) -> Number | None:
    """The one number that fills a step, if there is one."""
    if isinstance(step, list):
        scalars = {_scalar(item) for item in step if item is not ...}
        return scalars.pop() if len(scalars) == 1 else None
    if not isinstance(step, int | float):
        return None
    return math.nan if step != step else step  # one object, so that sets and counts match it


def _run(scalars: list[Any], pad: Number, is_left: bool) -> int:
    """How many steps at one end are padding."""
    for run, scalar in enumerate(scalars if is_left else reversed(scalars)):
        if scalar not in (pad,):  # unlike `!=`, this matches our one NaN
            return run
    return len(scalars)


def _oriented(grid: Grid, batch_first: bool) -> Grid:
    return grid if batch_first else transposed(grid)


def _cut(rows: Grid, lengths: list[int], is_left: bool) -> tuple[Grid, list[Any]]:
    mask = [[t < length for t in range(len(rows[0]))] for length in lengths]
    return _apply_mask(rows, [flags[::-1] for flags in mask] if is_left else mask)


def _apply_mask(rows: Grid, mask: Grid) -> tuple[Grid, list[Any]]:
    """The sequences, and all the steps outside them."""
    kept, outside = Grid(), list[Any]()
    for row, flags in zip(rows, mask, strict=True):
        kept.append(Array(compress(row, flags), getattr(row, "line", 0)))
        outside += compress(row, [not flag for flag in flags])
    return kept, outside


def _pad_of(outside: list[Any], options: Options) -> Number:
    if options.padding_value is not None:
        return options.padding_value
    value = _scalar(outside)
    return value if value is not None and abs(value) <= MAX_FLOAT else 0


def _is_padding_mask(mask: Grid) -> bool:
    return all(any(row) and sorted(row) in (row, row[::-1]) for row in mask)


def _reading(
    rows: Grid, line: int, batch_first: bool, pad: Number | None, remarks: list[Message]
) -> Reading:
    details = [_LAYOUTS[batch_first]]
    if pad is not None and len(set(map(len, rows))) > 1:
        details.append(msg("padded with {value}", value=pad))
    reading = read_steps(rows, line)
    return reading.explained(*details, remarks=remarks, batch_first=batch_first, padding_value=pad)


def read_packed(packed: Packed) -> Reading:
    sizes, data = _batch_sizes(packed), packed.fields.get("data")
    sorted_lengths: list[int] = []
    for t in reversed(range(len(sizes))):
        sorted_lengths += [t + 1] * (sizes[t] - len(sorted_lengths))
    places, remarks = _sorted_places(packed, sizes[0])
    if not isinstance(data, list) or is_elided(data):
        remarks.append(ONLY_LENGTHS)
        reading = Reading.of([sorted_lengths[place] for place in places], None)
    elif len(data) != sum(sizes):
        wanted = msg("{n} steps in `data`, as `batch_sizes` adds up to {n}", n=sum(sizes))
        raise _needs(packed, wanted)
    else:
        starts = list(accumulate(sizes, initial=0))
        rows = [[data[starts[t] + place] for t in range(sorted_lengths[place])] for place in places]
        reading = read_lists((packed.line, row) for row in rows)
    return reading.explained(verbatim("PackedSequence", code=True), remarks=remarks)


def _batch_sizes(packed: Packed) -> list[int]:
    sizes = packed.fields.get("batch_sizes", [])
    if is_elided(sizes):
        wanted = msg(
            "all of `batch_sizes`, which `...` hides. "
            "Paste the lengths, from `print(pad_packed_sequence(packed)[1].tolist())`"
        )
        raise _needs(packed, wanted)
    is_positive = is_integers(sizes) and sizes and sizes[-1] > 0
    if not is_positive or any(a < b for a, b in pairwise(sizes)):
        raise _needs(packed, msg("`batch_sizes`: whole numbers above 0 that never rise"))
    check_count(sizes[0])
    return list(sizes)


def _sorted_places(packed: Packed, count: int) -> tuple[list[int], list[Message]]:
    """For each original row, its row after sorting."""
    rows = list(range(count))
    for name in ("unsorted_indices", "sorted_indices"):
        indices = packed.fields.get(name)
        if indices is None or is_elided(indices):
            continue
        if not is_integers(indices) or sorted(indices) != rows:
            raise _needs(packed, msg("each of 0 to {n} once in `{name}`", n=count - 1, name=name))
        is_inverse = name == "sorted_indices"
        return sorted(rows, key=indices.__getitem__) if is_inverse else indices, []
    if packed.fields.get("sorted_indices") is None:
        return rows, []
    return rows, [msg("`...` hides the original order, so the longest sequence comes first.")]


def _needs(packed: Packed, wanted: Message) -> InputError:
    return InputError(
        msg("The `PackedSequence` on line {line} needs {wanted}.", line=packed.line, wanted=wanted)
    )
