"""Calls the user's model on some samples, plainly or recorded, and leaves no trace on it."""

import inspect
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.nn.utils.rnn import PackedSequence

from seqviz.tools.audit.keeping import KeptModule
from seqviz.tools.audit.outputs import tensors_in
from seqviz.tools.audit.recording import Healer, Owner, Place, Recording
from seqviz.tools.audit.steadying import Steadying

_BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.SyncBatchNorm)


@dataclass(frozen=True)
class Run:
    given: Any  # what `collate_fn` made, if there is one
    output: Any
    recording: Recording  # empty for a plain run


class Runner:
    def __init__(self, model: Callable[..., Any], collate_fn: Callable[..., Any] | None) -> None:
        self._model, self._collate_fn = getattr(model, "_orig_mod", model), collate_fn
        self.steadying = Steadying()
        self.forces_eval = False
        self.was_training = False
        self._kept: list[KeptModule] = []
        self._owners: dict[nn.Module, Owner] = {}

    def run(
        self, samples: Sequence[Any], used: int = 0, heal: Healer | None = None, plain: bool = False
    ) -> Run:
        # Collates sort their list and pop labels, and models write into their input.
        copies = {id(tensor): tensor.detach().clone() for tensor in tensors_in(samples)}
        own = deepcopy(list(samples), copies)
        recording = Recording(self.steadying, used, heal)
        with ExitStack() as stack:
            if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
                stack.enter_context(torch.compiler.set_stance("force_eager"))
            stack.callback(self._restore)
            self._watch_modules(recording, stack)
            if isinstance(root := getattr(self._model, "__self__", self._model), nn.Module):
                self._meet(root)
            if self.forces_eval:
                self._evaluate()
            given, output = self._call(own) if plain else recording.run(lambda: self._call(own))
        return Run(given, output, recording)

    @property
    def entry(self) -> Place:
        """Where the model's own code begins."""
        function = inspect.unwrap(getattr(self._model, "forward", self._model))
        code = getattr(function, "__code__", None)
        return Place(code.co_filename, code.co_firstlineno) if code else Place("", 0)

    def _call(self, samples: list[Any]) -> tuple[Any, Any]:
        if self._collate_fn is None:
            return None, self._model(samples)
        batch = self._collate_fn(samples)
        if isinstance(batch, Mapping):
            return batch, self._model(**batch)
        if isinstance(batch, list | tuple) and not isinstance(batch, PackedSequence):
            return batch, self._model(*batch)
        return batch, self._model(batch)

    def _watch_modules(self, recording: Recording, stack: ExitStack) -> None:
        """The hooks are global, because a function may call any module."""
        thread = threading.get_ident()

        def enter(module: nn.Module, args: Any) -> None:
            if threading.get_ident() == thread:
                with recording.paused():
                    self._meet(module)
                recording.owners.append(self._owners[module])

        def leave(module: nn.Module, args: Any, output: Any) -> Any:
            if threading.get_ident() != thread:
                return None
            if isinstance(module, torch.jit.ScriptModule):  # its operations are out of sight
                with recording.paused():
                    output = recording.end(recording.begin("script", args, {}), output)
            if (name := recording.owners.pop().name) and recording.operations:
                with recording.paused():
                    first = next(tensors_in(output), None)
                    if first is not None and (value := recording.value_of(first)):
                        recording.ends.append((name, value))
            return output

        stack.enter_context(register_module_forward_pre_hook(enter))
        stack.enter_context(register_module_forward_hook(leave))

    def _meet(self, root: nn.Module) -> None:
        if root in self._owners:
            return
        self._kept.append(KeptModule(root))
        kind = getattr(root, "original_name", type(root).__name__)
        for name, module in root.named_modules():
            self._owners[module] = Owner(kind, name.replace("._orig_mod", "") or None)
            self.was_training |= module.training

    def _evaluate(self) -> None:
        for module in self._owners:
            if not isinstance(module, _BATCH_NORMS):
                module.training = False

    def _restore(self) -> None:
        for kept in reversed(self._kept):
            kept.restore()
