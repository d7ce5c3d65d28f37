"""A recorded batch beside the lone runs: which operations are twins, and which values agree."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from seqviz.tools.audit.lining_up import Match, Order, line_up
from seqviz.tools.audit.placing import Placing
from seqviz.tools.audit.recording import Operation, Recording, Slot, Value

# The relative difference that rounding alone can make in a deep model.
ROUNDING = {torch.float64: 1e-9, torch.float32: 1e-4, torch.float16: 1e-2, torch.bfloat16: 5e-2}
TENSOR_FLOAT = 3e-3  # CUDA runs float32 convolutions and recurrences with a shorter mantissa

Twins = Mapping[int, Operation]  # by sample


def rounding_of(tensors: Iterator[Tensor]) -> float:
    """By the coarsest type in use: under autocast, the output's own type says too little."""
    kinds = {(tensor.dtype, tensor.is_cuda) for tensor in tensors}
    found = [ROUNDING.get(dtype, 0.0) for dtype, _ in kinds]
    found += [TENSOR_FLOAT] * ((torch.float32, True) in kinds)
    return max(found, default=0.0) or ROUNDING[torch.float32]


def _by_stack(recording: Recording) -> dict[Hashable, list[Operation]]:
    calls = defaultdict(list)
    for operation in recording.operations:
        calls[operation.stack].append(operation)
    return calls


def is_sorting(value: Value, count: int) -> bool:
    """Whether it is the indices that sort the rows of a batch."""
    tensor = value.tensor
    if not value.makers or value.makers[0].name not in ("sort", "argsort"):
        return False
    is_indices = value is value.makers[0].outputs[-1] and tensor.shape == (count,)
    return is_indices and sorted(tensor.tolist()) == list(range(count))


class Comparison:
    """Holds the lone runs. The batch may be run again, and `twins` finds its operations too."""

    def __init__(self, batch: Recording, alone: Sequence[Recording], placing: Placing) -> None:
        self.placing, self.samples = placing, range(len(alone))
        self._turns = {stack: len(calls) for stack, calls in _by_stack(batch).items()}
        self._alone = [_by_stack(recording) for recording in alone]
        made = [value for operation in batch.operations for value in operation.outputs]
        self.rounding = rounding_of(value.tensor for value in made)

        given, lengths = placing.order, placing.lengths or [0] * len(alone)
        orders = [given, tuple(self.samples), tuple(sorted(given, key=lambda b: -lengths[b]))]
        for value in made:
            if is_sorting(value, len(alone)):
                orders.append(tuple(given[row] for row in value.tensor.tolist()))
        self.any_order = tuple(dict.fromkeys(orders))
        self.orders: tuple[Order, ...] = self.any_order  # those that count as agreeing
        self._matches: dict[Hashable, Match | None] = {}
        self._twins: dict[Operation, Twins] = {}

    def forget(self) -> None:
        self._matches.clear()
        self._twins.clear()

    def match(self, found: Tensor, alone: Mapping[int, Tensor], orders: Any = None) -> Match | None:
        return line_up(found, alone, self.placing, orders or self.orders, self.rounding)

    def _match(self, value: Value, alone: Mapping[int, Value]) -> Match | None:
        key = (value, self.orders, *alone.items())
        if key not in self._matches:
            self._matches[key] = self.match(value.tensor, {b: v.tensor for b, v in alone.items()})
        return self._matches[key]

    def wrong(self, match: Match | None) -> list[int]:
        return [b for b, gap in match.gaps.items() if gap > self.rounding] if match else []

    def is_in_loop(self, operation: Operation) -> bool:
        """Whether it runs more often for longer samples, so once a step."""
        counts = {len(calls.get(operation.stack, ())) for calls in self._alone}
        return len(counts - {0}) > 1

    def twins(self, operation: Operation) -> Twins:
        if operation not in self._twins:
            options = list(self._possible_twins(operation))

            def agreement(twins: Twins) -> int:
                match = self.output(operation, 0, twins) if operation.outputs else None
                return len(match.gaps) - len(self.wrong(match)) if match else 0

            self._twins[operation] = max(options, key=agreement) if options[1:] else options[0]
        return self._twins[operation]

    def _possible_twins(self, operation: Operation) -> Iterator[Twins]:
        calls = [each.get(operation.stack, []) for each in self._alone]
        total, turn = self._turns.get(operation.stack, 0), operation.turn
        if total == sum(map(len, calls)) and sum(map(bool, calls)) > 1:  # a loop over the rows
            for order in self.any_order:
                yield dict([(b, call) for b in order for call in calls[b]][turn : turn + 1])
            return
        yield {b: own[turn] for b, own in enumerate(calls) if turn < len(own)}
        if self.is_in_loop(operation):  # it may run backwards, or over left padding
            left = total - turn
            yield {b: own[-left] for b, own in enumerate(calls) if 0 < left <= len(own)}

    def output(self, operation: Operation, n: int, twins: Twins | None = None) -> Match | None:
        twins = self.twins(operation) if twins is None else twins
        outputs = len(operation.outputs)
        alone = {b: twin.outputs[n] for b, twin in twins.items() if len(twin.outputs) == outputs}
        return self._match(operation.outputs[n], alone)

    def lone_inputs(self, operation: Operation, slot: Slot) -> dict[int, Value]:
        return {b: t.inputs[slot] for b, t in self.twins(operation).items() if slot in t.inputs}

    def input(self, operation: Operation, slot: Slot) -> Match | None:
        value, alone = operation.inputs[slot], self.lone_inputs(operation, slot)
        is_weight = not value.makers and all(v.tensor is value.tensor for v in alone.values())
        return None if is_weight else self._match(value, alone)

    def gap(self, operation: Operation, slot: Slot, b: int) -> float | None:
        """How far an input is from what sample `b` has there alone. None if that is unknown."""
        if operation.name == "scaled_dot_product_attention" and slot in ((0,), (1,)):
            scores = self._scores(operation)
            if scores and scores.gaps.get(b, 1) <= self.rounding:
                return 0.0
        if (match := self.input(operation, slot)) and b in match.gaps:
            return match.gaps[b]
        value = operation.inputs[slot]
        for maker in value.makers:
            if value in maker.outputs and (match := self.output(maker, maker.outputs.index(value))):
                return match.gaps.get(b)
        return None

    def _scores(self, attention: Operation) -> Match | None:
        """Rotary positions change queries and keys, and leave their products alone."""

        def scores(operation: Operation) -> Tensor:
            query, key = (operation.inputs[n,].tensor for n in (0, 1))
            return query[:, :1] @ key[:, :1].mT if query.ndim == 4 else query @ key.mT

        if attention not in self._matches:
            twins = self.twins(attention).items()
            self._matches[attention] = self.match(
                scores(attention), {b: scores(t) for b, t in twins}
            )
        return self._matches[attention]
