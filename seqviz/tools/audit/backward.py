"""Records the backward pass: what each operation sends to its inputs, and what parameters get."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.graph import Operation, Slot, Value
from seqviz.tools.audit.memory import fits, folded
from seqviz.tools.audit.operators import Call

Gradients = dict[Tensor, Tensor]  # by parameter
Edges = Mapping[tuple[Any, int], Slot]  # where autograd hands over to each input


def starts_backward(call: Call) -> bool:
    return call.name in ("backward", "grad") and not call.is_attribute


def edges_of(tensors: Mapping[Slot, Tensor]) -> Edges:
    return {(t.grad_fn, t.output_nr): slot for slot, t in tensors.items() if t.grad_fn}


def _tensors(given: Any) -> list[Tensor]:
    return [
        each
        for each in (given if isinstance(given, list | tuple) else [given])
        if torch.is_tensor(each)
    ]


class Backward:
    def __init__(self, spend: Callable[[int], None]) -> None:
        self.leaves: dict[Tensor, None] = {}  # whatever needs a gradient and was not computed
        self.calls: list[Operation] = []  # by which the model ran a backward pass itself
        self.losses: list[Tensor] = []  # that it did so from
        self.gradients: Gradients = {}  # that those left
        self._spend = spend
        self._borrowed: dict[Tensor, Tensor | None] = {}
        self._watched: set[Any] = set()

    def watch(self, operation: Operation, edges: Edges, results: Iterable[Tensor]) -> None:
        """One operation may be many of autograd's nodes. Hooks go on those next to its inputs."""
        waiting: list[Any] = [tensor.grad_fn for tensor in results if tensor.grad_fn]
        before = {node for node, _ in edges}
        while waiting:
            node = waiting.pop()
            if node is None or node in self._watched or node in before:
                continue
            self._watched.add(node)
            for n, edge in enumerate(node.next_functions):
                if edge in edges:
                    node.register_hook(partial(self._keep, operation, edges[edge], n))
                waiting.append(edge[0])

    def _keep(self, operation: Operation, slot: Slot, n: int, sent: Any, received: Any) -> None:
        if sent[n] is None or sent[n].layout != torch.strided or slot not in operation.inputs:
            return
        fold = operation.inputs[slot].fold
        fold = fold if fold and fits(fold, sent[n]) else None
        gradient = folded(sent[n], fold) if fold else sent[n].detach().clone()
        if earlier := operation.gradients.get(slot):
            gradient += earlier.tensor
        else:
            self._spend(gradient.nbytes)
        operation.gradients[slot] = Value(gradient, fold=fold)

    def borrow(self, tensors: Iterable[Tensor]) -> None:
        """Sets their `.grad` aside, so that each run starts without one."""
        for tensor in tensors:
            if tensor.is_leaf and tensor not in self._borrowed:
                self._borrowed[tensor], tensor.grad = tensor.grad, None

    def give_back(self) -> None:
        for tensor, gradient in self._borrowed.items():
            tensor.grad = gradient
        self._borrowed.clear()

    def run_for_the_model(self, call: Call, operation: Operation) -> Any:
        losses = _tensors(call.args[0])
        if not torch.is_grad_enabled() and not all(loss.requires_grad for loss in losses):
            raise InputError(
                msg("This model runs a backward pass, so audit it with `gradients=True`.")
            )
        self.borrow(self.leaves)
        result = call()
        self.calls.append(operation)
        self.losses += losses
        if call.name == "backward":  # copied, as an optimizer may clip or clear them
            self.gradients = {t: t.grad.clone() for t in self._borrowed if t.grad is not None}
        else:
            pairs = zip(_tensors(call.args[1]), result, strict=False)
            self.gradients = {t: g.detach() for t, g in pairs if g is not None and t.is_leaf}
        return result

    def run(self, outputs: list[Tensor], seeds: list[Tensor]) -> Gradients:
        """The parameters' gradients, for these gradients of the outputs."""
        self.borrow(self.leaves)
        try:
            torch.autograd.backward(outputs, seeds, retain_graph=True)
            return {leaf: leaf.grad for leaf in self.leaves if leaf.grad is not None}
        finally:
            self.give_back()

    def release(self) -> None:
        for table in (self.leaves, self.calls, self.losses, self.gradients, self._watched):
            table.clear()
