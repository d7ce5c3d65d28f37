"""The rectangle is sorted, and read column by column without its padding."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from seqviz.core.padding import pad_sequence


def pack_padded_sequence(padded: Tensor, lengths: Tensor) -> PackedSequence:
    """(B, T, *) → `data` of shape (N, *), as torch gives with `enforce_sorted=False`."""
    # Longest first, so that the rows still running at any step are the top ones.
    lengths, sorted_indices = lengths.sort(descending=True)
    rows = padded[sorted_indices]

    batch_sizes = [int((lengths > t).sum()) for t in range(int(lengths[0]))]
    columns = [rows[:running, t] for t, running in enumerate(batch_sizes)]

    unsorted_indices = sorted_indices.argsort()  # where each original row went
    data = torch.cat(columns)
    return PackedSequence(data, torch.tensor(batch_sizes), sorted_indices, unsorted_indices)


def pack_sequence(sequences: list[Tensor]) -> PackedSequence:
    """Pad, then pack."""
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    return pack_padded_sequence(pad_sequence(sequences), lengths)
