"""The arguments of a `pack_padded_sequence` call, read without trusting or changing them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real

import numpy as np
import torch
from torch import Tensor

from seqviz.batch import MAX_INTEGER, InputError
from seqviz.messages import msg
from seqviz.tools.tensors import as_array, dense

Number = int | float


@dataclass(frozen=True)
class PackCall:
    padded: Tensor
    lengths: list[Number] | None  # None where they cannot be read: on `meta`, or not a vector
    lengths_shape: tuple[int, ...]
    lengths_device: str
    lengths_run_backwards: bool  # a reversed view of an array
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
    comparable = dense(padded, "padded")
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
    if pad is not None and comparable.dtype != padded.dtype and padded.is_floating_point():
        pad = float(torch.tensor(pad).to(padded.dtype))  # as float8 rounds it
    numbers, shape = _read_lengths(lengths)
    device = str(lengths.device) if isinstance(lengths, Tensor) else "cpu"
    backwards = isinstance(lengths, np.ndarray) and min(lengths.strides, default=0) < 0
    flags = bool(batch_first), bool(enforce_sorted)
    return PackCall(comparable, numbers, shape, device, backwards, *flags, pad)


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
    if isinstance(lengths, Tensor) and lengths.is_meta:
        return None, tuple(lengths.shape)
    array = as_array(lengths, "lengths")
    if array is None:
        raise InputError(msg("`lengths` must be a list, tuple, array or tensor of numbers."))
    if array.squeeze().ndim > 1:
        return None, array.shape
    numbers = array.ravel().tolist()
    # One fraction in a list has made floats of them all.
    return [int(n) if abs(n) < MAX_INTEGER and is_whole(n) else n for n in numbers], array.shape


def _as_stored(value: Number, dtype: torch.dtype) -> Tensor | None:
    """The pad value as such a tensor holds it (0.1 is rounded), or None if it cannot."""
    try:
        if dtype.is_floating_point:
            return torch.tensor(value, dtype=torch.float64, device="cpu").to(dtype)
        return torch.full((), value, dtype=dtype, device="cpu")
    except (RuntimeError, OverflowError):
        return None
