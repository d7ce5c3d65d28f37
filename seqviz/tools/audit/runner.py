"""Calls the user's model on some samples, plainly or recorded, and leaves no trace on it."""

import inspect
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.nn.utils.rnn import PackedSequence

from seqviz.tools.audit.graph import Owner, Place
from seqviz.tools.audit.model_state import KeptModule
from seqviz.tools.audit.operators import Call
from seqviz.tools.audit.outputs import tensors_in
from seqviz.tools.audit.progress import Progress
from seqviz.tools.audit.recording import Conditions, Observer, Recording

_BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.SyncBatchNorm)
_FUSED = (nn.MultiheadAttention, nn.TransformerEncoder, nn.TransformerEncoderLayer)


@dataclass(frozen=True)
class Feed:
    """How to make the model's input for one run."""

    samples: Sequence[Any]
    collate: Callable[..., Any] | None
    edits: tuple[Callable[[Any], Any], ...] = ()  # of what `collate` made, and not recorded

    def copied_samples(self) -> list[Any]:
        """Collates sort their list and pop labels, and models write into their input."""
        copies = {id(tensor): tensor.detach().clone() for tensor in tensors_in(self.samples)}
        return deepcopy(list(self.samples), copies)

    def then(self, *edits: Callable[[Any], Any]) -> "Feed":
        return replace(self, edits=(*self.edits, *edits))

    def edited(self, batch: Any) -> Any:
        for edit in self.edits:
            batch = edit(batch)
        return batch

    def made(self) -> Any:
        return self.edited(self.collate(self.copied_samples())) if self.collate else None


@dataclass(frozen=True)
class Run:
    given: Any  # what `collate_fn` made, if there is one
    output: Any
    recording: Recording  # empty for a plain run


class Runner:
    def __init__(self, model: Callable[..., Any], progress: Progress, device: Any = None) -> None:
        """`device` is where a loader would have put its batches."""
        self._model, self._device = getattr(model, "_orig_mod", model), device
        self.progress = progress
        self.was_training = False
        self._roots: dict[nn.Module, KeptModule] = {}
        self._owners: dict[nn.Module, Owner] = {}
        self._recordings: list[Recording] = []

    def run(
        self,
        feed: Feed,
        conditions: Conditions,
        observer: Observer | None = None,
        is_plain: bool = False,
    ) -> Run:
        samples, recording = feed.copied_samples(), Recording(conditions, observer)
        self._recordings.append(recording)

        def call() -> tuple[Any, Any]:
            return self._call(feed, samples, recording)

        with ExitStack() as stack:
            if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
                stack.enter_context(torch.compiler.set_stance("force_eager"))
            stack.callback(self._restore)
            self._watch_modules(recording, stack)
            if isinstance(root := getattr(self._model, "__self__", self._model), nn.Module):
                self._meet(root)
            if conditions.as_eval:
                self._evaluate()
            stack.enter_context(torch.set_grad_enabled(conditions.gradients))
            given, output = call() if is_plain else recording.run(call)
        return Run(given, output, recording)

    def release(self, but_first: int = 0) -> None:
        """Frees the runs so far."""
        while len(self._recordings) > but_first:
            self._recordings.pop().release()

    @contextmanager
    def as_recorded(self, conditions: Conditions) -> Iterator[None]:
        """For a backward pass, in which a checkpoint runs its modules again."""
        try:
            if conditions.as_eval:
                self._evaluate()
            yield
        finally:
            self._restore()

    @contextmanager
    def temporarily(self) -> Iterator[None]:
        """Frees the runs that are made within it."""
        count = len(self._recordings)
        try:
            yield
        finally:
            self.release(but_first=count)

    @property
    def entry(self) -> Place:
        """Where the model's own code begins."""
        function = inspect.unwrap(getattr(self._model, "forward", self._model))
        code = getattr(function, "__code__", None)
        return Place(code.co_filename, code.co_firstlineno) if code else Place("", 0)

    @property
    def config(self) -> Any:
        """A Hugging Face model's, once it has run."""
        configs = (getattr(module, "config", None) for module in self._owners)
        return next((each for each in configs if hasattr(each, "model_type")), None)

    @property
    def has_fused_modules(self) -> bool:
        return any(isinstance(module, _FUSED) for module in self._owners)

    def _call(self, feed: Feed, samples: list[Any], recording: Recording) -> tuple[Any, Any]:
        if feed.collate is None:
            return None, self._model(samples)
        batch = feed.collate(samples)
        with recording.paused():
            batch = feed.edited(batch)
        batch = batch if self._device is None else _moved(batch, self._device)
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
                self.progress.tick()

        def leave(module: nn.Module, args: Any, output: Any) -> Any:
            if threading.get_ident() != thread:
                return None
            if isinstance(module, torch.jit.ScriptModule):  # its operations are out of sight
                with recording.paused():
                    call = Call(module, "script", (*args, *module.parameters()), {})
                    output = recording.end(*recording.begin(call), output)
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
        self._roots[root] = KeptModule(root)
        kind = getattr(root, "original_name", type(root).__name__)
        for name, module in root.named_modules():
            self._owners[module] = Owner(kind, name.replace("._orig_mod", "") or None)
            self.was_training |= module.training

    def _evaluate(self) -> None:
        for module in self._owners:
            if not isinstance(module, _BATCH_NORMS):
                module.training = False

    def _restore(self) -> None:
        for kept in reversed(self._roots.values()):
            kept.restore()


def _moved(batch: Any, device: Any) -> Any:
    if isinstance(batch, Mapping):
        return {key: _moved(item, device) for key, item in batch.items()}
    if type(batch) in (list, tuple):
        return type(batch)(_moved(item, device) for item in batch)
    return batch.to(device) if isinstance(batch, Tensor | PackedSequence) else batch
