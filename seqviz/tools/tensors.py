"""How every public function takes a user's tensors and lengths. They are read, never changed."""

from numbers import Real
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from seqviz.batch import InputError
from seqviz.messages import msg

_LITTLE_SUPPORTED = (torch.uint16, torch.uint32, torch.uint64)  # torch can hardly compute on these


def dense(tensor: Tensor, name: str) -> Tensor:
    """Detached, with the same values in a dtype that torch can compare, index and pad."""
    if tensor.is_nested:
        raise InputError(msg("`{name}` is a nested tensor: pad it, or `unbind()` it.", name=name))
    if tensor.layout != torch.strided:
        raise InputError(msg("`{name}` is not a dense tensor: call `to_dense()`.", name=name))
    tensor = tensor.detach()
    if tensor.is_quantized:
        return tensor.dequantize()
    if tensor.is_floating_point() and tensor.element_size() == 1:
        return tensor.float()
    if tensor.dtype not in _LITTLE_SUPPORTED:
        return tensor
    signed = tensor.long()
    return signed if signed.is_meta or (signed >= 0).all() else tensor.double()


def real_values(tensor: Tensor, name: str) -> Tensor:
    """`dense`, and sure to hold real numbers that can be read."""
    if tensor.is_meta:
        raise InputError(msg("`{name}` is on the `meta` device, so it has no values.", name=name))
    if tensor.is_complex():
        raise InputError(
            msg("`{name}` is complex: give its `abs()`, or its parts as features.", name=name)
        )
    return dense(tensor, name)


def as_array(value: Any, name: str) -> NDArray[Any] | None:
    """The numbers in a tensor, an array, a pandas object or nested lists of any of them.

    None for ragged lists, and for what is not numbers. Integers beyond 64 bits stay objects.
    """
    if isinstance(value, Tensor):
        tensor = real_values(value, name).cpu()
        return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()
    if isinstance(value, list | tuple) and value and isinstance(value[0], Tensor):
        value = [as_array(item, name) for item in value]
    try:
        array = np.asarray(value)
        if array.dtype == object:  # such as pandas' nullable columns, or a column of lists
            array = np.asarray(array.tolist())
    except (ValueError, TypeError, RuntimeError):
        return None
    is_huge = array.dtype == object and all(isinstance(item, Real) for item in array.flat)
    return array if array.dtype.kind in "biuf" or is_huge else None


def as_tensor(value: Any, name: str) -> Tensor | None:
    """Like `as_array`, as a tensor on the CPU."""
    if isinstance(value, Tensor):
        return real_values(value, name).cpu()
    array = as_array(value, name)
    if array is None:
        return None
    # A copy, because torch takes no reversed, read-only or byte-swapped array.
    is_too_wide = array.dtype == object or array.itemsize > 8
    dtype = np.dtype(np.float64) if is_too_wide else array.dtype.newbyteorder("=")
    return dense(torch.from_numpy(np.array(array, dtype, order="C")), name)
