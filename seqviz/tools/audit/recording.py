"""One run of a model as a graph: every torch operation, where it was called, and its tensors."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.steadying import Steadying

MAX_BYTES = 2 * 10**9  # of activations kept, over the batch and all lone runs
_PACKAGES = (f"{Path(torch.__file__).parent}{os.sep}", f"{Path(__file__).parents[2]}{os.sep}")
_LEAVING_TORCH = {"item", "tolist", "numpy", "array", "float", "int"}

Slot = tuple[Hashable, ...]  # an argument's place; in a list, also that list's length


class Place(NamedTuple):
    file: str
    line: int
    instruction: int = 0


class Owner(NamedTuple):
    root: str = ""  # the class of the outermost module
    name: str | None = None  # within it


@dataclass(eq=False, slots=True)
class Value:
    tensor: Tensor
    makers: tuple["Operation", ...] = ()  # what made it, and what last wrote to its memory


@dataclass(eq=False, slots=True)
class Operation:
    number: int
    name: str
    stack: Hashable  # with `turn`, finds the same operation in another run
    turn: int
    place: Place
    owner: Owner
    inputs: dict[Slot, Value]
    options: dict[Slot, Any]
    outputs: list[Value] = field(default_factory=list)

    @property
    def key(self) -> tuple[Hashable, int]:
        return self.stack, self.turn

    def option(self, position: int, name: str, default: Any = None) -> Any:
        return self.options.get((name,), self.options.get((position,), default))


Healer = Callable[[Operation], Mapping[int, Tensor]]  # gives outputs to use in place of its own


def place_of(frame: FrameType | None) -> Place:
    """The innermost frame outside torch and seqviz."""
    while frame and frame.f_back and frame.f_code.co_filename.startswith(_PACKAGES):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno, frame.f_lasti) if frame else Place("", 0)


def _memory_of(tensor: Tensor) -> int | None:
    """None for what cannot be compared cell by cell: nested, sparse or under `vmap`."""
    if tensor.is_nested or tensor.is_meta or tensor.is_quantized:
        return None
    try:
        return tensor.untyped_storage().data_ptr()
    except (NotImplementedError, RuntimeError):
        return None


def _arguments(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[tuple[Slot, Any]]:
    for name, given in (*enumerate(args), *kwargs.items()):
        if isinstance(given, list | tuple) and given and any(map(torch.is_tensor, given[:4])):
            yield from (((name, len(given), n), item) for n, item in enumerate(given))
        else:
            yield (name,), given


class Recording(TorchFunctionMode):
    def __init__(self, steadying: Steadying, used: int = 0, heal: Healer | None = None) -> None:
        super().__init__()
        self.operations: list[Operation] = []
        self.escaped: list[Value] = []  # turned into Python numbers or arrays
        self.ends: list[tuple[str, Value]] = []  # each named module's first output
        self.owners = [Owner()]
        self.used = used
        self._steadying, self._heal, self._is_paused = steadying, heal, False
        self._turns: Counter[Hashable] = Counter()
        self._values: dict[int, Value] = {}
        self._made: dict[int, tuple[Tensor, Operation]] = {}
        self._in_memory: dict[int, list[Value]] = defaultdict(list)
        self._last_write: dict[int, Operation] = {}

    def run(self, function: Callable[[], Any]) -> Any:
        with self:
            return function()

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
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        if self._is_paused:
            return func(*args, **kwargs)
        is_in_place = name.endswith("_") and not name.endswith("__")
        if name == "__get__":
            name = func.__self__.__name__
        written = kwargs.get("out")
        if args and (is_in_place or name == "__setitem__" or kwargs.get("inplace")):
            written = args[0]
        name = name.strip("_")

        if isinstance(written, Tensor) or name == "batch_norm":
            operation = self.begin(name, args, kwargs)
            if isinstance(written, Tensor):
                self._before_write(written, operation)
            result = self._steadying.call(func, name, args, kwargs, operation.key)
            return self.end(operation, result, written)
        result = self._steadying.call(func, name, args, kwargs)
        if name in _LEAVING_TORCH and not isinstance(result, Tensor):
            self.escaped += filter(None, [self.value_of(args[0])])
        first = result[0] if isinstance(result, list | tuple) and result else result
        if not isinstance(first, Tensor) or (args and result is args[0]):
            return result
        return self.end(self.begin(name, args, kwargs), result)

    def begin(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Operation:
        frame: FrameType | None = sys._getframe(1)
        place, calls = place_of(frame), []
        while frame and frame.f_code is not Recording.run.__code__:
            calls.append((frame.f_code.co_filename, frame.f_code.co_firstlineno, frame.f_lasti))
            frame = frame.f_back
        stack = hash((name, self.owners[-1], *calls))
        inputs, options = {}, {}
        for slot, given in _arguments(args, kwargs):
            if not isinstance(given, Tensor):
                options[slot] = given
            elif value := self.value_of(given):
                inputs[slot] = value
        number, turn = len(self.operations), self._turns[stack]
        self._turns[stack] += 1
        operation = Operation(number, name, stack, turn, place, self.owners[-1], inputs, options)
        self.operations.append(operation)
        return operation

    def end(self, operation: Operation, result: Any, written: Any = None) -> Any:
        is_several = isinstance(result, list | tuple)
        items = [written] if torch.is_tensor(written) else list(result) if is_several else [result]
        kept = [n for n, t in enumerate(items) if torch.is_tensor(t) and _memory_of(t) is not None]
        operation.outputs = [Value(items[n], (operation,)) for n in kept]
        healed = self._heal(operation) if self._heal else {}
        for n, tensor in healed.items():
            items[kept[n]] = written.copy_(tensor) if torch.is_tensor(written) else tensor
            operation.outputs[n] = Value(items[kept[n]], (operation,))
        for value in operation.outputs:
            self._made[id(value.tensor)] = value.tensor, operation
            self._keep(value)
        if not healed or torch.is_tensor(written):
            return result
        return type(result)(items) if is_several else items[0]

    def value_of(self, tensor: Tensor) -> Value | None:
        if id(tensor) not in self._values:
            if (memory := _memory_of(tensor)) is None:
                return None
            made = self._made.get(id(tensor), (None, None))[1]
            makers = dict.fromkeys(filter(None, (made, self._last_write.get(memory))))
            self._keep(Value(tensor, tuple(makers)), is_ours=False)
        return self._values[id(tensor)]

    def _keep(self, value: Value, is_ours: bool = True) -> None:
        storage = value.tensor.untyped_storage()
        if is_ours and storage.data_ptr() not in self._in_memory:
            self._count(storage.nbytes())
        self._values[id(value.tensor)] = value
        self._in_memory[storage.data_ptr()].append(value)

    def _before_write(self, tensor: Tensor, operation: Operation) -> None:
        """Tensors are kept without a copy, until something is about to change them."""
        if not (memory := _memory_of(tensor)):
            return
        for value in self._in_memory[memory]:
            self._values.pop(id(value.tensor), None)
            self._count(value.tensor.nbytes)
            value.tensor = value.tensor.clone()
        self._in_memory[memory], self._last_write[memory] = [], operation

    def _count(self, size: int) -> None:
        self.used += size
        if self.used > MAX_BYTES:
            raise InputError(
                msg(
                    "The audit keeps every activation, and these pass its limit of {limit:g} GB. "
                    "Give it fewer or shorter samples: two of unequal length are enough.",
                    limit=MAX_BYTES / 1e9,
                )
            )

    def forget(self) -> None:
        """Operations and their values refer to each other, so they would wait for the collector."""
        for operation in self.operations:
            operation.inputs, operation.outputs = {}, []
        for table in (self._values, self._made, self._in_memory, self.escaped, self.ends):
            table.clear()
