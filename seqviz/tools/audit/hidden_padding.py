"""Looks for padding that a single sample still has, where no mask says so."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.runner import Run

SMALLEST_MULTIPLE = 4  # that widths are rounded up to
FIRST_OPERATIONS = 200  # among which a function pads its samples
_PADDERS = {"pad", "pad_sequence", "setitem", "tensor", "as_tensor", "cat", "stack"}


def no_reference() -> InputError:
    return InputError(
        msg(
            "Alone, the samples reach the model at one length, or still padded, as with a fixed "
            "width. Give samples of unequal length. If the width is fixed, pass a `collate_fn`, "
            "and as `alone` one that does not pad."
        )
    )


@dataclass(frozen=True)
class Padded:
    """An input that seems to be padded in the runs of single samples."""

    key: Hashable
    axis: int
    spans: Sequence[range]  # of each run's real steps
    widths: Sequence[int]
    is_a_sequence: bool  # of ids or frames, and not a row of labels or features


def _real_span(tensor: Tensor, axis: int, filler: Any, is_left: bool) -> range:
    steps = tensor.movedim(axis, 0).reshape(tensor.shape[axis], -1)
    real = (steps != filler).any(1).nonzero().flatten().tolist()
    if not real:
        return range(0)
    return range(real[0], len(steps)) if is_left else range(real[-1] + 1)


def padding_in(key: Hashable, tensors: Sequence[Tensor]) -> Padded | None:
    """Round widths, and at one end of them a run of one value."""
    if len({each.ndim for each in tensors}) > 1 or not all(each.numel() for each in tensors):
        return None
    holds_ids = any(not (t.is_floating_point() or t.is_complex()) and t.max() > 1 for t in tensors)
    for axis in range(tensors[0].ndim):
        widths = [each.shape[axis] for each in tensors]
        if math.gcd(*widths) < SMALLEST_MULTIPLE:
            continue
        # Ids and whole frames seldom repeat by chance. Zeros in a row of features or labels do.
        is_fixed = len({each.shape for each in tensors}) == 1
        is_telling = is_fixed and (holds_ids or tensors[0].numel() > widths[0])
        for edge in (-1, 0):
            for filler in {each.select(axis, edge).flatten()[0].item() for each in tensors}:
                spans = [_real_span(each, axis, filler, edge == 0) for each in tensors]
                runs = [width - len(span) for width, span in zip(widths, spans, strict=True)]
                is_usual = 2 * sum(map(bool, runs)) >= len(runs) and len(set(runs)) > 1
                if all(spans) and max(runs) > 1 and (is_telling or is_usual):
                    return Padded(key, axis, spans, widths, holds_ids or is_telling)
    return None


def _items(given: Any) -> dict[Hashable, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    return dict(enumerate(given)) if type(given) in (list, tuple) else {None: given}


def padded_inputs(alone: Sequence[Run]) -> list[Padded]:
    """Of inputs with the same widths, the one that leaves the most steps real."""
    items = [_items(run.given) for run in alone]
    found: dict[Hashable, Padded] = {}
    for key in items[0]:
        tensors = [each[key] for each in items if isinstance(each.get(key), Tensor)]
        padded = padding_in(key, tensors) if len(tensors) == len(items) else None
        if padded and not _is_masked(items, padded):
            known = found.get(tuple(padded.widths))
            if not known or sum(map(len, padded.spans)) > sum(map(len, known.spans)):
                found[tuple(padded.widths)] = padded
    return list(found.values())


def is_masked_at_one_width(alone: Sequence[Run]) -> bool:
    """Whether a mask itself says that the samples were not cut to their lengths."""
    given = (_items(run.given).get("attention_mask") for run in alone)
    masks = [mask for mask in given if isinstance(mask, Tensor) and mask.ndim == 2]
    return len({mask.shape for mask in masks}) == 1 and not all(mask.all() for mask in masks)


def _is_masked(items: Sequence[Mapping[Hashable, Any]], padded: Padded) -> bool:
    """Whether a mask of its width says that every step is real."""
    masks = [each.get("attention_mask") for each in items]
    pairs = zip(masks, padded.widths, strict=True)
    return all(isinstance(m, Tensor) and m.shape[-1] == width and m.all() for m, width in pairs)


def trimmed(padded: Padded, b: int, given: Any) -> Any:
    span = padded.spans[b]

    def trim(item: Any) -> Any:
        if not isinstance(item, Tensor) or item.shape[padded.axis :][:1] != (padded.widths[b],):
            return item
        return item.narrow(padded.axis, span.start, len(span)).contiguous()

    items = {key: trim(item) for key, item in _items(given).items()}
    if isinstance(given, Mapping):
        return items
    return tuple(items.values()) if type(given) in (list, tuple) else items[None]


def pads_itself(alone: Sequence[Run]) -> bool:
    """Whether a function that takes the samples pads even a single one."""
    by_key = [{op.key: op for op in run.recording.operations[:FIRST_OPERATIONS]} for run in alone]

    def candidates() -> Iterator[list[Tensor]]:
        for key, first in by_key[0].items():
            operations = [each[key] for each in by_key if key in each and each[key].outputs]
            if len(operations) < len(alone):
                continue
            if first.name == "embedding":
                yield [each.inputs["input",].tensor for each in operations]
            elif first.name in _PADDERS and not any(each.owner.root for each in operations):
                yield [each.outputs[0].tensor for each in operations]

    found = (padding_in(None, tensors) for tensors in candidates())
    return any(padded and (padded.is_a_sequence or _is_wide(padded)) for padded in found)


def _is_wide(padded: Padded) -> bool:
    """Wider than a row of labels or features is likely to be."""
    return min(padded.widths) >= 2 * SMALLEST_MULTIPLE
