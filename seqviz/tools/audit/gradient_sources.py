"""From a wrong gradient to the forward line whose backward pass first goes wrong.

The backward pass runs from the output to the parameters, so the search runs the other way: to an
operation that receives the right gradients and sends a wrong one on.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

import torch

from seqviz.tools.audit.alignment import errors
from seqviz.tools.audit.findings import Finding
from seqviz.tools.audit.gradients import GRADIENT_ROUNDING, Mismatch
from seqviz.tools.audit.graph import Operation, Slot
from seqviz.tools.audit.memory import in_fold
from seqviz.tools.audit.rounds import Round


def findings_of(first: Round, mismatch: Mismatch) -> list[Finding]:
    calls, rows = first.run.recording.backward.calls, first.comparison.samples
    is_nan = mismatch.difference == math.inf
    if mismatch.is_misweighted:
        return [first.finding(calls[0], rows, mismatch.difference, kind="accumulation")]
    # Over several backward passes only NaN can be followed, since the micro-batches do not line up.
    sources = _Trail(first, mismatch).sources() if is_nan or len(calls) <= 1 else []
    kind = "backward_nan" if is_nan else "backward"
    findings = [first.finding(each, _harmed(first), mismatch.difference, kind) for each in sources]
    unseen = calls[0] if calls else first.end([])
    return findings or [first.finding(unseen, rows, mismatch.difference, kind="gradient")]


def _harmed(first: Round) -> list[int]:
    """The samples that have padding."""
    placing = first.comparison.placing
    padded = [b for b, length in enumerate(placing.lengths) if length < placing.shape[1]]
    return padded or list(first.comparison.samples)


class _Trail:
    def __init__(self, first: Round, mismatch: Mismatch) -> None:
        self._comparison, self._mismatch = first.comparison, mismatch
        self._operations = first.run.recording.operations
        self._readers: dict[Operation, list[tuple[Operation, Slot]]] = defaultdict(list)
        for operation in self._operations:
            for slot, value in operation.inputs.items():
                if value.producers and value.is_inexact:
                    self._readers[value.producers[-1]].append((operation, slot))

    def sources(self) -> list[Operation]:
        wrong = set(self._mismatch.parameters)
        users = [
            op for op in self._operations if any(v.tensor in wrong for v in op.inputs.values())
        ]
        waiting = [reader for user in users for reader in self._wrong_senders(user)]
        found, seen = [], set(waiting)
        while waiting:
            operation = waiting.pop()
            later = set(self._wrong_senders(operation))
            waiting += later - seen
            seen |= later
            found += [] if later else [self._or_its_reader(operation)]
        # If every user of the parameter receives the right gradient, one of them is the source.
        return found or [user for user in users if len(users) == 1 or self._reads_nan(user)]

    def _or_its_reader(self, operation: Operation) -> Operation:
        """A gradient that no reader was seen to send came from a custom `autograd.Function`."""
        readers = self._readers[operation]
        is_seen = any(slot in reader.gradients for reader, slot in readers)
        return operation if is_seen or not readers else readers[0][0]

    def _wrong_senders(self, operation: Operation) -> Iterator[Operation]:
        """The nearest later operations that send it a wrong gradient."""
        waiting, seen = [operation], {operation}
        while waiting:
            for reader, slot in self._readers[waiting.pop()]:
                is_wrong = self._is_wrong(reader, slot)
                if is_wrong:
                    yield reader
                elif is_wrong is None and reader not in seen:
                    seen.add(reader)
                    waiting.append(reader)

    def _is_wrong(self, operation: Operation, slot: Slot) -> bool | None:
        """None if that is unknown. In the padding, the right gradient is 0."""
        if (sent := operation.gradients.get(slot)) is None:
            return None
        if self._mismatch.difference == math.inf:
            return not sent.tensor.isfinite().all()
        match = self._comparison.input(operation, slot)
        if not match or match.batch_axis is None:
            return None
        expected = torch.zeros_like(sent.tensor)
        for b, own in self._comparison.counterparts(operation).items():
            gradient = in_fold(own.gradients[slot], sent.fold) if slot in own.gradients else None
            if gradient is not None and b in match.alone:
                expected[match.index(b)] += (
                    gradient.reshape_as(match.alone[b]) * self._mismatch.scales[b]
                )
        limit = GRADIENT_ROUNDING * self._comparison.rounding * float(expected.abs().max())
        return float(errors(sent.tensor, expected).max()) > limit

    def _reads_nan(self, operation: Operation) -> bool:
        return any(not value.tensor.isfinite().all() for value in operation.inputs.values())
