"""One pass over a loader, which keeps each sequence's length and nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from copy import copy
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeGuard

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset

from seqviz.batch import InputError
from seqviz.measuring.lengths import Lengths, LengthSearch
from seqviz.measuring.parts import parts_of
from seqviz.measuring.progress import Progress
from seqviz.messages import msg
from seqviz.tools.plan_batches.strategies import Integers


@dataclass(frozen=True)
class Epoch:
    found: Lengths
    by_index: Integers | None  # each item's length in the data set's order, if that is known
    is_cut_short: bool


def read_epoch(given: Any, most: int | None) -> Epoch:
    # Going through accelerate's wrapper would move each batch to the GPU, and count an epoch.
    loader = getattr(given, "base_dataloader", given)
    if not isinstance(loader, Iterable) or isinstance(loader, str | Mapping | torch.Tensor):
        raise InputError(
            msg(
                "`loader` must be a `DataLoader`, or something else that gives batches, and not "
                "`{kind}`. To see one batch, use `show`.",
                kind=type(given).__name__,
            )
        )
    total, drawn = _count(loader), list[list[Any]]()
    source: Iterable[Any] = loader
    if _is_plain_loader(loader) and loader.batch_sampler is not None:
        source = _with_batches(loader, _noted(loader.batch_sampler, drawn))
    with torch.random.fork_rng(devices=[]):  # so that measuring does not change a seeded run
        search, count = _search(islice(source, most), min(total, most or total) if total else most)
        found = search.result([len(indices) for indices in drawn[:count]])
        by_index = _in_data_set_order(loader, drawn[:count], found) if drawn else None
    return Epoch(found, by_index, count == most and count != total)


def _search(batches: Iterable[Any], total: int | None) -> tuple[LengthSearch, int]:
    search, count, progress = None, 0, Progress(total)
    try:
        for count, batch in enumerate(batches, 1):
            parts = parts_of(batch)
            search = search or LengthSearch(parts)
            search.add(parts)
            progress.count(count)
    finally:
        progress.clear()
    if search is None:
        raise InputError(msg("The loader gave no batch."))
    return search, count


def _count(loader: Any) -> int | None:
    try:
        return len(loader)
    except TypeError:  # a stream
        return None


def _is_plain_loader(loader: Any) -> TypeGuard[DataLoader[Any]]:
    return (
        isinstance(loader, DataLoader)
        and type(loader).__iter__ is DataLoader.__iter__
        and not isinstance(loader.dataset, IterableDataset)
    )


def _noted(sampler: Iterable[Iterable[Any]], drawn: list[list[Any]]) -> Iterator[list[Any]]:
    for indices in sampler:
        drawn.append(list(indices))
        yield list(drawn[-1])


def _with_batches(loader: DataLoader[Any], batches: Iterable[list[Any]]) -> DataLoader[Any]:
    """A copy that loads these batches. A `DataLoader` refuses to have its attributes set."""
    changed = copy(loader)
    vars(changed).update(batch_sampler=batches, persistent_workers=False, in_order=True)
    return changed


def _in_data_set_order(loader: Any, drawn: list[list[Any]], found: Lengths) -> Integers | None:
    batches = [rows.lengths for rows in found.batches]
    if not isinstance(loader.dataset, Sized) or [*map(len, drawn)] != [*map(len, batches)]:
        return None
    indices = [index for batch in drawn for index in batch]
    is_whole = all(isinstance(index, int | np.integer) for index in indices) and (
        len(set(indices)) == len(loader.dataset) == max(indices) + 1
    )
    if not is_whole or _collate_reorders(loader, drawn, found):
        return None
    lengths = np.zeros(len(loader.dataset), np.int64)
    lengths[indices] = np.concatenate(batches)
    return lengths


def _collate_reorders(loader: Any, drawn: list[list[Any]], found: Lengths) -> bool:
    """Many a `collate_fn` sorts. Then a batch that goes in backwards does not come out so."""
    batches = [rows.lengths for rows in found.batches]
    # One whose lengths read the same backwards would tell nothing.
    uneven = next((n for n, each in enumerate(batches) if (each != each[::-1]).any()), None)
    if uneven is None:
        return False
    [batch] = _with_batches(loader, [drawn[uneven][::-1]])
    again, before = found.way.read(parts_of(batch)), batches[uneven]
    if again is None or sorted(again.lengths) != sorted(before):  # cropped at random, perhaps
        return _all_sorted(batches)
    return not np.array_equal(again.lengths[::-1], before)


def _all_sorted(batches: list[Integers]) -> bool:
    steps = [np.diff(lengths) for lengths in batches]
    return all((each <= 0).all() for each in steps) or all((each >= 0).all() for each in steps)
