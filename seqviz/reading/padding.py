"""Which cells of a rectangle are padding: each way to cut it is weighed against the cells."""

import math
from collections import Counter
from itertools import chain, compress, pairwise, product, takewhile
from typing import Any

from seqviz.batch import MAX_FLOAT
from seqviz.messages import Message, msg
from seqviz.reading.numerals import Number
from seqviz.reading.options import LAYOUTS, Options

Grid = list[list[Any]]

_LEFT = msg("The padding is on the left. Packing needs it on the right.")


class Cut:
    """`rows` has a row for each sequence and a scalar for each step; `mask` marks the real ones."""

    def __init__(self, batch_first: bool, rows: Grid, mask: Grid) -> None:
        self.batch_first, self.mask = batch_first, mask
        pairs = list(zip(rows, mask, strict=True))
        self.kept = [list(compress(row, flags)) for row, flags in pairs]
        self.outside = [row[t] for row, flags in pairs for t in range(len(row)) if not flags[t]]
        self.pad = pad = scalar(self.outside) if self.outside else 0  # None if there are several
        self.label = msg("{a}, with {pad} as padding", a=LAYOUTS[batch_first], pad=pad or 0)
        self.is_left = any(any(flags) and not flags[0] for flags in mask)
        self.is_whole = all(any(flags) and sorted(flags) in (flags, flags[::-1]) for flags in mask)
        self.remarks = [_LEFT] * self.is_left
        # Pad values among the steps, other than a token that opens or closes every sequence.
        is_marker = len(rows) > 1 and all(row[-self.is_left] == pad for row in rows)
        self.strays = sum(row.count(pad) for row in self.kept) - is_marker * len(rows)

    @property
    def agrees(self) -> bool:
        """Whether the cells bear out lengths or a mask that may as well be labels."""
        if self.pad is None or not self.is_whole:
            return False
        if len(self.outside) == 1 and self.pad not in (0, 1) and not _is_marker(self.pad):
            return not (self.is_left or 0 in chain(*self.kept))  # one cell agrees with itself
        unclaimed = [run(row, self.pad, self.is_left) for row in self.kept]
        return max(unclaimed) <= (self.pad != 0) or self.strays > sum(unclaimed)


def transposed(rows: Grid) -> Grid:
    return [list(column) for column in zip(*rows, strict=True)]


def scalar(step: Any) -> Number | None:
    """The one number that fills a step, if there is one."""
    if isinstance(step, list):
        scalars = {scalar(item) for item in step if item is not ...}
        return scalars.pop() if len(scalars) == 1 else None
    if not isinstance(step, int | float):
        return None
    return math.nan if step != step else step  # one object, so that sets and counts match it


def run(steps: list[Any], pad: Number, is_left: bool) -> int:
    """How many steps at one end are padding. Unlike `==`, `in` matches our one NaN."""
    return len(list(takewhile(lambda x: scalar(x) in (pad,), steps[:: 1 if is_left else -1])))


def _layouts(grid: Grid, batch_first: bool | None) -> list[tuple[bool, Grid]]:
    rows = [list(map(scalar, row)) for row in grid]
    return [(f, rows if f else transposed(rows)) for f in (True, False) if batch_first in (None, f)]


def _cut(batch_first: bool, rows: Grid, lengths: list[int], is_left: bool) -> Cut:
    mask = [[t < n for t in range(len(rows[0]))][:: -1 if is_left else 1] for n in lengths]
    return Cut(batch_first, rows, mask)


def by_lengths(grid: Grid, lengths: list[int], batch_first: bool | None) -> list[Cut]:
    """The cuts that fit, the best first."""
    cuts = [
        _cut(first, rows, lengths, is_left)
        for is_left, (first, rows) in product((False, True), _layouts(grid, None))
        if len(rows) == len(lengths) and max(lengths) <= len(rows[0])
    ]
    cuts.sort(key=lambda cut: cut.pad is None or (cut.is_left and len(cut.outside) == 1))
    return sorted(cuts, key=lambda cut: (cut.batch_first != batch_first, not cut.agrees))


def by_mask(grid: Grid, mask: Grid, batch_first: bool | None, marks: list[bool]) -> list[Cut]:
    """`marks` are what may stand at a real step, the likelier first."""
    cuts = [
        Cut(first, rows, [[bool(flag) == mark for flag in row] for row in flags])
        for mark, (first, rows) in product(marks, _layouts(grid, batch_first))
        for flags in (mask, transposed(mask))[:: 1 if first else -1]
        if (len(flags), len(flags[0])) == (len(rows), len(rows[0]))
    ]
    return sorted(cuts, key=lambda cut: (not cut.is_whole, cut.pad is None, cut.pad != 0))


def by_values(grid: Grid, options: Options, is_tensor: bool) -> list[Cut]:
    """The clean cuts, the best first; with none, the usual one of 0 on the right."""
    layouts, usual = _layouts(grid, options.batch_first), options.padding_value or 0
    pads = [usual, *_edge_values(layouts[0][1])] if options.padding_value is None else [usual]
    weighed: list[tuple[tuple[int, ...], Cut]] = []
    for pad, is_left, (first, rows) in product(pads, (False, True), layouts):
        runs, width = [run(row, pad, is_left) for row in rows], len(rows[0])
        if weighed and not (max(runs) < width and _is_likely(runs, pad, usual, is_tensor)):
            continue
        cut = _cut(first, rows, [width - n for n in runs], is_left)
        if not (weighed and _has_many_strays(cut, runs)):
            cells = sum(runs) * _worth_of_a_cell(cut, runs, pad, usual)
            is_clean = cells > 0 and max(runs) < width and not cut.strays
            weighed.append(((is_clean, cells, first and not is_left, max(runs)), cut))
    weighed.sort(key=lambda each: each[0], reverse=True)
    return [cut for weight, cut in weighed if weight[0]] or [weighed[0][1]]


def _edge_values(rows: Grid) -> list[Number]:
    """Those other than 0 that often stand where padding would."""
    edges = Counter([row[end] for row in rows for end in (-1, 0)] + rows[-1])
    return [value for value, _ in edges.most_common(6) if value not in (None, 0)]


def _has_many_strays(cut: Cut, runs: list[int]) -> bool:
    return bool(cut.strays) and (cut.strays > sum(runs) / 3 or max(runs) < 3)


def _worth_of_a_cell(cut: Cut, runs: list[int], pad: Number, usual: Number) -> int:
    """Runs of an unusual value say little in sequences that repeat themselves anyway."""
    if pad in (usual, 1) or _is_marker(pad):
        return 3
    repeats = sum(a == b for row in cut.kept for a, b in pairwise(row) if a is not None)
    return int(repeats <= sum(runs))


def assumed(cut: Cut, options: Options, is_tensor: bool) -> list[Message]:
    """What `by_values` had to guess."""
    if options.batch_first is not None and options.padding_value is not None:
        return []
    if not cut.outside:
        layout = LAYOUTS[cut.batch_first]
        return [msg("No padding was found; this is read as {layout}.", layout=layout)] * is_tensor
    said = msg("No lengths were given, so this is read as {reading}.", reading=cut.label)
    end = msg("If that is an end token, the first of each row may be real.")
    return [said, end] if (cut.pad or 0) > 1 and not cut.is_left else [said]


def _is_likely(runs: list[int], pad: Number, usual: Number, is_tensor: bool) -> bool:
    if _is_marker(pad) or not any(runs):
        return any(runs) and (len(runs) > 1 or pad == -100)
    if min(runs) == max(runs):  # a start token, unless the batch is padded to a fixed width
        return max(runs) > 2 or (pad == usual and max(runs) > 1)
    if pad == usual:
        return is_tensor or max(runs) > 1 or sum(runs) > 2 or pad != 0
    return max(runs) > 1 and (is_tensor or pad == 1 or sum(runs) > max(runs) + min(runs))


def _is_marker(pad: Number) -> bool:
    return pad in (-1, -100) or not abs(pad) <= MAX_FLOAT
