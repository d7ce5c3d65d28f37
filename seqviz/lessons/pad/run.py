"""The padded ids go through an embedding, with whatever value they were really padded."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import embedding

from seqviz.listings.script import table_rows
from seqviz.messages import msg
from seqviz.networks.recurrent import Architecture, embedder, ids_in_use, seeded
from seqviz.tensors.padding import Padding
from seqviz.tensors.torch_error import TorchError, TorchInputError, catch_torch_error


@dataclass(frozen=True)
class SpareId:
    """A `padding_value` that is neither a token's id nor the pad id."""

    value: int
    table_rows: int | None  # None where the ids are too large for a table, so a dict stands in

    @property
    def has_row(self) -> bool:
        return self.table_rows is None or 0 <= self.value < self.table_rows


def spare_id(padding: Padding) -> SpareId | None:
    if not (padding.batch.is_integer and padding.pad_cells):
        return None
    batch, value = padding.batch, int(padding.padded[~padding.mask][0])
    return None if value in ids_in_use(batch) else SpareId(value, table_rows(batch))


def embed(padding: Padding, architecture: Architecture) -> Tensor:
    """`padding.padded` with its feature axis. Raises where `nn.Embedding` would."""
    generator, spare = seeded(architecture.seed), spare_id(padding)
    vectors_of = embedder(padding.batch, architecture, generator)
    if spare is None:
        return vectors_of(padding.padded)
    if spare.table_rows is not None:
        table = torch.empty(spare.table_rows, 1)
        found = catch_torch_error(lambda: embedding(padding.padded, table))
        if isinstance(found, TorchError):
            why = msg(
                "An embedding looks up every id, the padding too. This one has rows 0 to {last}, "
                "and so none for {value}. Pad its input with the pad id, {pad}.",
                last=spare.table_rows - 1,
                value=spare.value,
                pad=padding.batch.pad_id,
            )
            raise TorchInputError(why, found)
    x = vectors_of(padding.padded.masked_fill(~padding.mask, padding.batch.pad_id))
    x[~padding.mask] = torch.randn(architecture.embedding, generator=generator)
    return x
