"""A pasted call, checked, really packed, marked cell by cell, and corrected."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence

from seqviz.batch import MAX_CELLS, MAX_INTEGER, InputError, Value, check_size, format_value
from seqviz.messages import msg
from seqviz.tensors.torch_error import TorchError, catch_torch_error
from seqviz.tools.check.arguments import Number, PackCall, read_call
from seqviz.tools.check.call import faults
from seqviz.tools.check.findings import Finding
from seqviz.tools.check.pad_evidence import evident_filler, find_padding

Mark = Literal["token", "padding", "lost", "kept"]

# (is a real token, is packed) → mark
MARKS: dict[tuple[bool, bool], Mark] = {
    (True, True): "token",
    (True, False): "lost",
    (False, True): "kept",
    (False, False): "padding",
}
_ABOUT_FILLER = ("left_padding", "other_padding")
_MOVE = re.compile(
    r"\.(?P<method>cuda|cpu|tolist|numpy)[(.]"
    r"|(?:\bdevice ?= ?|\.to\( ?(?!dtype|torch\.(?!device)))"
    r"(?:torch\.device\()?[\"']?(?P<device>[\w.:]{1,40})"
)


@dataclass(frozen=True)
class Cell:
    value: Value
    mark: Mark

    @property
    def text(self) -> str:
        return format_value(self.value)


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...]
    shape: tuple[int, ...]  # of the tensor as pasted
    grid: tuple[tuple[Cell, ...], ...]  # [b][t], as torch reads the tensor
    lengths: tuple[Number, ...]  # as given: there may be more or fewer than rows
    wrong_lengths: frozenset[int]  # the rows whose length a finding names
    packed: str | TorchError  # the repr of what torch returns
    # A script that leaves the right `packed`. None if nothing is wrong, or if it would be a guess.
    correction: str | None
    padding_value: Number | None  # as given, or else as the values suggest

    @property
    def has_padding(self) -> bool:
        return any(cell.mark in ("padding", "kept") for row in self.grid for cell in row)


def device_in(pasted: str) -> str:
    """Where a pasted tensor lives. A list of tensors is copied to the CPU, wherever they are."""
    code = re.sub("#.*", "", pasted)
    moves = list(_MOVE.finditer(code))
    if not moves or ("]" in code[moves[-1].end() :] and "[" not in code[moves[-1].end() :]):
        return "cpu"
    return moves[-1]["device"] or ("cuda" if moves[-1]["method"] == "cuda" else "cpu")


def review(
    padded: Sequence[Any],
    lengths: Sequence[Number],
    *,
    batch_first: bool = False,
    enforce_sorted: bool = True,
    padding_value: Number | None = None,
    lengths_device: str = "cpu",
) -> Review:
    values = _rectangle(padded)
    call = read_call(torch.tensor(values), lengths, batch_first, enforce_sorted, padding_value)
    call = replace(call, lengths_device=lengths_device)
    given = _bounded_lengths(call)
    if padding_value is None:
        call = replace(call, padding_value=evident_filler(call))
    findings = tuple(faults(call))

    meant = call.flipped if any(each.code == "batch_first" for each in findings) else call
    tokens = _tokens(meant, given)
    is_real = torch.tensor([[t in span for t in range(meant.steps)] for span in tokens])
    rows = values if batch_first else list(zip(*values, strict=True))
    are_lengths_usable = all(given) and [len(span) for span in tokens] == given
    is_correctable = call.padding_value is not None or are_lengths_usable

    def pack() -> str:
        # Packing slices, so a wrong length is harmless here. An RNN would trust the result.
        device = "cpu" if lengths_device == "cpu" else "meta"
        as_tensor = torch.tensor(given, dtype=torch.float64, device=device)
        return repr(
            pack_padded_sequence(call.padded.to(device), as_tensor, batch_first, enforce_sorted)
        )

    return Review(
        findings,
        tuple(call.padded.shape),
        _marked(rows, is_real if meant is call else is_real.T, given),
        tuple(given),
        frozenset(b for each in findings if each.code not in _ABOUT_FILLER for b in each.rows),
        catch_torch_error(pack),
        _correction(values, meant, tokens) if findings and is_correctable else None,
        call.padding_value,
    )


def _rectangle(padded: Sequence[Any]) -> list[list[Any]]:
    """`padded` as rows of numbers or of frames, measured before anything is allocated."""
    if not isinstance(padded, list | tuple) or not all(isinstance(r, list | tuple) for r in padded):
        raise InputError(msg("A padded tensor is a list of rows, such as `[[4, 5], [7, 0]]`."))
    for index, row in enumerate(padded):
        if len(row) != len(padded[0]):
            raise InputError(
                msg(
                    "Row {index} has length {found}, but row 0 has length {first}. "
                    "Paste the tensor after padding, when all rows are equally long.",
                    index=index,
                    found=len(row),
                    first=len(padded[0]),
                )
            )
    cells = [cell for row in padded for cell in row]
    widths = {len(cell) if isinstance(cell, list | tuple) else None for cell in cells}
    if len(widths) > 1 or 0 in widths:
        raise InputError(msg("Every cell must be one number, or a frame of the same width."))
    width = next(iter(widths), None)
    # `batch_first` may be the very mistake, so the tensor need only fit one way round.
    short, long = sorted((len(padded), len(padded[0]) if padded else 0))
    check_size([long] * short, width or 1)

    numbers = [number for cell in cells for number in cell] if width else cells
    if not all(_is_number(number) for number in numbers):
        raise InputError(msg("The padded tensor must have 2 or 3 axes, and hold only numbers."))
    kind = int if all(isinstance(number, int) for number in numbers) else float
    return [[tuple(map(kind, cell)) if width else kind(cell) for cell in row] for row in padded]


def _is_number(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) <= MAX_INTEGER)


def _bounded_lengths(call: PackCall) -> list[Number]:
    """torch allocates `batch_sizes` by the largest length, however small the tensor is."""
    if call.lengths is None or len(call.lengths_shape) != 1:
        raise InputError(msg("Give the lengths as one flat list, such as `[2, 1, 3]`."))
    if call.count > MAX_CELLS or not all(abs(length) <= MAX_CELLS for length in call.lengths):
        raise InputError(
            msg("Give at most {limit:,} lengths, each a number within ±{limit:,}.", limit=MAX_CELLS)
        )
    return call.lengths


def _tokens(call: PackCall, given: list[Number]) -> list[range]:
    """Where each row's tokens are: by the padding if it is known, else by the lengths."""
    if call.padding_value is not None and (padding := find_padding(call)):
        return padding.tokens
    guesses = [math.ceil(length) for length in given] + [call.steps] * call.size
    return [range(min(max(length, 0), call.steps)) for length in guesses[: call.size]]


def _marked(
    rows: Sequence[Sequence[Value]], is_real: Tensor, lengths: list[Number]
) -> tuple[tuple[Cell, ...], ...]:
    taken = [int(length) for length in lengths] + [0] * len(rows)
    real = is_real.tolist()
    return tuple(
        tuple(Cell(value, MARKS[real[b][t], t < taken[b]]) for t, value in enumerate(row))
        for b, row in enumerate(rows)
    )


def _correction(values: list[list[Any]], call: PackCall, tokens: list[range]) -> str:
    lengths, starts = [len(span) for span in tokens], [span.start for span in tokens]
    axis = 0 if call.batch_first else 1
    rows = [str([list(c) if isinstance(c, tuple) else c for c in row]) for row in values]
    lines = ["import torch", "from torch.nn.utils.rnn import pack_padded_sequence", ""]
    if names := [name for name in ("inf", "nan") if any(name in row for row in rows)]:
        lines[:0] = [f"from math import {', '.join(names)}", ""]
    lines += ["padded = torch.tensor([", *(f"    {row}," for row in rows), "])"]
    if lengths != call.lengths:
        lines += [
            "# Counted from the values, which misses an end token that equals the padding.",
            "# In your own code, take the lengths before padding.",
        ]
    lines.append(f"lengths = torch.tensor({lengths})")
    if any(starts):
        lines += [
            "# Move the tokens to the front, and the padding behind them.",
            f"rows = zip(padded.unbind({axis}), {starts})",
            f"padded = torch.stack([row.roll(-start, 0) for row, start in rows], dim={axis})",
        ]
    if not any(lengths):
        lines += ["# Every sequence is empty: keep one cell of each.", "lengths += 1"]
    elif not all(lengths):
        lines += [
            "# Drop the empty sequences. Drop their labels too.",
            "keep = lengths > 0",
            f"padded, lengths = padded[{':, ' * axis}keep], lengths[keep]",
        ]
    is_sorted = all(a >= b for a, b in pairwise(filter(None, lengths)))
    flags = f"batch_first={call.batch_first}, enforce_sorted={call.enforce_sorted and is_sorted}"
    passed = "lengths" if call.lengths_device == "cpu" else "lengths.cpu()"
    lines += ["packed = pack_padded_sequence(", f"    padded, {passed}, {flags}", ")"]
    return "\n".join([*lines, "print(packed)", ""])
