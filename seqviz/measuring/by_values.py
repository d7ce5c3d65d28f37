"""Lengths from the cells alone: the one value that fills up the rows of a whole epoch."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from seqviz.measuring.grid import Grid, equal
from seqviz.measuring.parts import Parts
from seqviz.measuring.stated import Rows, Way
from seqviz.messages import msg
from seqviz.tools.plan_batches.strategies import Integers

STRAYS = 1 / 3  # of the padding: more fillers than this among the tokens make it no padding
STRAYS_IN_TOKENS = 1 / 10  # the same, of the tokens: sparse data ends in zeros too
RIVALRY = 1 / 4  # of the padding: a second value or side that explains more is a toss-up
LEAST_SHARE = 0.005  # of all cells: shorter runs happen by chance
LEAST_LENGTHS = 3  # different ones: fewer, in one width, are a table's constant or binary column
USUAL_FILLERS = (0, 1, -1, -100)
NAN = float(np.finfo(np.float64).max)  # stands for NaN, which would not equal itself


@dataclass(frozen=True)
class Ends:
    """For each row of a batch, the value that it ends in. The cells themselves are not kept."""

    width: int
    values: NDArray[np.float64]  # NaN where the last step holds several numbers
    runs: Integers
    strays: Integers  # that value elsewhere in the row

    @classmethod
    def of(cls, grid: Grid, parts: Parts) -> "Ends | None":
        if (cells := grid.cells(parts)) is None:
            return None
        last = cells[:, -1:, :1]
        same = equal(cells, last)
        runs = same.flip(1).cumprod(dim=1).sum(dim=1)
        values = last.flatten().double().nan_to_num(NAN, np.inf, -np.inf).where(runs > 0, np.nan)
        counts = np.array([runs.tolist(), (same.sum(dim=1) - runs).tolist()], np.int64)
        return cls(cells.shape[1], np.array(values.tolist()), *counts)

    def rows(self, filler: float) -> Rows:
        return Rows(self.width - self.runs * (self.values == filler), self.width * len(self.runs))


@dataclass(frozen=True)
class Filling:
    grid: Grid
    filler: float
    cells: int  # that only padding explains
    has_rival: bool


@dataclass
class FillerSearch:
    """Told every batch, it finds the filler at the end, since the first batch may have none."""

    ends: dict[Grid, list[Ends]] = field(default_factory=dict)

    def add(self, parts: Parts) -> None:
        for grid in list(self.ends):
            if ends := Ends.of(grid, parts):
                self.ends[grid].append(ends)
            else:
                del self.ends[grid]

    def result(self, sizes: list[int]) -> tuple[Way, list[Rows]] | None:
        """`sizes` are the batches' numbers of samples, where those are known."""
        grids = [
            grid
            for grid, batches in self.ends.items()
            if not sizes or [len(ends.runs) for ends in batches] == sizes
        ]
        found = [each for grid in grids if (each := _filling(grid, self.ends[grid]))]
        if not found:
            return self._one_row_each(grids)
        best = max(found, key=lambda each: each.cells)
        other_sides = (each for each in found if each.grid.is_left != best.grid.is_left)
        same_axes = (
            each
            for each in other_sides
            if (each.grid.batch_axis, each.grid.time_axis)
            == (best.grid.batch_axis, best.grid.time_axis)
        )
        if best.has_rival or any(each.cells > RIVALRY * best.cells for each in same_axes):
            return None
        rows = [ends.rows(best.filler) for ends in self.ends[best.grid]]
        has_one_width = len({ends.width for ends in self.ends[best.grid]}) == 1
        lengths = np.unique(np.concatenate([each.lengths for each in rows]))
        if has_one_width and len(lengths) < LEAST_LENGTHS:
            return None
        how = msg(
            "the runs of {filler:.10g} in {tensor}. That is a guess: a last token that equals the "
            "filler counts as padding",
            filler=np.nan if best.filler == NAN else best.filler,
            tensor=best.grid.described,
        )
        return Way(best.grid.name, how, partial(_read, best.grid, best.filler)), rows

    def _one_row_each(self, grids: list[Grid]) -> tuple[Way, list[Rows]] | None:
        for grid in grids:
            batches = self.ends[grid]
            if {len(ends.runs) for ends in batches} == {1} and len({e.width for e in batches}) > 1:
                how = msg("the width of `{name}`, since each batch is one sequence", name=grid.name)
                way = Way(grid.name, how, partial(_read, grid, np.nan))
                return way, [ends.rows(np.nan) for ends in batches]
        return None


def _read(grid: Grid, filler: float, parts: Parts) -> Rows | None:
    ends = Ends.of(grid, parts)
    return ends.rows(filler) if ends else None


def _filling(grid: Grid, batches: list[Ends]) -> Filling | None:
    values, runs, strays = (
        np.concatenate([getattr(ends, name) for ends in batches])
        for name in ("values", "runs", "strays")
    )
    known = ~np.isnan(values)
    fillers, which = np.unique(values[known], return_inverse=True)
    # Every row ends in something, so a run speaks only from its second cell on.
    repeats = np.bincount(which, runs[known] - 1)
    is_usual = np.isin(fillers, (*USUAL_FILLERS, NAN, -np.inf))
    counts = np.bincount(which)
    evidence = repeats + counts * (is_usual & (counts < len(values)))
    if not evidence.any():
        return None
    best = int(evidence.argmax())
    own, cells = values == fillers[best], int(evidence[best])
    widths = np.concatenate([np.full(len(ends.runs), ends.width) for ends in batches])
    is_chance = cells < LEAST_SHARE * widths.sum()
    is_all_filler = (runs[own] == widths[own]).mean() > STRAYS
    # A tokenizer may start each row with the token that it pads with.
    among_tokens = np.maximum(strays[own] - 1, 0).sum()
    tokens = (widths - runs)[own].sum()
    if is_chance or is_all_filler or among_tokens > min(STRAYS * cells, STRAYS_IN_TOKENS * tokens):
        return None
    has_rival = repeats.sum() - repeats[best] > RIVALRY * cells
    return Filling(grid, float(fillers[best]), cells, bool(has_rival))
