"""The padded grid is sorted and read column by column: `pack_padded_sequence`."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from seqviz.batch import Batch
from seqviz.messages import msg
from seqviz.tensors.padding import Padding, pad
from seqviz.tensors.torch_error import TorchError, TorchInputError, catch_torch_error


@dataclass(frozen=True)
class Packing:
    padding: Padding
    packed: PackedSequence

    @property
    def batch(self) -> Batch:
        return self.padding.batch

    @cached_property
    def batch_sizes(self) -> list[int]:
        return self.packed.batch_sizes.tolist()

    @cached_property
    def order(self) -> list[int]:
        """`sorted_indices`. It is read and never predicted, as torch's sort is not stable."""
        indices = self.packed.sorted_indices
        return list(range(self.batch.size)) if indices is None else indices.tolist()

    @cached_property
    def rank(self) -> list[int]:
        """`unsorted_indices`: the sorted row of each sequence."""
        return sorted(range(self.batch.size), key=self.order.__getitem__)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each time step starts in `data`; the last entry is its length."""
        return [0, *accumulate(self.batch_sizes)]

    def index(self, b: int, t: int) -> int:
        """The row of `data` that holds `padded[b, t]`."""
        return self.offsets[t] + self.rank[b]

    def running(self, t: int) -> list[int]:
        """The sequences that have a token at step `t`, in sorted order."""
        return self.order[: self.batch_sizes[t]]

    def pack_alike(self, rows: Tensor) -> PackedSequence:
        """Pack another (B, T, ...) tensor in this batch's order."""
        lengths = self.padding.lengths[self.order]
        return self.packed._replace(data=pack_padded_sequence(rows[self.order], lengths, True).data)


def pack_rows(rows: Tensor, lengths: Tensor) -> PackedSequence:
    return pack_padded_sequence(rows, lengths, batch_first=True, enforce_sorted=False)


def pack(batch: Batch) -> Packing:
    padding = pad(batch)
    packed = catch_torch_error(lambda: pack_rows(padding.padded, padding.lengths))
    if isinstance(packed, TorchError):
        b = batch.lengths.index(0)
        raise TorchInputError(
            msg(
                "Sequence {b} (number {place} in your input) is empty. An empty sequence can be "
                "padded but not packed: remove it, or give it one token.",
                b=b,
                place=b + 1,
            ),
            packed,
        )
    return Packing(padding, packed)
