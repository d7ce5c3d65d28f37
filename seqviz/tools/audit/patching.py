"""Gives a leaking operation the outputs that a fix would give it, so that the next leak shows."""

from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from seqviz.messages import msg
from seqviz.tools.audit.alignment import MASK_FILL, Match
from seqviz.tools.audit.backtracking import suspects
from seqviz.tools.audit.comparison import Baseline, Comparison, by_stack
from seqviz.tools.audit.graph import Key, Operation, Value
from seqviz.tools.audit.operators import RECURRENT_LAYERS
from seqviz.tools.audit.runner import Feed
from seqviz.tools.audit.session import Session

_MASKED_OUT = {"softmax": 0.0, "log_softmax": -MASK_FILL}


@dataclass(frozen=True)
class Patches:
    certain: frozenset[Key] = frozenset()
    # On the line of a leak, in a later layer of a stack: patched if they turn out to leak too.
    likely: frozenset[Key] = frozenset()

    def __or__(self, other: "Patches") -> "Patches":
        return Patches(self.certain | other.certain, self.likely | other.likely)

    @property
    def stacks(self) -> set[Hashable]:
        return {stack for stack, _ in self.certain | self.likely}


class Patcher:
    """Observes one run of the batch."""

    def __init__(self, patches: Patches, comparison: Comparison, unfolded: Baseline) -> None:
        self._patches, self._comparison, self._unfolded = patches, comparison, unfolded
        self.patched: dict[Operation, dict[int, float]] = {}  # how far each sample was off

    @torch.no_grad()
    def __call__(self, operation: Operation, outputs: Sequence[Tensor]) -> dict[int, Tensor]:
        if operation.key not in self._patches.certain and not self._leaks_too(operation):
            return {}
        baseline = self._unfolded
        if operation.family == "random":  # with a seed, any sample's draws fit the first row
            baseline = replace(baseline, orders=baseline.orders[:1])
        whole, exact = _with_outputs(operation, outputs), Comparison(baseline)
        differences = self.patched[operation] = {}
        for wrong in exact.wrong_outputs(whole):
            for b in exact.wrong(wrong):
                differences[b] = max(differences.get(b, 0), wrong.differences[b])
        patches = {}
        for n, tensor in enumerate(outputs):
            match = exact.output(whole, n)
            # Packing leaves zeros in the padding, even where the real steps were right before.
            is_unpacked = operation.name in RECURRENT_LAYERS and n == 0
            if match and match.batch_axis is not None and (is_unpacked or exact.wrong(match)):
                start = torch.zeros_like(tensor) if is_unpacked else tensor.clone()
                patches[n] = _patched(operation, start, match)
        return patches

    def _leaks_too(self, operation: Operation) -> bool:
        if operation.key not in self._patches.likely:
            return False
        comparison = self._comparison
        harmed = {b for m in comparison.wrong_outputs(operation) for b in comparison.wrong(m)}
        return bool(harmed) and not any(suspects(comparison, operation, b) for b in harmed)


def _patched(operation: Operation, tensor: Tensor, match: Match) -> Tensor:
    dim = operation.option("dim")
    if operation.name in _MASKED_OUT and isinstance(dim, int):
        for b in match.alone:
            index = list(match.index(b))
            index[dim] = slice(None)
            tensor[tuple(index)] = _MASKED_OUT[operation.name]
    for b, alone in match.alone.items():
        tensor[match.index(b)] = alone.to(tensor)
    return tensor


def _with_outputs(operation: Operation, outputs: Sequence[Tensor]) -> Operation:
    return replace(operation, inputs={}, outputs=[Value(tensor) for tensor in outputs])


class _Enough(BaseException):
    """Ends a run early. No `except Exception` in the model catches it."""


def unfolded(session: Session, baseline: Baseline, stacks: Collection[Hashable]) -> Baseline:
    """A baseline in which these operations have whole outputs, since a patch needs them."""
    alone = []
    for reference, calls in zip(session.references, baseline.alone, strict=True):
        wanted = [operation for stack in stacks for operation in calls.get(stack, ())]
        if any(value.fold for operation in wanted for value in operation.outputs):
            session.runner.progress.begin(msg("fetching a sample's own values"))
            wanted = _run_again(session, reference.feed, stacks, len(wanted))
        alone.append(by_stack(wanted))
    return replace(baseline, alone=alone)


def _run_again(
    session: Session, feed: Feed, stacks: Collection[Hashable], count: int
) -> list[Operation]:
    kept: list[Operation] = []

    def keep(operation: Operation, outputs: Sequence[Tensor]) -> dict[int, Tensor]:
        if operation.stack in stacks:
            kept.append(_with_outputs(operation, [each.detach().clone() for each in outputs]))
        if len(kept) == count:
            raise _Enough
        return {}

    with suppress(_Enough), session.runner.temporarily():
        session.run(feed, keep)
    return kept
