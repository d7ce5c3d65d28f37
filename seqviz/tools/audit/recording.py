"""Records one run of a model: every torch operation, where it was called, and its tensors."""

import sys
import weakref
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from seqviz.tools.audit.backward import Backward, Edges, edges_of, starts_backward
from seqviz.tools.audit.determinism import Determinism
from seqviz.tools.audit.graph import TORCH_FOLDER, Operation, Owner, Slot, Value, place_of
from seqviz.tools.audit.memory import Budget, Folding, folded
from seqviz.tools.audit.operators import Call
from seqviz.tools.audit.precision import Widening

_LEAVING_TORCH = {"item", "tolist", "numpy", "array", "float", "int"}
_CHECKPOINT = f"{TORCH_FOLDER}utils/checkpoint.py".replace("/", TORCH_FOLDER[-1])
_LOOKED_AT = 4  # items of a list that tell whether it holds tensors

# Sees each operation with its whole outputs, and gives those to use in place of them.
Observer = Callable[[Operation, Sequence[Tensor]], Mapping[int, Tensor]]


@dataclass(frozen=True)
class Conditions:
    """What all the runs of one audit share."""

    budget: Budget
    gradients: bool = False
    as_eval: bool = False
    folding: Folding | None = None
    widening: Widening | None = field(default_factory=Widening)
    determinism: Determinism = field(default_factory=Determinism)

    @property
    def is_widened(self) -> bool:
        return bool(self.widening and self.widening.replaced)


@dataclass(slots=True)
class _Memory:
    """One storage, and the tensors in it that were seen."""

    storage: weakref.ref[Any]
    is_held: bool = False
    last_write: Operation | None = None
    values: dict[int, Value] = field(default_factory=dict)  # by the tensor's id
    unwritten: list[Value] = field(default_factory=list)  # kept without a copy so far
    made: dict[int, tuple[weakref.ref[Tensor], Operation | None]] = field(default_factory=dict)


def _storage_of(tensor: Tensor) -> Any:
    """None for what cannot be compared cell by cell: nested, sparse or under `vmap`."""
    if tensor.is_nested or tensor.is_meta or tensor.is_quantized:
        return None
    try:
        storage = tensor.untyped_storage()
        storage.data_ptr()
    except (NotImplementedError, RuntimeError):
        return None
    return storage


def _slots(call: Call) -> Iterator[tuple[Slot, Any]]:
    for name, given in call.arguments():
        if isinstance(given, list | tuple) and any(map(torch.is_tensor, given[:_LOOKED_AT])):
            yield from (((name, len(given), n), item) for n, item in enumerate(given))
        else:
            yield (name,), given


class Recording(TorchFunctionMode):
    def __init__(self, conditions: Conditions, observer: Observer | None = None) -> None:
        super().__init__()
        self.operations: list[Operation] = []
        self.escaped: list[Value] = []  # turned into Python numbers or arrays
        self.ends: list[tuple[str, Value]] = []  # each named module's first output
        self.owners = [Owner()]
        self.backward = Backward(self._spend)
        self.has_checkpoints = False
        self._conditions, self._observer = conditions, observer
        self._is_paused, self._spent = False, 0
        self._repeats: Counter[Hashable] = Counter()
        self._memories: dict[int, _Memory] = {}

    def run(self, function: Callable[[], Any]) -> Any:
        try:
            with self:
                return function()
        finally:
            self.backward.give_back()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False

    def __torch_function__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        call = Call.of(func, args, kwargs or {})
        if self._is_paused:
            return call()
        if starts_backward(call):
            operation, edges = self.begin(call)
            return self.end(operation, edges, self.backward.run_for_the_model(call, operation))
        if call.name == "grad":
            self.backward.borrow(args[:1])
        if (written := call.written) is not None or call.name == "batch_norm":
            operation, edges = self.begin(call)
            if written is not None:
                self._before_write(written, operation)
            return self.end(operation, edges, self._compute(call, operation.key), written)
        result = self._compute(call, None)
        if call.name in _LEAVING_TORCH and not isinstance(result, Tensor):
            self.escaped += filter(None, [self.value_of(args[0])])
        first = result[0] if isinstance(result, list | tuple) and result else result
        if not isinstance(first, Tensor) or (args and result is args[0]):
            return result
        return self.end(*self.begin(call), result)

    def _compute(self, call: Call, key: Hashable) -> Any:
        call = self._conditions.determinism.applied(call, key)
        return self._conditions.widening.call(call) if self._conditions.widening else call()

    def begin(self, call: Call) -> tuple[Operation, Edges]:
        frame: FrameType | None = sys._getframe(1)
        place, frames = place_of(frame), []
        while frame and frame.f_code is not Recording.run.__code__:
            frames.append((frame.f_code.co_filename, frame.f_code.co_firstlineno, frame.f_lasti))
            self.has_checkpoints |= frame.f_code.co_filename == _CHECKPOINT
            frame = frame.f_back
        stack = hash((call.name, self.owners[-1], *frames))
        inputs, tensors, options = {}, {}, {}
        for slot, given in _slots(call):
            if not isinstance(given, Tensor):
                options[slot] = given
            elif value := self.value_of(given):
                inputs[slot], tensors[slot] = value, given
                if given.requires_grad and given.is_leaf and not value.producers:
                    self.backward.leaves[given] = None
                if value.fold and call.name == "batch_norm":  # its statistics are by channel
                    inputs[slot] = Value(given, value.producers)
                    self._hold(inputs[slot])
        number, repeat, owner = len(self.operations), self._repeats[stack], self.owners[-1]
        self._repeats[stack] += 1
        operation = Operation(number, call.name, stack, repeat, place, owner, inputs, options)
        self.operations.append(operation)
        return operation, edges_of(tensors) if torch.is_grad_enabled() else {}

    def end(
        self, operation: Operation, edges: Edges, result: Any, written: Tensor | None = None
    ) -> Any:
        is_several = isinstance(result, list | tuple)
        items = [written] if written is not None else list(result) if is_several else [result]
        kept = [n for n, t in enumerate(items) if torch.is_tensor(t) and _storage_of(t) is not None]
        whole = [items[n] for n in kept]
        if torch.is_grad_enabled():
            self.backward.watch(operation, edges, whole)
        operation.outputs = [self._value(operation, n, tensor) for n, tensor in enumerate(whole)]
        patches = self._observer(operation, whole) if self._observer else {}
        for n, tensor in patches.items():
            if whole[n].requires_grad:  # the model may go on to run a backward pass
                tensor = tensor + (whole[n] - whole[n].detach()).nan_to_num(0, 0, 0)
            items[kept[n]] = whole[n] = tensor if written is None else written.copy_(tensor)
            operation.outputs[n] = self._value(operation, n, whole[n])
        for tensor, value in zip(whole, operation.outputs, strict=True):
            memory = self._memory_of(tensor)
            memory.made[id(tensor)] = weakref.ref(tensor), operation
            memory.values[id(tensor)] = value
            if value.tensor is tensor:
                self._hold(value)
            else:
                self._spend(value.tensor.nbytes)
        if not patches or written is not None:
            return result
        return type(result)(items) if is_several else items[0]

    def _value(self, operation: Operation, n: int, tensor: Tensor) -> Value:
        if folding := self._conditions.folding:
            if fold := folding.fold_of(operation, n, tensor):
                return Value(folded(tensor, fold), (operation,), fold)
            is_slice = 2 * tensor.nbytes < tensor.untyped_storage().nbytes()
            if is_slice and not self._memory_of(tensor).is_held:  # it would hold on to the rest
                return Value(tensor.detach().clone(), (operation,))
        return Value(tensor, (operation,))

    def value_of(self, tensor: Tensor) -> Value | None:
        if _storage_of(tensor) is None:
            return None
        memory = self._memory_of(tensor)
        known, made = memory.made.get(id(tensor), (None, None))
        if known is None or known() is not tensor:  # the id may be a dead tensor's
            memory.made[id(tensor)], made = (weakref.ref(tensor), None), None
            memory.values.pop(id(tensor), None)
        if id(tensor) not in memory.values:
            producers = dict.fromkeys(filter(None, (made, memory.last_write)))
            memory.values[id(tensor)] = value = Value(tensor, tuple(producers))
            memory.is_held |= not producers  # a weight or an input, which costs the audit nothing
            self._hold(value)
        return memory.values[id(tensor)]

    def _memory_of(self, tensor: Tensor) -> _Memory:
        storage = tensor.untyped_storage()
        memory = self._memories.get(id(storage))
        if memory is None or memory.storage() is not storage:
            memory = self._memories[id(storage)] = _Memory(weakref.ref(storage))
        return memory

    def _hold(self, value: Value) -> None:
        memory = self._memory_of(value.tensor)
        memory.unwritten.append(value)
        if not memory.is_held:
            memory.is_held = True
            self._spend(value.tensor.untyped_storage().nbytes())

    def _before_write(self, tensor: Tensor, operation: Operation) -> None:
        """Tensors are kept without a copy, until something is about to change them."""
        if _storage_of(tensor) is None:
            return
        memory = self._memory_of(tensor)
        for value in memory.unwritten:
            self._spend(value.tensor.nbytes)
            value.tensor = value.tensor.detach().clone()
        memory.unwritten, memory.values, memory.last_write = [], {}, operation

    def _spend(self, size: int) -> None:
        self._spent += size
        self._conditions.budget.spend(size)

    def release(self) -> None:
        """Operations and their values refer to each other, so they would wait for the collector."""
        for operation in self.operations:
            operation.inputs, operation.outputs, operation.gradients = {}, [], {}
        for table in (self._memories, self.escaped, self.ends):
            table.clear()
        self.backward.release()
        self._conditions.budget.used -= self._spent
        self._spent = 0
