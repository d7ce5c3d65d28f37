"""What "packing" means for a language model: sequences end to end, in rows with no padding."""

import torch
import torch.nn.functional as F
from torch import Tensor


def concatenate(sequences: list[Tensor]) -> dict[str, Tensor]:
    """One row, with the three things that keep its sequences apart."""
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    input_ids = torch.cat(sequences)
    position_ids = torch.cat([torch.arange(len(sequence)) for sequence in sequences])
    # Token t is trained to predict label t + 1, and no token may predict another sequence's first.
    labels = input_ids.masked_fill(position_ids == 0, -100)
    cu_seqlens = F.pad(lengths.cumsum(dim=0), (1, 0)).int()
    return {
        "input_ids": input_ids[None],
        "position_ids": position_ids[None],
        "labels": labels[None],
        "cu_seqlens": cu_seqlens,
    }


def block_mask(cu_seqlens: Tensor) -> Tensor:
    """(N, N), True where a token may read another: earlier, and in its own sequence."""
    sequence = torch.repeat_interleave(cu_seqlens.diff())  # 0, 0, 1, 2, 2, 2
    return (sequence[:, None] == sequence).tril()
