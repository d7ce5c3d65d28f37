"""A ragged list becomes a rectangle, and back."""

import torch
from torch import Tensor


def pad_sequence(
    sequences: list[Tensor], padding_value: float = 0, padding_side: str = "right"
) -> Tensor:
    """B tensors of shape (length, *) → (B, T, *), where T is the longest length."""
    longest = max(len(sequence) for sequence in sequences)
    first = sequences[0]  # it decides the dtype, so an integer tensor truncates padding_value
    padded = first.new_full((len(sequences), longest, *first.shape[1:]), padding_value)
    for b, sequence in enumerate(sequences):
        start = longest - len(sequence) if padding_side == "left" else 0
        padded[b, start : start + len(sequence)] = sequence
    return padded


def length_mask(lengths: Tensor, steps: int) -> Tensor:
    """(B, T), True on the real tokens of right-padded rows. It never looks at the values."""
    return torch.arange(steps) < lengths[:, None]


def unpad_sequence(padded: Tensor, lengths: Tensor) -> list[Tensor]:
    """(B, T, *) → B tensors. It keeps the start of each row, so it assumes right padding."""
    return [row[:length] for row, length in zip(padded, lengths, strict=True)]
