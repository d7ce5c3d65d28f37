"""A recorded batch beside the single runs: which operations correspond, and which values agree."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from seqviz.tools.audit.alignment import Match, Order, line_up
from seqviz.tools.audit.graph import Operation, Slot, Value
from seqviz.tools.audit.memory import in_fold
from seqviz.tools.audit.placing import Placing

FAR_OFF = 0.1

Counterparts = Mapping[int, Operation]  # the same operation in each sample's own run
Calls = Mapping[Hashable, Sequence[Operation]]  # by call stack


def by_stack(operations: Sequence[Operation]) -> Calls:
    calls = defaultdict(list)
    for operation in operations:
        calls[operation.stack].append(operation)
    return dict(calls)


def _is_sorting(value: Value, count: int) -> bool:
    """Whether it is the indices that sort the rows of a batch."""
    tensor, producer = value.tensor, value.producers[0]
    if producer.name not in ("sort", "argsort"):
        return False
    is_indices = value is producer.outputs[-1] and tensor.shape == (count,)
    return is_indices and sorted(tensor.tolist()) == list(range(count))


@dataclass(frozen=True)
class Baseline:
    """What every run of the batch is held against."""

    alone: Sequence[Calls]
    placing: Placing
    repeats: Mapping[Hashable, int]  # of each stack, in the batch
    orders: tuple[Order, ...]  # of the rows, that count as agreeing
    rounding: float
    unharmed: frozenset[int] = frozenset()  # samples without padding, whose outputs are right

    @classmethod
    def of(
        cls,
        batch: Sequence[Operation],
        alone: Sequence[Sequence[Operation]],
        placing: Placing,
        rounding: float,
    ) -> "Baseline":
        given, lengths = placing.order, placing.lengths or [0] * len(alone)
        orders = [given, tuple(range(len(alone))), tuple(sorted(given, key=lambda b: -lengths[b]))]
        for value in (value for operation in batch for value in operation.outputs):
            if _is_sorting(value, len(alone)):
                orders.append(tuple(given[row] for row in value.tensor.tolist()))
        repeats = {stack: len(calls) for stack, calls in by_stack(batch).items()}
        calls = [by_stack(each) for each in alone]
        return cls(calls, placing, repeats, tuple(dict.fromkeys(orders)), rounding)


class Comparison:
    """Of one run of the batch. It only remembers what it has worked out."""

    def __init__(self, baseline: Baseline) -> None:
        self.baseline, self.samples = baseline, range(len(baseline.alone))
        self.placing, self.rounding = baseline.placing, baseline.rounding
        self._matches: dict[Hashable, Match | None] = {}
        self._counterparts: dict[Operation, Counterparts] = {}

    def match_values(self, value: Value, alone: Mapping[int, Value]) -> Match | None:
        key = (value, *alone.items())
        if key not in self._matches:
            singles = {b: in_fold(each, value.fold) for b, each in alone.items()}
            tensors = {b: tensor for b, tensor in singles.items() if tensor is not None}
            is_alike = len(tensors) == len(alone)
            self._matches[key] = self._match(value.tensor, tensors) if is_alike else None
        return self._matches[key]

    def _match(self, found: Tensor, alone: Mapping[int, Tensor]) -> Match | None:
        """What is far off for an unharmed sample is not lined up, as tokens sorted by expert."""
        match = line_up(found, alone, self.placing, self.baseline.orders, self.rounding)
        gaps = (match.gaps.get(b, 0) for b in self.baseline.unharmed) if match else ()
        return None if any(gap > FAR_OFF for gap in gaps) else match

    def wrong(self, match: Match | None) -> list[int]:
        return [b for b, gap in match.gaps.items() if gap > self.rounding] if match else []

    def is_in_loop(self, operation: Operation) -> bool:
        """Whether it runs more often for longer samples, so once a step."""
        counts = {len(calls.get(operation.stack, ())) for calls in self.baseline.alone}
        return len(counts - {0}) > 1

    def counterparts(self, operation: Operation) -> Counterparts:
        if operation not in self._counterparts:
            options = list(self._possible_counterparts(operation))

            def agreement(option: Counterparts) -> int:
                match = self._output(operation, 0, option) if operation.outputs else None
                return len(match.gaps) - len(self.wrong(match)) if match else 0

            best = max(options, key=agreement) if options[1:] else options[0]
            self._counterparts[operation] = best
        return self._counterparts[operation]

    def _possible_counterparts(self, operation: Operation) -> Iterator[Counterparts]:
        calls = [each.get(operation.stack, []) for each in self.baseline.alone]
        total, repeat = self.baseline.repeats.get(operation.stack, 0), operation.repeat
        if total == sum(map(len, calls)) and sum(map(bool, calls)) > 1:  # a loop over the rows
            for order in self.baseline.orders:
                yield dict([(b, call) for b in order for call in calls[b]][repeat : repeat + 1])
            return
        yield {b: own[repeat] for b, own in enumerate(calls) if repeat < len(own)}
        if self.is_in_loop(operation):  # it may run backwards, or over left padding
            left = total - repeat
            yield {b: own[-left] for b, own in enumerate(calls) if 0 < left <= len(own)}

    def output(self, operation: Operation, n: int) -> Match | None:
        return self._output(operation, n, self.counterparts(operation))

    def _output(self, operation: Operation, n: int, counterparts: Counterparts) -> Match | None:
        count = len(operation.outputs)
        alone = {b: own.outputs[n] for b, own in counterparts.items() if len(own.outputs) == count}
        return self.match_values(operation.outputs[n], alone)

    def wrong_outputs(self, operation: Operation) -> list[Match]:
        """Those that differ, and in which each sample has cells of its own."""
        matches = (self.output(operation, n) for n in range(len(operation.outputs)))
        return [m for m in matches if m and self.wrong(m) and m.batch_axis is not None]

    def inputs_alone(self, operation: Operation, slot: Slot) -> dict[int, Value]:
        counterparts = self.counterparts(operation).items()
        return {b: own.inputs[slot] for b, own in counterparts if slot in own.inputs}

    def input(self, operation: Operation, slot: Slot) -> Match | None:
        value, alone = operation.inputs[slot], self.inputs_alone(operation, slot)
        is_weight = not value.producers and all(v.tensor is value.tensor for v in alone.values())
        return None if is_weight else self.match_values(value, alone)

    def gap(self, operation: Operation, slot: Slot, b: int) -> float | None:
        """How far an input is from what sample `b` has there alone. None if that is unknown."""
        if operation.name == "scaled_dot_product_attention" and slot in (("query",), ("key",)):
            scores = self._scores(operation)
            if scores and scores.gaps.get(b, 1) <= self.rounding:
                return 0.0
        if (match := self.input(operation, slot)) and b in match.gaps:
            return match.gaps[b]
        value = operation.inputs[slot]
        for each in value.producers:
            if value in each.outputs and (match := self.output(each, each.outputs.index(value))):
                return match.gaps.get(b)
        return None

    def _scores(self, attention: Operation) -> Match | None:
        """Rotary positions change queries and keys, and leave their products alone."""

        def scores(operation: Operation) -> Tensor:
            query, key = (operation.inputs[name,].tensor.float() for name in ("query", "key"))
            return query[:, :1] @ key[:, :1].mT if query.ndim == 4 else query @ key.mT

        if attention not in self._matches:
            alone = {b: scores(own) for b, own in self.counterparts(attention).items()}
            self._matches[attention] = self._match(scores(attention), alone)
        return self._matches[attention]
