"""Fits a kind's fix to the shapes and the padding that were seen, or gives none."""

from collections.abc import Callable
from pathlib import Path

from seqviz.messages import Message
from seqviz.tools.audit import advice
from seqviz.tools.audit.advice import ADVICE, Advice, filled
from seqviz.tools.audit.alignment import Match
from seqviz.tools.audit.causes import Evidence, step_taken
from seqviz.tools.audit.operators import RECURRENT_LAYERS
from seqviz.tools.audit.references import pad_id_of

_LOSES_TO = {"max": "-torch.inf", "amax": "-torch.inf", "logsumexp": "-torch.inf"}
_LOSES_TO |= {"adaptive_max_pool1d": "-torch.inf", "min": "torch.inf", "amin": "torch.inf"}
_ADD_UP = ("sum", "nansum", "cumsum", "matmul", "bmm", "norm", "linalg_norm", "linalg_vector_norm")


def advice_for(kind: str, seen: Evidence) -> Advice:
    cause, fix = ADVICE[kind]
    return Advice(cause, _FITTED[kind](seen, fix) if kind in _FITTED else fix)


def _time_axis(seen: Evidence) -> int | None:
    """The one that the operation works along, where there are two, as in attention's scores."""
    first, dim = seen.first, seen.operation.option("dim")
    if first and isinstance(dim, int) and first.axes:
        return dim % len(first.axes) if first.axes[dim].is_time else None
    return first.time_axis if first else None


def _mask_for(match: Match | None, time: int | None, tensor_rows: int | None) -> str | None:
    """`mask`, indexed so that it broadcasts against a tensor."""
    batch = match.batch_axis if match else None
    if match is None or batch is None or time is None or batch == time or tensor_rows != 1:
        return None
    index = [":" if axis in (batch, time) else "None" for axis in range(len(match.axes))]
    name = "mask" if batch < time else "mask.T"
    written = {":, :": "", ":, :, None": "[..., None]"}
    return name + written.get(", ".join(index), f"[{', '.join(index)}]")


def _masked(seen: Evidence, fix: Message | None) -> Message | None:
    first, time = seen.first, _time_axis(seen)
    batch = first.batch_axis if first else None
    # More than one row a sample means that the batch is merged with the heads.
    rows = len(first.axes[batch].spans[min(first.alone)]) if first and batch is not None else None
    mask = _mask_for(first, time, rows)
    return filled(fix, mask=mask, dim=time) if mask else None


def _recurrence(seen: Evidence, fix: Message | None) -> Message | None:
    if seen.operation.name not in RECURRENT_LAYERS:
        return None
    return filled(fix, first=bool(seen.operation.option("batch_first")))


def _loop(seen: Evidence, fix: Message | None) -> Message | None:
    """Only for a state: one that the same line made a step earlier."""
    operation = seen.operation
    calls = (calls.get(operation.stack, ()) for calls in seen.comparison.baseline.alone)
    is_state = any(each.stack == operation.stack for each in seen.ancestors)
    is_state |= operation.family == "recurrence" and any(calls)
    return fix if is_state and operation.family in ("recurrence", None) else None


def _window(seen: Evidence, fix: Message | None) -> Message | None:
    is_maximum = seen.operation.name.startswith("max_pool")
    return (is_maximum and _masked(seen, advice.FILL_FOR_POOLING)) or fix


def _mean(seen: Evidence, fix: Message | None) -> Message | None:
    is_one_axis = isinstance(seen.operation.option("dim"), int) or "1d" in seen.operation.name
    return _masked(seen, fix) if is_one_axis else None


def _max(seen: Evidence, fix: Message | None) -> Message | None:
    fill = _LOSES_TO.get(seen.operation.name.removesuffix("_with_indices"))
    return _masked(seen, filled(fix, fill=fill)) if fill else None


def _sum(seen: Evidence, fix: Message | None) -> Message | None:
    first = seen.first
    if seen.operation.name in ("matmul", "bmm"):  # only its last axis is summed over
        is_summed = (
            first and [a.is_time for a in first.axes].count(True) == 1 and first.axes[-1].is_time
        )
        return _masked(seen, fix) if is_summed else None
    return _masked(seen, fix) if seen.operation.name in _ADD_UP else None


def _attention(seen: Evidence, fix: Message | None) -> Message | None:
    """Within `transformers`, the mask is the caller's to pass. If it was, the fault is another."""
    keywords = seen.context.keywords
    if keywords and "transformers" in Path(seen.operation.place.file).parts:
        return advice.PASS_THE_MASK if keywords.get("attention_mask") is None else None
    return _masked(seen, fix) if seen.operation.family == "softmax" else fix


def first_position(seen: Evidence) -> int:
    """The row of its table of positions that a sequence starts from alone: 2, for RoBERTa."""
    producers = (each for value in seen.operation.inputs.values() for each in value.producers)
    for table in (seen.operation, *producers):
        if table.name == "embedding":
            indices = seen.comparison.inputs_alone(table, ("input",)).values()
            rows = [value.tensor.flatten().tolist() for value in indices]
            is_counting = all(row == list(range(row[0], row[0] + len(row))) for row in rows)
            if rows and is_counting and len({row[0] for row in rows}) == 1:
                return int(rows[0][0])
    return 0


def positions_from(first: int, is_concatenated: bool) -> Message | None:
    if is_concatenated:
        return filled(advice.RESTART_POSITIONS, first=first)
    return filled(ADVICE["positions"].fix, offset=f" + {first}" if first else "")


def _positions(seen: Evidence, fix: Message | None) -> Message | None:
    return positions_from(first_position(seen), seen.comparison.placing.is_concatenated)


def _indexing(seen: Evidence, fix: Message | None) -> Message | None:
    first, pads_left = seen.first, seen.comparison.placing.pads_left
    if not first or (first.batch_axis, first.time_axis) != (0, 1):
        return None
    step = step_taken(seen)
    if step == "last":
        return advice.LAST_COLUMN if pads_left else advice.LAST_OF_EACH if seen.pads_right else None
    return advice.FIRST_OF_EACH if step == "first" and pads_left else None


def _pad_id(seen: Evidence, fix: Message | None) -> Message | None:
    return filled(fix, own=seen.context.config.pad_token_id, batch=pad_id_of(seen.context.given))


def _reshaping(seen: Evidence, fix: Message | None) -> Message | None:
    first, operation = seen.first, seen.operation
    if not first:
        return None
    if operation.name in ("repeat", "tile"):
        return advice.INTERLEAVE if first.batch_axis == 0 and first.time_axis is None else None
    is_state = (first.batch_axis, first.time_axis, len(first.axes)) == (1, None, 3)
    is_recurrent = any(each.name in RECURRENT_LAYERS for each in seen.ancestors)
    return advice.BATCH_AXIS_FIRST if is_state and is_recurrent else None


def _length(seen: Evidence, fix: Message | None) -> Message | None:
    return None if seen.comparison.placing.is_concatenated else fix


def _backward(seen: Evidence, fix: Message | None) -> Message | None:
    return _masked(seen, fix) if seen.operation.name in ("sum", "nansum") else None


def _backward_nan(seen: Evidence, fix: Message | None) -> Message | None:
    """A softmax goes wrong in the rows of the padding, and not along its own axis."""
    first = seen.first
    if seen.operation.name not in ("sqrt", "rsqrt", "log", "pow", "softmax", "log_softmax"):
        return None
    mask = _mask_for(first, first.time_axis, 1) if first else None
    return filled(fix, mask=mask) if mask else None


_FITTED: dict[str, Callable[[Evidence, Message | None], Message | None]] = {
    "recurrence": _recurrence,
    "loop": _loop,
    "convolution": _masked,
    "window": _window,
    "mean": _mean,
    "max": _max,
    "sum": _sum,
    "softmax": _attention,
    "nan": _masked,
    "attention": _attention,
    "positions": _positions,
    "indexing": _indexing,
    "pad_id": _pad_id,
    "reshaping": _reshaping,
    "length": _length,
    "backward": _backward,
    "backward_nan": _backward_nan,
}
