"""Runs a half-precision model in float32, where a leak stands clear of rounding.

Each operation's arguments are widened as it is called, so the model itself stays as it is.
"""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from seqviz.tools.audit.graph import Operation
from seqviz.tools.audit.operators import Call

HALVES = (torch.float16, torch.bfloat16)
# The relative difference that rounding alone can make in a deep model.
ROUNDING = {torch.float64: 1e-9, torch.float32: 1e-4, torch.float16: 1e-2, torch.bfloat16: 5e-2}
TENSOR_FLOAT = 3e-3  # CUDA runs float32 convolutions and recurrences with a shorter mantissa
_AUTOCAST_DEVICES = ("cpu", "cuda", "mps")
# They round nothing, and a copy would cut a view off from its base.
_EXACT = {
    *("getitem", "view", "t", "transpose", "permute", "unsqueeze", "squeeze", "expand", "narrow"),
    *("select", "unbind", "split", "chunk", "detach", "T", "mT", "data", "grad", "backward"),
    *("size", "dim", "numel", "len", "stride", "data_ptr", "is_floating_point", "is_contiguous"),
    *("requires_grad", "register_hook", "hash", "untyped_storage"),
}


def rounding_of(operations: Iterable[Operation], is_widened: bool) -> float:
    """By the coarsest type computed in: under autocast, the output's own type says too little."""
    kinds = {
        (value.tensor.dtype, value.tensor.is_cuda)
        for operation in operations
        if not (is_widened and operation.name in _EXACT)
        for value in operation.outputs
    }
    found = [ROUNDING.get(dtype, 0.0) for dtype, _ in kinds]
    found += [TENSOR_FLOAT] * ((torch.float32, True) in kinds)
    return max(found, default=0.0) or ROUNDING[torch.float32]


class Widening:
    def __init__(self) -> None:
        self.replaced: set[torch.dtype] = set()  # the types that the model would have used
        # Autograd keeps each run's weights, so the runs share one copy of them.
        self._weights: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}

    def call(self, call: Call) -> Any:
        if call.is_attribute or call.name in _EXACT:
            result = call()
            return self._widened(result) if isinstance(result, torch.dtype) else result
        if call.name in ("half", "bfloat16"):
            self.replaced.add(getattr(torch, call.name))
            return call.args[0].float()
        written = call.written

        def widened(given: Any) -> Any:
            return given if given is written else self._widened(given)

        args = tuple(map(widened, call.args))
        kwargs = {name: widened(given) for name, given in call.kwargs.items()}
        with ExitStack() as stack:
            for device in filter(torch.is_autocast_enabled, _AUTOCAST_DEVICES):
                self.replaced.add(torch.get_autocast_dtype(device))
                stack.enter_context(torch.autocast(device, enabled=False))
            return replace(call, args=args, kwargs=kwargs)()

    def _widened(self, given: Any) -> Any:
        if type(given) in (list, tuple) and given and isinstance(given[0], Tensor):
            return type(given)(map(self._widened, given))
        dtype = given.dtype if isinstance(given, Tensor) else given
        if not isinstance(dtype, torch.dtype) or dtype not in HALVES:
            return given
        self.replaced.add(dtype)
        if not isinstance(given, Tensor):
            return torch.float32
        if not (given.requires_grad and given.is_leaf and torch.is_grad_enabled()):
            return given.float()
        key = id(given), given._version
        if key not in self._weights:
            self._weights[key] = given, given.float()
        return self._weights[key][1]
