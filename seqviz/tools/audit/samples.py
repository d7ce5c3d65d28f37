"""The samples of an audit: as they were given, or picked from a `DataLoader`."""

from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from itertools import islice
from typing import Any

from torch.utils.data import DataLoader, IterableDataset

from seqviz.batch import InputError
from seqviz.messages import msg

MAX_SAMPLES = 64
LOOKED_AT = 200  # items of a data set
PICKED = 4


@dataclass(frozen=True)
class Samples:
    items: list[Any]
    collate: Callable[..., Any] | None
    indices: list[int] | None = None  # in a loader's data set
    device: Any = None  # that the loader moves its batches to, as a `Trainer`'s does


def samples_of(given: Any, collate: Callable[..., Any] | None) -> Samples:
    samples = _picked(given, collate) if isinstance(given, DataLoader) else _listed(given, collate)
    if not 2 <= len(samples.items) <= MAX_SAMPLES:
        raise InputError(
            msg("Give the audit 2 to {most} samples of unequal length.", most=MAX_SAMPLES)
        )
    return samples


def _listed(given: Any, collate: Callable[..., Any] | None) -> Samples:
    is_listable = hasattr(given, "__iter__") or hasattr(given, "__getitem__")
    if not is_listable or isinstance(given, str | Mapping):
        raise InputError(
            msg(
                "`samples` must be a `DataLoader` or a list of data set items, such as "
                "`[dataset[i] for i in range(4)]`, and not a {kind}.",
                kind=type(given).__name__,
            )
        )
    return Samples(list(islice(given, MAX_SAMPLES + 1)), collate)


def _picked(loader: Any, collate: Callable[..., Any] | None) -> Samples:
    """The shortest item, the longest, and some between them."""
    device = getattr(loader, "device", None)
    loader = getattr(loader, "base_dataloader", loader)
    if loader.batch_sampler is None and collate is None:
        raise InputError(
            msg(
                "This `DataLoader` has `batch_size=None`, so its items are batches already. Give "
                "the audit a list of single items, and a `collate_fn`."
            )
        )
    dataset = loader.dataset
    if isinstance(dataset, IterableDataset) or not isinstance(dataset, Sized):
        items = dict(enumerate(islice(dataset, LOOKED_AT)))
    else:
        items = {i: loader.dataset[i] for i in _spread(len(dataset), LOOKED_AT)}
    ranked = sorted(items, key=lambda i: size_of(items[i]))
    indices = sorted(ranked[n] for n in _spread(len(ranked), PICKED))
    return Samples([items[i] for i in indices], collate or loader.collate_fn, indices, device)


def _spread(total: int, most: int) -> list[int]:
    """Evenly, with the first and the last."""
    if total <= most:
        return list(range(total))
    return [n * (total - 1) // (most - 1) for n in range(most)]


def size_of(item: Any) -> int:
    """How many cells or characters it has. One that is padded already counts as far as its mask."""
    if isinstance(item, Mapping):
        if (mask := item.get("attention_mask")) is not None and size_of(mask) == len(mask):
            return int(sum(mask)) * len(item)
        return sum(map(size_of, item.values()))
    if isinstance(item, list | tuple):
        return sum(map(size_of, item))
    if hasattr(item, "reshape"):
        return len(item.reshape(-1))
    return len(item) if isinstance(item, str | bytes) else 1
