"""Tells which kind of leak an operation is, from what was seen of it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from torch import Tensor

from seqviz.tools.audit.alignment import Match
from seqviz.tools.audit.comparison import Comparison
from seqviz.tools.audit.graph import Operation, Place, Slot, ancestors
from seqviz.tools.audit.operators import RECURRENT_LAYERS, operator_named
from seqviz.tools.audit.references import pad_id_of
from seqviz.tools.audit.totals import counts_padding

_ALONG_A_DIM = ("mean", "max", "sum", "softmax", "normalisation")
_OVER_TIME = ("recurrence", "convolution", "window", *_ALONG_A_DIM)


@dataclass(frozen=True)
class Context:
    """What is known of the set-up, beyond its operations."""

    entry: Place
    given: Any  # what the collate made
    config: Any  # a Hugging Face model's, or None

    @property
    def keywords(self) -> Mapping[str, Any] | None:
        """The batch, where it goes to a Hugging Face model by keyword."""
        return self.given if self.config is not None and isinstance(self.given, Mapping) else None


@dataclass(frozen=True)
class Evidence:
    """An operation whose inputs agree with the single runs', and whose output does not."""

    comparison: Comparison
    context: Context
    operation: Operation
    difference: float = 0.0
    harms_a_total: bool = False

    @cached_property
    def inputs(self) -> dict[Slot, Match]:
        matches = {
            slot: self.comparison.input(self.operation, slot) for slot in self.operation.inputs
        }
        return {slot: match for slot, match in matches.items() if match}

    @property
    def first(self) -> Match | None:
        return self.inputs.get(self.operation.first_slot)

    @property
    def by_sample(self) -> list[Match]:
        return [match for match in self.inputs.values() if match.batch_axis is not None]

    @cached_property
    def ancestors(self) -> set[Operation]:
        return ancestors([self.operation])

    @property
    def pads_right(self) -> bool:
        placing = self.comparison.placing
        return bool(placing.padding_share) and not (placing.pads_left or placing.is_concatenated)


def kind_of(seen: Evidence) -> str:
    return next(filter(None, (reading(seen) for reading in _READINGS)), "other")


def _mixed_orders(seen: Evidence) -> str | None:
    is_mixed = len({match.order for match in seen.by_sample}) > 1
    return "order" if is_mixed and seen.operation.family in ("loss", "reshaping", None) else None


def _loss(seen: Evidence) -> str | None:
    return "loss" if seen.harms_a_total or seen.operation.family == "loss" else None


def _random_draws(seen: Evidence) -> str | None:
    drawn = (
        producer.family == "random" and seen.comparison.output(producer, 0) is not None
        for value in seen.operation.inputs.values()
        for producer in value.producers
    )
    return "random" if seen.operation.family == "random" or any(drawn) else None


def _generation(seen: Evidence) -> str | None:
    """The last column is read again and again, each time of a row that has grown."""
    if seen.operation.family != "indexing" or not seen.pads_right or not seen.first:
        return None
    for b, first in seen.comparison.counterparts(seen.operation).items():
        stacks = seen.comparison.baseline.alone[b].values()
        again = [calls[-1] for calls in stacks if calls[-1].code == first.code]
        if first in ancestors(again) and step_taken(seen) == "last":
            return "generation"
    return None


def _wrong_pad_id(seen: Evidence) -> str | None:
    own, batch = getattr(seen.context.config, "pad_token_id", None), pad_id_of(seen.context.given)
    if own is None or batch is None or own == batch:
        return None
    if seen.operation.family not in ("indexing", "positions"):
        return None
    # Only whole numbers lie between the test for padding and a place that is chosen by it.
    waiting = [seen.operation]
    while waiting:
        operation = waiting.pop()
        if operation.name in ("eq", "ne") and operation.option("other") == own:
            return "pad_id"
        exact = (value for value in operation.inputs.values() if not value.is_inexact)
        waiting += [producer for value in exact for producer in value.producers[-1:]]
    return None


def _loop(seen: Evidence) -> str | None:
    return "loop" if seen.comparison.is_in_loop(seen.operation) else None


def _across_rows(seen: Evidence) -> str | None:
    operation, first = seen.operation, seen.first
    axis = first.batch_axis if first else None
    if first is None or axis is None or first.axes[axis].is_time:
        return None
    if operation.name in RECURRENT_LAYERS:
        return "batch_first" if axis == int(bool(operation.option("batch_first"))) else None
    if operation.name == "multi_head_attention_forward":
        return "batch_first" if axis == 0 else None
    takes_a_dim = "dim" in operator_named(operation.name).parameters.split()
    if operation.family not in _ALONG_A_DIM or not takes_a_dim:
        return None
    dim = operation.option("dim")
    dims = dim if isinstance(dim, list | tuple) else [dim]
    is_across = any(not isinstance(each, int) or each % len(first.axes) == axis for each in dims)
    return "across" if is_across else None


def _nan(seen: Evidence) -> str | None:
    given = (value.tensor for value in seen.operation.inputs.values())
    return "nan" if seen.difference == math.inf and any(t.isnan().any() for t in given) else None


def _shared_row(seen: Evidence) -> str | None:
    if not seen.comparison.placing.is_concatenated:
        return None
    if seen.operation.family in ("attention", "softmax"):
        return "blocks"
    return "concatenated" if seen.operation.family in _OVER_TIME else None


def _wrongly_packed(seen: Evidence) -> str | None:
    return "packing" if ("batch_sizes",) in seen.operation.inputs else None


def _stride(seen: Evidence) -> str | None:
    """Under left padding, a window that skips steps falls on other ones."""
    operation, first = seen.operation, seen.first
    if operation.family not in ("convolution", "window") or not seen.comparison.placing.pads_left:
        return None
    made = seen.comparison.output(operation, 0) if operation.outputs else None
    if not first or not made or first.time_axis is None or made.time_axis is None:
        return None
    spread = [
        max(sizes) - min(sizes)
        for match in (first, made)
        for sizes in [[t.shape[match.time_axis or 0] for t in match.alone.values()]]
    ]
    return "stride" if spread[1] < spread[0] else None


def _by_family(seen: Evidence) -> str | None:
    family = seen.operation.family
    return "other" if family == "positions" and seen.pads_right else family


def _different_sides(seen: Evidence) -> str | None:
    if len({_starts(match) for match in seen.inputs.values()} - {()}) < 2:
        return None
    if any(map(_is_a_mask, seen.inputs.values())):
        return "mask"
    return None if seen.pads_right else "positions"


def _padded_length(seen: Evidence) -> str | None:
    if counts_padding(seen.operation, seen.comparison.counterparts(seen.operation)):
        return "length"
    # Of its inputs only whole numbers can differ: one for each sample, or one for each step.
    wrong = [match for match in seen.by_sample if seen.comparison.wrong(match)]
    if any(match.time_axis is None for match in wrong):
        return "length"
    return "positions" if wrong and not seen.pads_right else None


def _broadcast(seen: Evidence) -> str | None:
    return "across" if len({match.batch_axis for match in seen.by_sample}) > 1 else None


_READINGS: tuple[Callable[[Evidence], str | None], ...] = (
    _mixed_orders,
    _loss,
    _random_draws,
    _generation,
    _wrong_pad_id,
    _loop,
    _across_rows,
    _nan,
    _shared_row,
    _wrongly_packed,
    _stride,
    _by_family,
    _different_sides,
    _padded_length,
    _broadcast,
)


def _starts(match: Match) -> tuple[int, ...]:
    if match.time_axis is None:
        return ()
    return tuple(span[0] for span in match.axes[match.time_axis].spans.values() if span)


def _is_a_mask(match: Match) -> bool:
    """Alone it is the same on every step, which a mark for the first position is not."""
    values = {value for tensor in match.alone.values() for value in tensor.unique().tolist()}
    return match.time_axis is not None and values in ({0}, {1})


def step_taken(seen: Evidence) -> str | None:
    """Whether, alone, an indexing takes each sequence's "first" step or its "last"."""
    first = seen.first
    if not first or first.time_axis is None:
        return None
    axis, steps = first.time_axis, set()
    for b, own in seen.comparison.counterparts(seen.operation).items():
        length, index = first.alone[b].shape[axis], _index_along(own, axis, len(first.axes))
        if index is None:
            return None
        if length > 1:
            steps.add({0: "first", length - 1: "last"}.get(index % length))
    return steps.pop() if len(steps) == 1 else None


def _index_along(operation: Operation, axis: int, rank: int) -> int | None:
    arguments: dict[Slot, Any] = {s: v.tensor for s, v in operation.inputs.items()}
    arguments |= operation.options
    if operation.name == "getitem":
        spread = {
            slot[2]: item for slot, item in arguments.items() if slot[0] == "index" and slot[1:]
        }
        whole = arguments.get(("index",))
        items = [spread[n] for n in range(len(spread))] or whole
        items = list(items) if isinstance(items, list | tuple) else [items]
        if items[0] is Ellipsis:
            items = [None] * (rank - len(items) + 1) + items[1:]
        index = items[axis] if axis < len(items) else None
    else:
        is_along = isinstance(dim := operation.option("dim"), int) and dim % rank == axis
        index = arguments.get(("index",)) if is_along else None
    if isinstance(index, slice):
        is_one = index in (slice(-1, None), slice(None, 1), slice(0, 1))
        return (index.start or 0) if is_one else None
    if isinstance(index, Tensor):
        values = index.unique().tolist()
        return values[0] if len(values) == 1 else None
    return index if isinstance(index, int) else None
