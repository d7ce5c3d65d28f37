"""Three other ways to the same packed data."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pack_sequence

from seqviz.tensors.padding import Padding
from seqviz.tensors.torch_error import TorchError, catch_torch_error


def pack_strictly(padding: Padding) -> PackedSequence | TorchError:
    """The call with its default, `enforce_sorted=True`."""
    return catch_torch_error(
        lambda: pack_padded_sequence(padding.padded, padding.lengths, batch_first=True)
    )


def pack_sorted_by_hand(padding: Padding) -> tuple[Tensor, PackedSequence]:
    """The order chosen, and a packed sequence that knows nothing of it."""
    lengths, order = padding.lengths.sort(descending=True)
    return order, pack_padded_sequence(padding.padded[order], lengths, batch_first=True)


def pack_in_one_call(padding: Padding) -> PackedSequence:
    return pack_sequence(padding.sequences, enforce_sorted=False)


def same_values(first: PackedSequence, second: PackedSequence) -> bool:
    return torch.equal(first.data, second.data) and torch.equal(
        first.batch_sizes, second.batch_sizes
    )
