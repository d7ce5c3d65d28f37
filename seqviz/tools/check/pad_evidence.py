"""What the pad values in a tensor say about its lengths and its layout.

All of it is inference. A real token may equal the pad value, so only the padding that runs to the
end of a row counts, and a pad value inside a sequence proves nothing.
"""

import torch
from torch import Tensor

from seqviz.tools.check.arguments import PackCall


def apparent_lengths(is_padding: Tensor) -> list[int]:
    """For each row, the position just after its last token."""
    trailing = is_padding.flip(1).cumprod(dim=1).sum(dim=1)
    return (is_padding.shape[1] - trailing).tolist()


def is_left_padded(call: PackCall) -> bool:
    """Every row has its padding in front, and some row has a token past its length."""
    if call.is_padding is None or call.lengths is None:
        return False
    from_the_right = apparent_lengths(call.is_padding.flip(1))
    from_the_left = apparent_lengths(call.is_padding)
    rows = list(zip(call.lengths, from_the_right, from_the_left, strict=False))
    return all(right <= length for length, right, _ in rows) and any(
        left > length for length, _, left in rows
    )


def has_other_padding(call: PackCall) -> bool:
    """The lengths fit exactly, but the rows are filled up with some other value."""
    if call.is_padding is None or call.lengths is None:
        return False
    short = [b for b, length in enumerate(call.lengths) if length < call.steps]
    # One spare cell is no pattern: it may as well be a token that was cut off.
    if sum(call.steps - call.lengths[b] for b in short) < 2 or call.is_padding[short[0], -1]:
        return False
    return apparent_lengths(call.cells_equal_to(call.rows[short[0], -1])) == call.lengths


def has_axes_swapped(call: PackCall) -> bool:
    """The call makes more sense with the other `batch_first`."""
    other = call.flipped
    if call.count != other.size:
        return False
    if call.count != call.size:
        return _misfits(other) <= _misfits(call)
    # A square tensor: the shapes agree either way, so only the values can tell.
    if call.is_padding is None or other.is_padding is None:
        return False
    return _misfits(other) == 0 < _misfits(call) and _holes(other) <= _holes(call)


def _misfits(call: PackCall) -> int:
    """How many lengths disagree with the row that they are paired with."""
    lengths = call.lengths or []
    if call.is_padding is None:
        return sum(length > call.steps for length in lengths[: call.size])
    if is_left_padded(call) and max(lengths) <= call.steps:
        return 0
    return sum(a != b for a, b in zip(lengths, apparent_lengths(call.is_padding), strict=False))


def _holes(call: PackCall) -> int:
    """How many pad values this reading has to take for real tokens."""
    assert call.is_padding is not None
    is_padding = call.is_padding.flip(1) if is_left_padded(call) else call.is_padding
    return sum(apparent_lengths(is_padding)) - int(torch.count_nonzero(~is_padding))
