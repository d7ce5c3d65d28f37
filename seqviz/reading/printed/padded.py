"""A batch back into its sequences: padded, concatenated, or a `PackedSequence`."""

from bisect import bisect_right
from itertools import accumulate, chain, compress, pairwise
from typing import Any

from seqviz.batch import MAX_FLOAT, InputError
from seqviz.messages import Message, msg
from seqviz.reading import padding
from seqviz.reading.decision import Choice, Preview
from seqviz.reading.limits import bad_value, check_count
from seqviz.reading.lists import read_lists
from seqviz.reading.names import role, says
from seqviz.reading.numerals import to_length
from seqviz.reading.options import Options
from seqviz.reading.padding import Cut, Grid
from seqviz.reading.printed.literals import Variable
from seqviz.reading.printed.values import Array, Packed, depth, is_elided, is_integers, not_steps
from seqviz.reading.result import Reading

_Weighed = tuple[list[Cut], list[Message]]

ONLY_LENGTHS = msg("`...` hides some values, so only the lengths are read.")
_DISAGREES = msg("The vector beside it disagrees with the padding, so it is not the lengths.")
_UNEVEN = msg("The values past these lengths differ, so they may not be padding.")


def is_rectangle(rows: list[Any]) -> bool:
    return all(isinstance(row, list) and row and len(row) == len(rows[0]) for row in rows)


def read_padded(grid: Array, others: list[Variable], options: Options) -> Reading:
    """What is named as lengths or as a mask is believed. Anything else has to agree."""
    cuts, remarks = _by_companions(grid, others, options.batch_first)
    if not cuts:
        cuts = padding.by_values(grid, options, grid.is_tensor)
        remarks += padding.assumed(cuts[0], options, grid.is_tensor)
    cut = cuts[0]
    pad = (cut.pad or 0) if options.padding_value is None else options.padding_value
    rows = _kept(grid, cut)
    if starts := _restarts(grid, cut, others):
        pairs = zip(rows, starts, strict=True)
        rows = [row[a:b] for row, inner in pairs for a, b in pairwise([0, *inner, len(row)])]
        remarks += [msg("A sequence starts wherever the positions start again.")] * any(starts)
    mask = cut.mask if cut.batch_first else padding.transposed(cut.mask)
    return read_steps(rows, grid.line).explained(
        *remarks + cut.remarks,
        rivals=_rivals(cuts, options),
        preview=Preview([], grid, lambda r, c: bool(mask[r][c])),
        batch_first=cut.batch_first,
        padding_value=pad if abs(pad) <= MAX_FLOAT else None,
    )


def _kept(cells: Grid, cut: Cut) -> Grid:
    pairs = zip(cells if cut.batch_first else padding.transposed(cells), cut.mask, strict=True)
    return [Array(compress(row, flags), getattr(row, "line", 0)) for row, flags in pairs]


def _restarts(grid: Array, cut: Cut, others: list[Variable]) -> list[list[int]]:
    """For each row, the steps at which its `position_ids` start again."""
    positions: Grid = next((v.value for v in others if says(v.name, "positions?")), [])
    if not (_is_grid(positions) and list(map(len, positions)) == list(map(len, grid))):
        return []
    return [[t for t in range(1, len(p)) if p[t] <= p[t - 1]] for p in _kept(positions, cut)]


def _rivals(cuts: list[Cut], options: Options) -> list[Choice]:
    if options.batch_first is not None and options.padding_value is not None:
        return []
    return [
        Choice(other.label, batch_first=other.batch_first, padding_value=other.pad)
        for other in cuts[1:2]
        if other.label != cuts[0].label and other.agrees and abs(other.pad or 0) <= MAX_FLOAT
    ]


def _by_companions(grid: Array, others: list[Variable], layout: bool | None) -> _Weighed:
    found: list[tuple[bool, list[Cut]]] = []  # whether it is named as such, and how it would cut
    for other in sorted(others, key=lambda v: "attention" not in v.name):
        cuts = _by_companion(grid, other, layout)
        is_named = role(other.name) in ("lengths", "mask")
        if cuts and (is_named or cuts[0].agrees):
            found.append((is_named, cuts))
    if not found:
        return [], [_DISAGREES] * any(map(_may_be_lengths, others))
    cuts = max(found, key=lambda each: (each[0], each[1][0].agrees))[1]
    both = msg("The lengths fit both axes; this is read as {reading}.", reading=cuts[0].label)
    remarks = [both] if layout is None and len(grid) == len(grid[0]) else []
    return cuts, remarks + [_UNEVEN] * (cuts[0].pad is None)


def _by_companion(grid: Array, other: Variable, layout: bool | None) -> list[Cut]:
    value, kind = other.value, role(other.name)
    if kind == "lengths" and depth(value) == 1 and value and not is_elided(value):
        if cuts := padding.by_lengths(grid, read_lengths(value).lengths, layout):
            return cuts
        shape = len(grid), len(grid[0])
        wanted = msg("lengths that fit one axis of the shape {shape}", shape=shape)
        raise bad_value(value.line, value, wanted)
    if _may_be_lengths(other):
        return padding.by_lengths(grid, value, layout)
    if (kind == "mask" or not other.name) and _is_grid(value) and set(chain(*value)) <= {0, 1}:
        is_inverted = "pad" in other.name  # a `key_padding_mask` is true at the padding
        marks = [True] if "attention" in other.name else [not is_inverted, is_inverted]
        return padding.by_mask(grid, value, layout, marks)
    return []


def _may_be_lengths(variable: Variable) -> bool:
    value = variable.value
    return role(variable.name) is None and is_integers(value) and bool(value) and not value.is_tuple


def _is_grid(value: Any) -> bool:
    is_rows = depth(value) == 2 and is_rectangle(value)
    return is_rows and all(isinstance(x, int | float) for x in chain(*value))


def read_lengths(array: Array) -> Reading:
    if not all(isinstance(item, int | float) for item in array):
        raise not_steps(array, array.line)
    return Reading.of([to_length(item, array.line) for item in array], None)


def read_steps(rows: Grid, line: int) -> Reading:
    """Where `...` hides features, only the lengths are known. It must not hide steps."""
    if is_elided(rows):
        return Reading.of(map(len, rows), None).explained(ONLY_LENGTHS)
    return read_lists((getattr(row, "line", None) or line, row) for row in rows)


def is_offsets(value: Any, within: list[Any] | None = None) -> bool:
    is_rising = is_integers(value) and len(value) > 1 and value[0] == 0 and value == sorted(value)
    return is_rising and (within is None or value[-1] == len(within) > len(value))


def read_concatenated(steps: list[Any] | None, offsets: Array) -> Reading:
    """`offsets` are where the sequences start, and without `steps` also where the last ends."""
    if not is_offsets(offsets) or (steps is not None and offsets[-1] > len(steps)):
        wanted = msg("offsets that start at 0, never fall, and stay within the tokens")
        raise bad_value(offsets.line, offsets, wanted)
    if steps is None:
        remark = msg("These are read as offsets, such as `cu_seqlens`: the lengths are their gaps.")
        lengths = (to_length(b - a, offsets.line) for a, b in pairwise(offsets))
        return Reading.of(lengths, None).explained(remark)
    ends = pairwise(offsets if offsets[-1] == len(steps) else [*offsets, len(steps)])
    return read_steps([steps[a:b] for a, b in ends], offsets.line)


def read_packed(packed: Packed) -> Reading:
    def needs(wanted: Message) -> InputError:
        return InputError(msg("`PackedSequence` on line {n} needs {a}.", n=packed.line, a=wanted))

    data, sizes = packed.fields.get("data"), packed.fields.get("batch_sizes", [])
    if is_elided(sizes):
        code = "print(pad_packed_sequence(packed)[1].tolist())"
        raise needs(msg("all of `batch_sizes`. Paste the lengths, from `{code}`", code=code))
    if not (is_integers(sizes) and sizes and sizes[-1] > 0 and sizes == sorted(sizes)[::-1]):
        raise needs(msg("`batch_sizes`: whole numbers above 0 that never rise"))
    check_count(sizes[0])
    order, remarks = packed.fields.get("sorted_indices"), []
    if order is None or is_elided(order):
        hidden = msg("`...` hides the original order, so the longest sequence comes first.")
        order, remarks = list(range(sizes[0])), [hidden] * bool(order)
    if not is_integers(order) or sorted(order) != list(range(sizes[0])):
        raise needs(msg("each of 0 to {n} once in `sorted_indices`", n=sizes[0] - 1))
    places, rising = sorted(range(len(order)), key=order.__getitem__), sizes[::-1]
    lengths = [len(sizes) - bisect_right(rising, place) for place in places]
    if not isinstance(data, list) or is_elided(data):
        return Reading.of(lengths, None).explained(*remarks, ONLY_LENGTHS)
    if len(data) != sum(sizes):
        raise needs(msg("{n} steps in `data`, as `batch_sizes` adds up to {n}", n=sum(sizes)))
    starts = list(accumulate(sizes, initial=0))
    rows = ([data[s + place] for s in starts[:n]] for place, n in zip(places, lengths, strict=True))
    return read_lists((packed.line, row) for row in rows).explained(*remarks)
