"""From packed output back to rows, and to the right last state: `pad_packed_sequence`."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence, unpack_sequence

from seqviz.batch import Batch, InputError, check_size
from seqviz.core.unpacking import last_real_step
from seqviz.messages import msg
from seqviz.networks.recurrent import Architecture, build_network, run_packed, top_layer
from seqviz.tensors.packing import Packing, pack, pack_rows
from seqviz.tensors.torch_error import TorchError, TorchInputError, catch_torch_error


@dataclass(frozen=True)
class Unpacking:
    packing: Packing
    architecture: Architecture
    batch_first: bool
    value: float
    total_length: int | None
    output: PackedSequence
    h_n: Tensor
    unpacked: Tensor
    head: nn.Linear | None = None  # the reviewer's

    @property
    def rows(self) -> Tensor:
        """`unpacked` with the batch axis first, whatever its layout."""
        return self.unpacked if self.batch_first else self.unpacked.transpose(0, 1)

    @property
    def final(self) -> Tensor:
        return top_layer(self.h_n, self.architecture.directions)

    @property
    def at_length(self) -> Tensor:
        """`output[b, length - 1]` for every b."""
        return last_real_step(self.rows, self.packing.padding.lengths)

    @property
    def last_column(self) -> Tensor:
        return self.rows[:, -1]

    def pieces(self) -> list[Tensor]:
        return unpack_sequence(self.output)

    def is_in_output(self, row: int) -> bool:
        """Whether `h_n[row]` equals the cells of `output` where its direction ends."""
        hidden = self.architecture.hidden
        is_reverse = row % self.architecture.directions == 1
        ends = self.rows[:, 0, hidden:] if is_reverse else self.at_length[:, :hidden]
        return torch.equal(self.h_n[row], ends)


def unpack(
    batch: Batch,
    architecture: Architecture,
    *,
    batch_first: bool = True,
    value: float = 0.0,
    total_length: int | None = None,
) -> Unpacking:
    packing = pack(batch)
    if total_length is not None and total_length > batch.longest:
        try:
            check_size([total_length] * batch.size)
        except InputError as error:
            raise InputError(
                msg("`total_length={n}` is too large. {why}", n=total_length, why=error.message)
            ) from error
    network = build_network(batch, architecture)
    output, h_n = run_packed(network, packing.packed)
    pair = catch_torch_error(lambda: pad_packed_sequence(output, batch_first, value, total_length))
    if isinstance(pair, TorchError):
        raise TorchInputError(
            msg(
                "`total_length` can only add padding; it never cuts. Clear it, or make it at "
                "least {longest}.",
                longest=batch.longest,
            ),
            pair,
        )
    found = (output, h_n, pair[0], network.head)
    return Unpacking(packing, architecture, batch_first, value, total_length, *found)


@dataclass(frozen=True)
class RoundTrip:
    """The input, padded one column too wide, then packed and unpacked."""

    wide: Tensor
    back: Tensor
    holds: bool  # `back` equals the input as `pad_sequence` made it
    holds_with_total_length: bool  # and `total_length` gives `wide` again


def round_trip(packing: Packing) -> RoundTrip:
    padding = packing.padding
    spare = torch.full_like(padding.padded[:, :1], padding.value)
    wide = torch.cat([padding.padded, spare], dim=1)
    packed = pack_rows(wide, padding.lengths)
    back, _ = pad_packed_sequence(packed, True, padding.value)
    full, _ = pad_packed_sequence(packed, True, padding.value, total_length=wide.shape[1])
    return RoundTrip(wide, back, torch.equal(back, padding.padded), torch.equal(full, wide))
