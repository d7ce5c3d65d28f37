"""A batch of any make, as its tensors by name."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import InputError
from seqviz.tools.tensors import as_tensor

DEEPEST = 4

Parts = dict[str, Any]  # such as `batch['input_ids']` → a tensor or a `PackedSequence`


def parts_of(batch: Any) -> Parts:
    return dict(_opened("batch", batch, DEEPEST))


def key_of(name: str) -> str:
    """The last key or attribute in a part's name."""
    return name.replace(".", "[").rpartition("[")[2].strip("']")


def is_dense(part: Any, axes: range) -> bool:
    return (
        isinstance(part, Tensor) and not part.is_nested and part.ndim in axes and bool(part.numel())
    )


def is_whole_numbers(part: Any) -> bool:
    is_vector = is_dense(part, range(1, 2)) and part.dtype != torch.bool
    return is_vector and bool((part == part.long()).all())


def _opened(name: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    is_listed = isinstance(value, list | tuple) and len(value) > 0
    if isinstance(value, PackedSequence) or (isinstance(value, Tensor) and value.is_nested):
        yield name, value
    elif isinstance(value, Tensor | np.ndarray) or (is_listed and _holds_numbers(value)):
        with suppress(InputError):  # a sparse or a complex tensor says nothing about padding
            if (tensor := as_tensor(value, name)) is not None:
                yield name, tensor
    elif depth:
        for inner, item in _items(value):
            yield from _opened(name + inner, item, depth - 1)


def _holds_numbers(values: Any) -> bool:
    """Lengths in a list, or the rows of a tokenizer that was not asked for tensors."""
    rows = values if all(isinstance(row, list) for row in values) else [values]
    return all(row and all(isinstance(n, int | float | np.number) for n in row) for row in rows)


def _items(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        yield from ((f"[{key!r}]", item) for key, item in value.items())
    elif isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        yield from ((f"[{n}]", item) for n, item in enumerate(value))
    else:
        names = getattr(value, "_fields", None) or getattr(value, "__dataclass_fields__", None)
        for name in names or getattr(value, "__dict__", ()):
            yield f".{name}", getattr(value, name)
