"""From a wrong value back to the operations whose inputs agree and whose outputs do not.

Going forward would raise false alarms: `mean() * T / n` differs, and is then right again.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import IntEnum

from torch import Tensor

from seqviz.tools.audit.comparison import Comparison
from seqviz.tools.audit.graph import Operation, Value
from seqviz.tools.audit.totals import (
    Weights,
    cells_counted,
    counts_padding,
    distance_of_total,
    has_padding,
    is_total,
    limit_of,
    nearest_shares,
    shares_of,
)

# How much an operation may magnify a difference in its input, before it counts as a source.
GAIN_OF_A_SUSPECT = 10  # one that mixes positions is more likely to be the source itself
GAIN_OF_A_BYSTANDER = 300  # a layer norm of nearly equal values comes close to this


class Total(IntEnum):
    """What is known of a loss or a metric. Of several, the largest holds."""

    SOUND = 0
    UNKNOWN = 1
    LEAKS = 2


def suspects(comparison: Comparison, operation: Operation, b: int) -> list[Operation]:
    """The producers of the nearest earlier values that differ.

    Whole numbers are looked through, since row numbers and `batch_sizes` differ by right.
    So is what has no counterpart: a mask that only a batch needs, or a step over the padding.
    """
    found, waiting, seen = [], [operation], {operation}
    while waiting:
        reader = waiting.pop()
        for slot, value in reader.inputs.items():
            gap = comparison.gap(reader, slot, b) if value.producers else 0
            if gap is not None and gap <= comparison.rounding:
                continue
            if gap is not None and value.is_inexact:
                found.append(value.producers[-1])
            else:
                waiting += [each for each in value.producers if each not in seen]
                seen.update(value.producers)
    return found


class Backtracking:
    """Collects the sources of one run's wrong outputs."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self.sources: dict[Operation, set[int]] = defaultdict(set)  # with the samples they harm
        self.total_sources: dict[Operation, float] = {}  # that harm a total, and by how much
        self.reader: dict[Operation, Operation | None] = {}  # the next one towards the output
        self._seen: set[tuple[Operation, int]] = set()
        self._totals: dict[Operation, Total] = {}

    def path(self, source: Operation) -> list[Operation]:
        path = [source]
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
                earlier = suspects(self._comparison, operation, b)
                earlier = earlier or self._faint_suspect(operation, b)
                waiting += [(producer, operation) for producer in earlier]
                if not earlier:
                    self.sources[operation].add(b)

    def _faint_suspect(self, operation: Operation, b: int) -> list[Operation]:
        """An innocent operation may magnify a difference that passed for rounding."""
        gaps = {
            value: self._comparison.gap(operation, slot, b) or 0
            for slot, value in operation.inputs.items()
            if value.producers and value.is_inexact
        }
        worst = max(gaps, key=gaps.__getitem__, default=None)
        made = (self._comparison.output(operation, n) for n in range(len(operation.outputs)))
        harm = max((match.gaps.get(b, 0) for match in made if match), default=0)
        gain = GAIN_OF_A_SUSPECT if operation.can_leak else GAIN_OF_A_BYSTANDER
        return [worst.producers[-1]] if worst and gaps[worst] * gain > harm else []

    def from_total(
        self, value: Value, alone: Mapping[int, Tensor], weights: Sequence[Weights] = ()
    ) -> Total:
        """A total is sound if it is made of the samples' own, or of values that are sound."""
        operation = value.producers[-1] if value.producers else None
        counterparts = self._comparison.counterparts(operation) if operation else {}
        weights = [[cells_counted(own) for own in counterparts.values()], *weights]
        if distance_of_total(value.tensor, alone, weights)[1] <= self._comparison.rounding:
            return Total.SOUND
        if not operation:
            return Total.UNKNOWN
        if operation not in self._totals:
            self._totals[operation] = self._from_inputs(operation, value.tensor, alone, weights)
        return self._totals[operation]

    def _from_inputs(
        self,
        operation: Operation,
        found: Tensor,
        alone: Mapping[int, Tensor],
        weights: Sequence[Weights],
    ) -> Total:
        comparison, count = self._comparison, len(self._comparison.samples)
        if operation.name == "grad":  # no input says how it came about
            return Total.UNKNOWN
        counterparts = comparison.counterparts(operation)
        known, orders = Total.SOUND if len(counterparts) == count else Total.UNKNOWN, set()
        for slot, given in operation.inputs.items():
            singles = {b: v.tensor for b, v in comparison.inputs_alone(operation, slot).items()}
            if is_total(given.tensor, singles, count):
                known = max(known, self.from_total(given, singles))
            elif match := comparison.input(operation, slot):
                orders |= {match.order} if match.batch_axis is not None else set()
            else:
                known = max(known, Total.UNKNOWN)
        for b in comparison.samples if orders or len(counterparts) < count else ():
            for producer in filter(self._is_by_sample, suspects(comparison, operation, b)):
                self.from_sample(producer, b, operation)
                known = Total.LEAKS
        is_wrong = has_padding(comparison, operation) or counts_padding(operation, counterparts)
        is_wrong |= operation.family == "loss"  # as when (B, 1) meets (B,)
        is_wrong &= distance_of_total(found, alone, weights)[1] > limit_of(comparison, operation)
        if known != Total.LEAKS and counterparts and (is_wrong or len(orders) > 1):
            mean, *_, total = shares_of(weights, count)
            is_sum = "sum" in (operation.name, operation.option("reduction"))
            options = [total if is_sum else mean] if orders else shares_of(weights, count)
            self.total_sources[operation] = nearest_shares(found, alone, options)[0]
            known = Total.LEAKS
        if known == Total.LEAKS:
            self.reader.setdefault(operation, None)
        return known

    def _is_by_sample(self, operation: Operation) -> bool:
        counterparts = self._comparison.counterparts(operation).items()
        alone = {b: own.outputs[0].tensor for b, own in counterparts if own.outputs}
        return not is_total(operation.outputs[0].tensor, alone, len(self._comparison.samples))
