"""Best-fit decreasing on a histogram: equal lengths go into equal rows a whole group at a time."""

from bisect import bisect_left, insort

import numpy as np
from numpy.typing import NDArray


def best_fit_rows(lengths: NDArray[np.int64], max_cells: int) -> tuple[NDArray[np.int64], int]:
    """The row of each sequence, taken from the longest to the shortest, and the number of rows."""
    rooms: list[int] = []  # every amount of room that some row has, sorted
    groups: dict[int, list[tuple[int, int]]] = {}  # room → runs of rows, as (first, how many)
    placed: list[tuple[int, int, int]] = []  # a run of rows, and how many sequences each takes
    total = 0

    def keep(room: int, first: int, rows: int) -> None:
        if rows and room:
            if room not in groups:
                insort(rooms, room)
            groups.setdefault(room, []).append((first, rows))

    distinct, counts = np.unique(lengths, return_counts=True)
    for length, waiting in zip(distinct[::-1].tolist(), counts[::-1].tolist(), strict=True):
        if not length:  # these take no room
            placed.append((0, 1, waiting))
            total = max(total, 1)
            break
        while waiting:
            tightest = bisect_left(rooms, length)
            if tightest < len(rooms):
                room = rooms[tightest]
                first, rows = groups[room].pop()
                if not groups[room]:
                    del groups[room], rooms[tightest]
            else:
                room, first, rows = max_cells, total, -(-waiting // (max_cells // length))
                total += rows
            # A row that takes one is tighter still, so it takes as many as fit.
            each = min(room // length, waiting)
            used = min(rows, waiting // each)
            placed.append((first, used, each))
            waiting -= used * each
            keep(room - each * length, first, used)
            keep(room, first + used, rows - used)

    firsts, runs, each_takes = np.array(placed, dtype=np.int64).T
    row_numbers = np.repeat(firsts - (runs.cumsum() - runs), runs) + np.arange(runs.sum())
    return np.repeat(row_numbers, np.repeat(each_takes, runs)), total
