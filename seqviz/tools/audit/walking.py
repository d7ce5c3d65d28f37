"""From a wrong value back to the operations whose inputs agree and whose outputs do not.

Walking forward would raise false alarms: `mean() * T / n` differs, and then heals.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from torch import Tensor

from seqviz.tools.audit.causes import can_leak, kind_by_name
from seqviz.tools.audit.comparing import Comparison
from seqviz.tools.audit.recording import Operation, Value
from seqviz.tools.audit.totals import (
    Weights,
    counts_padding,
    distance_of_total,
    has_padding,
    is_total,
    own_weights,
)


def _is_inexact(value: Value) -> bool:
    return value.tensor.is_floating_point() or value.tensor.is_complex()


class Walk:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self.roots: dict[Operation, set[int]] = defaultdict(set)  # with the samples that they harm
        self.totals: dict[Operation, float] = {}  # roots that harm a total, and by how much
        self.reader: dict[Operation, Operation | None] = {}  # the next one towards the output
        self._seen: set[tuple[Operation, int | None]] = set()

    def path(self, root: Operation) -> list[Operation]:
        path = [root]
        while reader := self.reader.get(path[-1]):
            path.append(reader)
        return path

    def from_sample(self, start: Operation, b: int, reader: Operation | None = None) -> None:
        waiting = [(start, reader)]
        while waiting:
            operation, reader = waiting.pop()
            if (operation, b) not in self._seen:
                self._seen.add((operation, b))
                self.reader.setdefault(operation, reader)
                earlier = self.suspects(operation, b) or self._faint_suspect(operation, b)
                waiting += [(maker, operation) for maker in earlier]
                if not earlier:
                    self.roots[operation].add(b)

    def suspects(self, operation: Operation, b: int) -> list[Operation]:
        """The makers of the nearest earlier values that differ.

        Whole numbers are looked through, since row numbers and `batch_sizes` differ by right.
        So is what has no twin: a mask that only a batch needs, or a step over the padding.
        """
        found, waiting, seen = [], [operation], {operation}
        while waiting:
            reader = waiting.pop()
            for slot, value in reader.inputs.items():
                gap = self._comparison.gap(reader, slot, b) if value.makers else 0
                if gap is not None and gap <= self._comparison.rounding:
                    continue
                if gap is not None and _is_inexact(value):
                    found.append(value.makers[-1])
                else:
                    waiting += [maker for maker in value.makers if maker not in seen]
                    seen.update(value.makers)
        return found

    def _faint_suspect(self, operation: Operation, b: int) -> list[Operation]:
        """An innocent operation may magnify a difference that passed for rounding."""
        gaps = {
            value: self._comparison.gap(operation, slot, b) or 0
            for slot, value in operation.inputs.items()
            if value.makers and _is_inexact(value)
        }
        worst = max(gaps, key=gaps.__getitem__, default=None)
        made = (self._comparison.output(operation, n) for n in range(len(operation.outputs)))
        harm = max((match.gaps.get(b, 0) for match in made if match), default=0)
        gain = 10 if can_leak(operation) else 300
        return [worst.makers[-1]] if worst and gaps[worst] * gain > harm else []

    def from_total(
        self, value: Value, alone: Mapping[int, Tensor], weights: Sequence[Weights] = ()
    ) -> bool:
        """Whether a loss or a metric is sound: made of the lone ones, or of sound totals."""
        comparison = self._comparison
        operation = value.makers[-1] if value.makers else None
        twins = comparison.twins(operation) if operation else {}
        weights = [own_weights(twins), *weights] if twins else weights
        difference, gap = distance_of_total(value.tensor, alone, weights)
        if gap <= comparison.rounding or not operation:
            return True
        if (operation, None) in self._seen:
            return operation not in self.reader
        self._seen.add((operation, None))

        is_sound, orders = True, set()
        for slot, given in operation.inputs.items():
            lone = {b: v.tensor for b, v in comparison.lone_inputs(operation, slot).items()}
            if is_total(given.tensor, lone, len(comparison.samples)):
                is_sound &= self.from_total(given, lone)
            elif match := comparison.input(operation, slot):
                orders |= {match.order} if match.batch_axis is not None else set()
        for b in comparison.samples if orders or len(twins) < len(comparison.samples) else ():
            for maker in self.suspects(operation, b):
                if self._is_by_sample(maker):
                    self.from_sample(maker, b, operation)
                    is_sound = False
        is_wrong = has_padding(comparison, operation) or counts_padding(operation, twins)
        is_wrong |= kind_by_name(operation) == "loss"  # as when (B, 1) meets (B,)
        if is_sound and twins and (is_wrong or len(orders) > 1):
            name = "sum" if operation.option(3, "reduction") == "sum" else operation.name
            if orders:
                difference, _ = distance_of_total(value.tensor, alone, weights, name)
            self.totals[operation], is_sound = difference, False
        if not is_sound:
            self.reader.setdefault(operation, None)
        return is_sound

    def _is_by_sample(self, operation: Operation) -> bool:
        twins, made = self._comparison.twins(operation), operation.outputs[0].tensor
        lone = {b: twin.outputs[0].tensor for b, twin in twins.items() if twin.outputs}
        return not is_total(made, lone, len(self._comparison.samples))
