"""What the checker can find, and how it says so. The codes are public and never change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from seqviz.messages import Message, msg, msg_n
from seqviz.tools.check.arguments import Number, PackCall

Severity = Literal["error", "suspect"]
Rows = tuple[int, ...]

MAX_LISTED = 8
MAX_RANGES = 64  # enough for any rows of a batch that a page takes


@dataclass(frozen=True, repr=False)
class Finding:
    """One fault in a call. An `error` is proved by the shapes; a `suspect` rests on the values."""

    code: str
    severity: Severity
    rows: Rows  # the sequences concerned; empty when it is the call as a whole
    cause_message: Message
    fix_message: Message

    @property
    def cause(self) -> str:
        return self.cause_message.text()

    @property
    def fix(self) -> str:
        return self.fix_message.text()

    def __str__(self) -> str:
        return f"{self.severity} [{self.code}]: {self.cause} {self.fix}"

    def __repr__(self) -> str:
        return (
            f"Finding(code={self.code!r}, severity={self.severity!r}, rows={self.rows}, "
            f"cause={self.cause!r}, fix={self.fix!r})"
        )


def empty_batch(call: PackCall) -> Finding:
    cause = msg(
        "The tensor has shape {shape}, so there is nothing to pack.", shape=tuple(call.padded.shape)
    )
    return Finding("empty_batch", "error", (), cause, msg("Skip empty batches before packing."))


def lengths_shape(call: PackCall) -> Finding:
    cause = msg("`lengths` has shape {shape}, but it must be 1-D.", shape=call.lengths_shape)
    fix = msg("Give one number per sequence: `lengths.flatten()`, or `mask.sum(1)` for a mask.")
    return Finding("lengths_shape", "error", (), cause, fix)


def lengths_device(call: PackCall) -> Finding:
    cause = msg("`lengths` is on `{device}`, but must be on the CPU.", device=call.lengths_device)
    fix = msg("Pass `lengths.cpu()`. The padded tensor stays where it is.")
    return Finding("lengths_device", "error", (), cause, fix)


def lengths_reversed() -> Finding:
    cause = msg("A NumPy array was reversed with `[::-1]`, and torch cannot read such a view.")
    return Finding("lengths_reversed", "error", (), cause, msg("Pass a copy: `lengths.copy()`."))


def batch_first(call: PackCall) -> Finding:
    fix = msg("Pass `batch_first={flag}`.", flag=not call.batch_first)
    if call.count == call.size:
        cause = msg(
            "With `batch_first={flag}` the lengths do not fit the padding, but with the two axes "
            "swapped they do. The tensor is square, so torch cannot notice.",
            flag=call.batch_first,
        )
        return Finding("batch_first", "suspect", (), cause, fix)
    cause = msg(
        "With `batch_first={flag}` torch reads the shape {shape} as B={size}, T={steps}. "
        "The number of lengths, {count}, matches the other axis.",
        flag=call.batch_first,
        shape=tuple(call.padded.shape),
        size=call.size,
        steps=call.steps,
        count=call.count,
    )
    return Finding("batch_first", "error", (), cause, fix)


def length_count(call: PackCall) -> Finding:
    cause = msg_n(
        "There is {n} length for a batch of {size}.",
        "There are {n} lengths for a batch of {size}.",
        call.count,
        size=call.size,
    )
    if 0 < call.count < call.size and not call.enforce_sorted:
        cause = msg("{cause} torch silently drops the rows that have no length.", cause=cause)
    if rows := tuple(range(call.count, call.size)):
        cause = msg("{cause} That concerns {rows}.", cause=cause, rows=_named(rows))
    fix = msg("Give exactly one length per sequence, counted on this very batch.")
    return Finding("length_count", "error", rows, cause, fix)


def length_fractional(call: PackCall, rows: Rows) -> Finding:
    cause = msg(
        "A length is not a whole number: {where}. torch drops a fraction without a word.",
        where=_lengths_of(call, rows),
    )
    fix = msg("Compute lengths with integers: `//` instead of `/`, rounded as your layers round.")
    return Finding("length_fractional", "error", rows, cause, fix)


def length_not_positive(call: PackCall, rows: Rows) -> Finding:
    cause = msg("torch cannot pack a length below 1: {where}.", where=_lengths_of(call, rows))
    fix = msg(
        "If a sequence is really empty, drop it with its label, or give it a placeholder token. "
        "If it is not, correct its length."
    )
    return Finding("length_not_positive", "error", rows, cause, fix)


def tokens_not_counted(call: PackCall, rows: Rows, apparent: Sequence[int]) -> Finding:
    cause = msg(
        "torch cannot pack a length below 1: {where}, but the values suggest {found}.",
        where=_lengths_of(call, rows),
        found=_listed([apparent[b] for b in rows]),
    )
    fix = msg(
        "Correct the length, and keep the row: it holds tokens. A division may have rounded it "
        "down."
    )
    return Finding("length_not_positive", "error", rows, cause, fix)


def length_too_long(call: PackCall, rows: Rows) -> Finding:
    cause = msg(
        "A length is above T={steps}: {where}. Packing does not notice, and a later step fails.",
        steps=call.steps,
        where=_lengths_of(call, rows),
    )
    fix = msg("Whenever you truncate or downsample the tensor, do the same to the lengths.")
    return Finding("length_too_long", "error", rows, cause, fix)


def unsorted(call: PackCall, rows: Rows) -> Finding:
    cause = msg(
        "`enforce_sorted=True` needs the longest sequence first, but a length is larger than "
        "the one before it: {where}.",
        where=_lengths_of(call, rows),
    )
    fix = msg("Pass `enforce_sorted=False`. torch then sorts, and restores your order afterwards.")
    return Finding("unsorted", "error", rows, cause, fix)


def left_padding(rows: Rows) -> Finding:
    cause = msg(
        "The padding seems to be on the left in {rows}. Packing takes the first cells of a row, "
        "so it keeps padding and loses tokens.",
        rows=_named(rows),
    )
    fix = msg(
        "Pad on the right before packing, unless a sequence really starts with the pad value."
    )
    return Finding("left_padding", "suspect", rows, cause, fix)


def other_padding(call: PackCall, rows: Rows, filler: Number | None) -> Finding:
    cause = msg(
        "The rows seem to be filled up with {filler}, and not with {value}.",
        filler=msg("one repeated frame") if filler is None else filler,
        value=call.padding_value,
    )
    fix = msg("Use one pad value in all your code: lengths and masks made from another are wrong.")
    return Finding("other_padding", "suspect", rows, cause, fix)


def rows_out_of_step(call: PackCall, rows: Rows, apparent: Sequence[int]) -> Finding:
    cause = msg(
        "These are the right lengths in the wrong order: {where}, but the values suggest {found}.",
        where=_lengths_of(call, rows),
        found=_listed([apparent[b] for b in rows]),
    )
    fix = msg("Reorder rows and lengths together, or sort neither and pass `enforce_sorted=False`.")
    return Finding("rows_out_of_step", "suspect", rows, cause, fix)


def tokens_lost(call: PackCall, rows: Rows, apparent: Sequence[int]) -> Finding:
    cause = msg(
        "Tokens are cut off: {where}, but the values suggest {found}.",
        where=_lengths_of(call, rows),
        found=_listed([apparent[b] for b in rows]),
    )
    fix = msg("Take each length with `len(sequence)` before padding, after adding special tokens.")
    return Finding("tokens_lost", "suspect", rows, cause, fix)


def padding_packed(call: PackCall, rows: Rows, apparent: Sequence[int]) -> Finding:
    cause = msg(
        "Padding seems to be packed: {where}, but the values suggest {found}.",
        where=_lengths_of(call, rows),
        found=_listed([apparent[b] for b in rows]),
    )
    fix = msg(
        "Take each length with `len(sequence)` before padding. "
        "If the sequence really ends in the pad value, nothing is wrong."
    )
    return Finding("padding_packed", "suspect", rows, cause, fix)


def from_wrong_pad_id(finding: Finding, counted_by: Number, filler: Number | None) -> Finding:
    cause = msg(
        "{cause} The lengths seem to be counted with the wrong pad id, {value}.",
        cause=finding.cause_message,
        value=counted_by,
    )
    fix = msg(
        "Count the cells that are not {filler}, or better, take `len(sequence)` before padding.",
        filler=filler,
    )
    return replace(finding, cause_message=cause, fix_message=fix)


def _listed(numbers: Sequence[Number]) -> str:
    return ", ".join(map(str, numbers[:MAX_LISTED])) + (", …" if len(numbers) > MAX_LISTED else "")


def _ranges(rows: Rows) -> str:
    if len(rows) <= MAX_LISTED:
        return _listed(rows)
    runs = [
        [b for _, b in run] for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
    ]
    texts = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MAX_RANGES]]
    return ", ".join(texts + ["…"] * (len(runs) > MAX_RANGES))


def _named(rows: Rows) -> Message:
    return msg_n("row {rows}", "rows {rows}", len(rows), rows=_ranges(rows))


def _lengths_of(call: PackCall, rows: Rows) -> Message:
    assert call.lengths is not None
    return msg_n(
        "row {rows} has length {lengths}",
        "rows {rows} have lengths {lengths}",
        len(rows),
        rows=_ranges(rows),
        lengths=_listed([call.lengths[b] for b in rows]),
    )
