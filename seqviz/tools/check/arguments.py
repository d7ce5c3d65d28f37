"""The arguments of a `pack_padded_sequence` call, read without trusting or changing them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import torch
from torch import Tensor

from seqviz.batch import InputError
from seqviz.messages import msg

Number = int | float


@dataclass(frozen=True)
class PackCall:
    padded: Tensor
    lengths: list[Number] | None  # None where they cannot be read: on `meta`, or not a vector
    lengths_shape: tuple[int, ...]
    lengths_device: str
    batch_first: bool
    enforce_sorted: bool
    padding_value: Number | None

    @property
    def rows(self) -> Tensor:
        """What torch takes as the sequences: `padded` with the batch axis first."""
        return self.padded if self.batch_first else self.padded.transpose(0, 1)

    @property
    def size(self) -> int:
        return self.rows.shape[0]

    @property
    def steps(self) -> int:
        return self.rows.shape[1]

    @property
    def count(self) -> int:
        return math.prod(self.lengths_shape)

    @cached_property
    def flipped(self) -> "PackCall":
        return replace(self, batch_first=not self.batch_first)

    @cached_property
    def is_padding(self) -> Tensor | None:
        """(B, T), True where a whole frame equals the pad value. None if that cannot be known."""
        if self.padding_value is None or self.padded.is_meta:
            return None
        filler = _as_stored(self.padding_value, self.padded.dtype)
        if filler is None:
            return torch.zeros(self.size, self.steps, dtype=torch.bool, device="cpu")
        return self.cells_equal_to(filler.to(self.padded.device))

    def cells_equal_to(self, frame: Tensor) -> Tensor:
        # NaN is a popular pad value, and it does not equal itself.
        same = (self.rows == frame) | (self.rows.isnan() & frame.isnan())
        return same.reshape(self.size, self.steps, -1).all(dim=2).cpu()


def read_call(
    padded: object, lengths: object, batch_first: bool, enforce_sorted: bool, padding_value: object
) -> PackCall:
    if not isinstance(padded, Tensor):
        raise InputError(
            msg("`padded` must be a tensor, but its type is `{kind}`.", kind=type(padded).__name__)
        )
    if padded.is_nested or padded.layout != torch.strided:
        raise InputError(msg("`padded` must be a dense tensor, not a sparse or nested one."))
    if padded.dim() < 2:
        raise InputError(
            msg(
                "`padded` needs a batch axis and a time axis, but its shape is {shape}.",
                shape=tuple(padded.shape),
            )
        )
    pad = None if padding_value is None else as_number(padding_value)
    if pad is None and padding_value is not None:
        raise InputError(msg("`padding_value` must be one number, or `None`."))
    numbers, shape = _read_lengths(lengths)
    device = str(lengths.device) if isinstance(lengths, Tensor) else "cpu"
    return PackCall(
        padded.detach(), numbers, shape, device, bool(batch_first), bool(enforce_sorted), pad
    )


def as_number(value: object) -> Number | None:
    """A Python number from a number or a one-element tensor; None from anything else."""
    if isinstance(value, Tensor) and value.numel() == 1 and not value.is_meta:
        value = value.item()
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else None


def is_whole(number: Number) -> bool:
    return isinstance(number, int) or number.is_integer()


def _read_lengths(lengths: object) -> tuple[list[Number] | None, tuple[int, ...]]:
    if isinstance(lengths, Tensor) and (lengths.is_meta or lengths.dim() != 1):
        is_column = not lengths.is_meta and lengths.squeeze().dim() <= 1
        return (_numbers(lengths.flatten().tolist()) if is_column else None), tuple(lengths.shape)
    if hasattr(lengths, "tolist"):  # a tensor, an array or a pandas column
        lengths = lengths.tolist()
    if not isinstance(lengths, list | tuple | range):
        return _numbers([lengths]), ()
    items: list[Any] = list(lengths)
    if items and all(isinstance(item, list | tuple) for item in items):
        if len({len(item) for item in items}) > 1:
            raise _not_lengths()
        numbers = _numbers([number for item in items for number in item])
        shape = (len(items), len(items[0]))
        return (numbers if 1 in shape else None), shape
    return _numbers(items), (len(items),)


def _numbers(items: list[object]) -> list[Number]:
    numbers = [number for number in map(as_number, items) if number is not None]
    if len(numbers) != len(items):
        raise _not_lengths()
    return numbers


def _not_lengths() -> InputError:
    return InputError(msg("`lengths` must be a list, tuple, array or tensor of numbers."))


def _as_stored(value: Number, dtype: torch.dtype) -> Tensor | None:
    """The pad value as such a tensor holds it (0.1 is rounded), or None if it cannot."""
    try:
        if dtype.is_floating_point:
            return torch.tensor(value, dtype=torch.float64, device="cpu").to(dtype)
        return torch.full((), value, dtype=dtype, device="cpu")
    except (RuntimeError, OverflowError):
        return None
