"""Which sequences share a batch. `plan_batches` does the same with arrays, for a million lengths.

`order` is the data set's indices, shuffled. Shuffle the batches too, before each epoch.
"""

from bisect import bisect_left, insort


def random_batches(order: list[int], batch_size: int) -> list[list[int]]:
    """Cut the indices as they come. Short and long sequences meet, so much is padding."""
    return [order[start : start + batch_size] for start in range(0, len(order), batch_size)]


def sorted_batches(lengths: list[int], batch_size: int) -> list[list[int]]:
    """The least padding, but the same batches in every epoch."""
    return random_batches(sorted(range(len(lengths)), key=lengths.__getitem__), batch_size)


def bucketed_batches(
    order: list[int], lengths: list[int], batch_size: int, pool_size: int
) -> list[list[int]]:
    """Sort only within pools: little padding, and new batch-mates in every epoch."""
    batches = []
    for pool in random_batches(order, pool_size):
        batches += random_batches(sorted(pool, key=lengths.__getitem__), batch_size)
    return batches


def budget_batches(
    order: list[int], lengths: list[int], max_cells: int, pool_size: int
) -> list[list[int]]:
    """Fill each batch while rows × longest stays within `max_cells`, so memory stays even."""
    batches = []
    for pool in random_batches(order, pool_size):
        waiting = sorted(pool, key=lengths.__getitem__, reverse=True)
        while waiting:
            rows = max(1, max_cells // max(1, lengths[waiting[0]]))  # the first is the longest
            batches.append(waiting[:rows])
            waiting = waiting[rows:]
    return batches


def best_fit_rows(lengths: list[int], max_cells: int) -> list[list[int]]:
    """For concatenation: longest first, each sequence into the fullest row that still has room."""
    rows: list[list[int]] = []
    rooms: list[tuple[int, int]] = []  # each row's room and number, the fullest row first
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        tightest = bisect_left(rooms, (lengths[index], 0))
        if tightest == len(rooms):
            rooms.append((max_cells, len(rows)))
            rows.append([])
        room, row = rooms.pop(tightest)
        rows[row].append(index)
        insort(rooms, (room - lengths[index], row))
    return rows
