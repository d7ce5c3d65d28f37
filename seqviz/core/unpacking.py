"""Packed data goes back into rows."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from seqviz.core.padding import unpad_sequence


def pad_packed_sequence(
    packed: PackedSequence, padding_value: float = 0, total_length: int | None = None
) -> tuple[Tensor, Tensor]:
    """(N, *) → (B, T, *) in the original order, and the lengths."""
    columns = packed.data.split(packed.batch_sizes.tolist())
    size = len(columns[0])
    steps = total_length or len(columns)  # packing forgot any spare padding
    padded = packed.data.new_full((size, steps, *packed.data.shape[1:]), padding_value)
    lengths = torch.zeros(size, dtype=torch.int64)
    for t, column in enumerate(columns):
        padded[: len(column), t] = column
        lengths[: len(column)] += 1

    if packed.unsorted_indices is None:  # the rows were never moved
        return padded, lengths
    return padded[packed.unsorted_indices], lengths[packed.unsorted_indices]


def unpack_sequence(packed: PackedSequence) -> list[Tensor]:
    """Unpack, then unpad."""
    return unpad_sequence(*pad_packed_sequence(packed))


def last_real_step(output: Tensor, lengths: Tensor) -> Tensor:
    """(B, T, H) → (B, H). `output[:, -1]` would be padding for every short row."""
    return output[torch.arange(len(output)), lengths - 1]
