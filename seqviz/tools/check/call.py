"""Check a `pack_padded_sequence` call for what torch refuses, and for what it lets through."""

from collections.abc import Iterator, Sequence
from typing import Any

from numpy.typing import NDArray
from torch import Tensor

from seqviz.tools.check import findings
from seqviz.tools.check.arguments import Number, PackCall, is_whole, read_call
from seqviz.tools.check.findings import Finding
from seqviz.tools.check.pad_evidence import Padding, counted_by, find_padding, has_axes_swapped


def check(
    padded: Tensor,
    lengths: Tensor | NDArray[Any] | Sequence[float] | Sequence[Tensor],
    *,
    batch_first: bool = False,
    enforce_sorted: bool = True,
    padding_value: float | None = None,
) -> list[Finding]:
    """What is wrong with `pack_padded_sequence(padded, lengths, batch_first, enforce_sorted)`.

    Returns one finding per root cause, and an empty list for a correct call. Given
    `padding_value`, it also compares the lengths with where the padding lies. The arguments are
    never changed. Raises `InputError` if they are not a padded tensor and numbers at all.
    """
    return list(faults(read_call(padded, lengths, batch_first, enforce_sorted, padding_value)))


def faults(call: PackCall) -> Iterator[Finding]:
    if call.padded.numel() == 0:
        yield findings.empty_batch(call)
        return
    if call.lengths_device != "cpu":
        yield findings.lengths_device(call)
    if call.lengths_run_backwards:
        yield findings.lengths_reversed()
    if len(call.lengths_shape) != 1:
        yield findings.lengths_shape(call)
        if call.lengths is None:
            return
    if has_axes_swapped(call):
        yield findings.batch_first(call)
        # Judge the rest as it was meant, or this one fault would show in every row.
        call = call.flipped
    if call.count != call.size:
        yield findings.length_count(call)
    if call.lengths is not None:
        padding = None if call.padding_value is None else find_padding(call)
        yield from _length_faults(call, call.lengths, padding)
        if padding:
            yield from _value_faults(call, call.lengths, padding)


def _length_faults(
    call: PackCall, lengths: list[Number], padding: Padding | None
) -> Iterator[Finding]:
    whole = {b: length for b, length in enumerate(lengths) if is_whole(length)}
    if rows := tuple(b for b in range(len(lengths)) if b not in whole):
        yield findings.length_fractional(call, rows)
    apparent = padding.lengths if padding else []
    below_one = [b for b in whole if whole[b] < 1]
    miscounted = {b for b in below_one if b < len(apparent) and apparent[b]}
    if miscounted:
        yield findings.tokens_not_counted(call, tuple(sorted(miscounted)), apparent)
    if rows := tuple(b for b in below_one if b not in miscounted):
        yield findings.length_not_positive(call, rows)
    if rows := tuple(b for b in whole if whole[b] > call.steps):
        yield findings.length_too_long(call, rows)
    # `// 1`, because torch drops the fractions before it compares.
    rising = tuple(b for b in range(1, len(lengths)) if lengths[b] // 1 > lengths[b - 1] // 1)
    if rising and call.enforce_sorted:
        yield findings.unsorted(call, rising)


def _value_faults(call: PackCall, lengths: list[Number], padding: Padding) -> Iterator[Finding]:
    apparent = padding.lengths
    if not padding.is_stated:
        rows = tuple(b for b, length in enumerate(apparent) if length < call.steps)
        yield findings.other_padding(call, rows, padding.value)
    if rows := tuple(b for b, tokens in enumerate(padding.tokens) if tokens.start):
        yield findings.left_padding(rows)
    # An impossible length has its finding already.
    possible = [
        b for b, n in enumerate(lengths[: call.size]) if is_whole(n) and 1 <= n <= call.steps
    ]
    misfits = tuple(b for b in possible if lengths[b] != apparent[b])
    if misfits and sorted(lengths) == sorted(apparent):
        yield findings.rows_out_of_step(call, misfits, apparent)
        return
    found = []
    if rows := tuple(b for b in misfits if lengths[b] < apparent[b]):
        found.append(findings.tokens_lost(call, rows, apparent))
    if rows := tuple(b for b in misfits if lengths[b] > apparent[b]):
        found.append(findings.padding_packed(call, rows, apparent))
    if found and (value := counted_by(call, padding)) is not None:
        found = [findings.from_wrong_pad_id(each, value, padding.value) for each in found]
    yield from found
