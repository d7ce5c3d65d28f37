"""Takes what a model returned apart, into tensors that stand beside those of single runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from types import ModuleType, SimpleNamespace
from typing import Any
from zlib import crc32

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence

_CACHES = ("past_key_values", "cache_params")


@dataclass(frozen=True)
class Part:
    name: str
    found: Tensor | None  # None if it is nothing that can be compared
    alone: dict[int, Tensor]  # by sample
    source: Any = None  # what the model returned here
    texts: dict[int, str] = field(default_factory=dict)  # by sample, where it returned text

    @property
    def holds_numbers(self) -> bool:
        return self.found is not None or next(tensors_in(self.source), None) is not None


def _children(item: Any, is_whole: bool = False) -> dict[Any, Any] | None:
    if isinstance(item, Mapping):
        return dict(item)
    if isinstance(item, list | tuple):
        return dict(enumerate(item))
    if isinstance(item, Tensor):
        return dict(enumerate(item.unbind())) if item.is_nested else None
    if is_dataclass(item):
        return {each.name: getattr(item, each.name) for each in fields(item)}
    if not hasattr(item, "__dict__") or callable(item) or isinstance(item, ModuleType):
        return None
    is_record = is_whole or isinstance(item, SimpleNamespace)
    return vars(item) if is_record or any(map(_holds_arrays, vars(item).values())) else None


def _holds_arrays(item: Any) -> bool:
    items = item.values() if isinstance(item, Mapping) else item
    listed = items if isinstance(item, Mapping | list | tuple) else [item]
    return any(isinstance(each, Tensor | np.ndarray) for each in listed)


def tensors_in(item: Any) -> Iterator[Tensor]:
    if isinstance(item, Tensor):
        yield item
    elif not (isinstance(item, list) and item and isinstance(item[0], int | float)):
        for child in (_children(item) or {}).values():
            yield from tensors_in(child)


def _as_tensor(item: Any) -> Tensor | None:
    if isinstance(item, PackedSequence):
        return pad_packed_sequence(item, batch_first=True)[0]
    if isinstance(item, Tensor):
        return None if item.is_nested or item.is_meta else item.to_dense()
    if isinstance(item, str):
        return torch.tensor(crc32(item.encode(errors="replace")))
    if isinstance(item, list) and item and all(isinstance(each, int | float) for each in item):
        item = np.array(item)
    if isinstance(item, int | float | np.ndarray | np.generic):
        array = np.array(item)
        return torch.from_numpy(array) if array.dtype.kind in "biuf" else None
    return None


def parts_of(
    found: Any, alone: dict[int, Any], rows: Mapping[int, int], name: str = ""
) -> Iterator[Part]:
    """`rows` has each sample's place in the batch."""
    singles = {b: _as_tensor(item) for b, item in alone.items()}
    tensors = {b: tensor for b, tensor in singles.items() if tensor is not None}
    if (tensor := _as_tensor(found)) is not None and len(tensors) == len(alone):
        texts = {b: item for b, item in alone.items() if isinstance(item, str)}
        yield Part(name or "output", tensor, tensors, found, texts)
        return
    children = _children(found, not name)
    others = {b: _children(item, not name) or {} for b, item in alone.items()}
    if children is None:
        if found is not None:
            yield Part(name or "output", None, {}, found if tensor is None else tensor)
        return
    name, is_listed = name or "output", list(children) == list(range(len(children)))
    is_by_sample = len(alone) == len(children) == len(rows) > 0
    if is_listed and is_by_sample and all(list(other) == [0] for other in others.values()):
        for b, row in rows.items():
            yield from parts_of(children[row], {b: others[b][0]}, rows, f"{name}[{row}]")
        return
    for key, child in children.items():
        # A list with an item for each step may count from either end, so it has to be stacked.
        if is_listed and any(len(o) != len(children) for o in others.values()):
            yield from _stacked(children, others, name)
            return
        # Cached keys that rotary positions have turned differ under left padding, and do no harm.
        if key not in _CACHES and not type(child).__name__.endswith(("Cache", "CacheParams")):
            own_children = {b: other.get(key) for b, other in others.items()}
            yield from parts_of(child, own_children, rows, f"{name}[{key!r}]")


def _stacked(
    children: dict[int, Any], others: dict[int, dict[int, Any]], name: str
) -> Iterator[Part]:
    def stack(steps: dict[int, Any]) -> Tensor | None:
        tensors = [t for t in map(_as_tensor, steps.values()) if t is not None]
        is_regular = len(tensors) == len(steps) and len({t.shape for t in tensors}) == 1
        return torch.stack(tensors) if is_regular else None

    singles = {b: stacked for b, other in others.items() if (stacked := stack(other)) is not None}
    found = stack(children) if len(singles) == len(others) else None
    yield Part(name, found, singles, list(children.values()))
