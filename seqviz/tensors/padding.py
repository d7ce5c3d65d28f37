"""A ragged list becomes a rectangle: `pad_sequence`, the mask, and the way back."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence, unpad_sequence

from seqviz.batch import Batch
from seqviz.core.padding import length_mask
from seqviz.tensors.tensor_batch import TensorBatch


def tensors(batch: Batch) -> list[Tensor]:
    """One tensor per sequence: (L,) for ids and numbers, (L, F) for frames."""
    if isinstance(batch, TensorBatch):
        return [row.float() for row in batch.rows]
    floats = torch.float64 if batch.kind == "digits" else torch.float32
    dtype = torch.int64 if batch.is_integer else floats
    frame = (batch.features,) if batch.features else ()
    return [torch.tensor(row, dtype=dtype).reshape(len(row), *frame) for row in batch.values]


@dataclass(frozen=True)
class Padding:
    batch: Batch
    batch_first: bool
    value: int | float  # as asked for; integer tensors truncate a fraction
    side: str
    sequences: list[Tensor]
    lengths: Tensor
    padded: Tensor
    mask: Tensor  # laid out like `padded`, without the feature axis

    @property
    def rows(self) -> Tensor:
        """`padded` with the batch axis first, whatever its layout."""
        return self.padded if self.batch_first else self.padded.transpose(0, 1)

    @property
    def cells(self) -> int:
        return self.mask.numel()

    @property
    def pad_cells(self) -> int:
        return self.cells - int(self.mask.sum())

    def start(self, b: int) -> int:
        """The time index of the first token of sequence `b`."""
        return self.batch.longest - self.batch.lengths[b] if self.side == "left" else 0

    def value_is_also_real(self) -> bool:
        if not self.pad_cells:
            return False
        matches = self.padded[self.mask] == self.padded[~self.mask][0]
        return bool(matches.reshape(len(matches), -1).all(dim=1).any())

    def unpadded(self) -> list[Tensor]:
        # A clone, because `unpad_sequence` transposes a time-major argument in place.
        return unpad_sequence(self.padded.clone(), self.lengths, self.batch_first)

    def round_trip_holds(self) -> bool:
        return all(map(torch.equal, self.unpadded(), self.sequences))


def pad(
    batch: Batch, *, batch_first: bool = True, value: float | None = None, side: str = "right"
) -> Padding:
    value = batch.pad_id if value is None else value
    sequences = tensors(batch)
    lengths = torch.tensor(batch.lengths)
    padded = pad_sequence(sequences, batch_first, value, side)
    mask = length_mask(lengths, batch.longest)
    if side == "left":
        mask = mask.flip(1)
    return Padding(
        batch, batch_first, value, side, sequences, lengths, padded, mask if batch_first else mask.T
    )
