"""Tells which kind of leak an operation is. `advice.py` has the words for each kind."""

import math
import re

from seqviz.tools.audit.comparing import Comparison
from seqviz.tools.audit.lining_up import Match
from seqviz.tools.audit.recording import Operation
from seqviz.tools.audit.steadying import RECURRENT
from seqviz.tools.audit.totals import counts_padding

_BY_NAME = {
    "recurrence": r"(lstm|gru|rnn_tanh|rnn_relu)(_cell)?",
    "packing": r"pack_padded_sequence|pad_packed_sequence",
    "convolution": r"conv(_transpose)?\dd|conv_tbc|convolution",
    "window": r"(max|avg|lp)_pool\dd.*|unfold|pad|stft",
    "mean": r"mean|nanmean|adaptive_avg_pool\dd|embedding_bag",
    "max": r"a?max|a?min|arg(max|min)|adaptive_max_pool\dd.*|topk|median|sort|logsumexp",
    "sum": r"sum|nansum|cumsum|prod|matmul|b?mm|baddbmm|einsum|norm|linalg_\w*norm|normalize",
    "softmax": r"(log_)?softmax",
    "attention": r"scaled_dot_product_attention|multi_head_attention_forward",
    "normalisation": r"(group|instance|layer|rms)_norm|(std|var)(_mean)?",
    "batch_norm": r"batch_norm",
    "positions": r"embedding",
    "indexing": r"getitem|select|narrow|gather|index_select|take_along_dim|unbind|chunk|split",
    "reshaping": r"view|view_as|reshape|reshape_as|flatten|unflatten|repeat|tile|cat|stack",
    "loss": r"\w*_loss|\w*cross_entropy\w*|kl_div",
    "script": r"script",
    "outside": r"return|tensor|as_tensor|from_numpy",
    "other": r"flip|roll|interpolate|fft_\w+|pad_sequence",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _BY_NAME.items()}
# They work within each token when they do not leak, and then only pass a difference on.
_MOSTLY_HARMLESS = {"layer_norm", "rms_norm", "getitem", "view", "reshape", "cat", "matmul"}
_ALONG_A_DIM = ("mean", "max", "sum", "softmax", "normalisation")
_OVER_TIME = ("recurrence", "convolution", "window", *_ALONG_A_DIM)


def kind_by_name(operation: Operation) -> str | None:
    return next((k for k, pattern in _PATTERNS.items() if pattern.fullmatch(operation.name)), None)


def can_leak(operation: Operation) -> bool:
    return kind_by_name(operation) is not None and operation.name not in _MOSTLY_HARMLESS


def kind_of(comparison: Comparison, operation: Operation, difference: float, is_total: bool) -> str:
    kind, twins = kind_by_name(operation), comparison.twins(operation)
    given = {slot: m for slot in operation.inputs if (m := comparison.input(operation, slot))}
    by_sample = [match for match in given.values() if match.batch_axis is not None]
    if len({match.order for match in by_sample}) > 1 and kind in ("loss", "reshaping", None):
        return "order"
    if is_total or kind == "loss":
        return "loss"
    if comparison.is_in_loop(operation):
        return "loop"
    if comparison.orders != comparison.any_order:
        return "order"
    if (first := given.get((0,))) and _works_across_rows(operation, kind, first):
        return "batch_first" if kind in ("recurrence", "attention") else "across"
    if difference == math.inf and any(v.tensor.isnan().any() for v in operation.inputs.values()):
        return "nan"
    if comparison.placing.is_concatenated and kind in ("attention", "softmax"):
        return "blocks"
    if comparison.placing.is_concatenated and kind in _OVER_TIME:
        return "concatenated"
    if (
        operation.name in RECURRENT
        and (1,) in operation.inputs
        and operation.option(4, "") in (True, False)
    ):
        return "packing"
    if kind:
        return kind
    if len({_starts(match) for match in given.values()} - {()}) > 1:
        is_mask = (set(operation.inputs[slot].tensor.unique().tolist()) <= {0, 1} for slot in given)
        return "mask" if any(is_mask) else "positions"
    if counts_padding(operation, twins) or any(map(comparison.wrong, by_sample)):
        return "length"
    return "across" if len({match.batch_axis for match in by_sample}) > 1 else "other"


def _starts(match: Match) -> tuple[int, ...]:
    if match.time_axis is None:
        return ()
    return tuple(span[0] for span in match.axes[match.time_axis].spans.values() if span)


def _works_across_rows(operation: Operation, kind: str | None, first: Match) -> bool:
    axis = first.batch_axis
    if axis is None or first.axes[axis].is_time:
        return False
    if operation.name in RECURRENT:
        return axis == int(bool(operation.option(8, "batch_first")))
    if operation.name == "multi_head_attention_forward":
        return axis == 0
    if kind not in _ALONG_A_DIM or re.search("norm|pool|mm|matmul|einsum|bag", operation.name):
        return False
    dim = operation.option(1, "dim", operation.options.get(("axis",)))
    dims = dim if isinstance(dim, list | tuple) else [dim]
    return any(not isinstance(each, int) or each % len(first.axes) == axis for each in dims)
