"""The batch is laid into rows, and the fullest row is run with each safeguard on and off."""

from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor

from seqviz.batch import Batch, InputError
from seqviz.core.concatenation import block_mask, concatenate
from seqviz.core.samplers import best_fit_rows
from seqviz.core.transformer import causal_mask, random_model, transformer
from seqviz.figures.language_model import WIDTH, embedding
from seqviz.messages import msg
from seqviz.tensors.padding import tensors

USUAL_ROW = 12


@dataclass(frozen=True)
class Reading:
    """The model on the row, with the block mask and restarting positions on or off."""

    position_ids: list[int]
    weights: list[list[float]]  # the last layer's attention, (N, N)
    gaps: list[float]  # per token, how far its output is from that of its sequence alone


@dataclass(frozen=True)
class Concatenation:
    batch: Batch
    row_length: int
    rows: list[list[int]]  # of sequences; the first has the most, and is the one that is run
    tensors: dict[str, Tensor]
    readings: dict[tuple[bool, bool], Reading]  # by whether it has the mask, and the positions

    @property
    def places(self) -> list[tuple[int, int]]:
        """(sequence, step) of each token of the first row."""
        return [(b, t) for b in self.rows[0] for t in range(self.batch.lengths[b])]

    def filled(self, row: list[int]) -> int:
        return sum(self.batch.lengths[b] for b in row)


def run_concatenation(batch: Batch, row_length: int | None, seed: int) -> Concatenation:
    row_length = row_length or min(
        sum(batch.lengths), max(USUAL_ROW, batch.longest + min(batch.lengths))
    )
    if batch.longest > row_length:
        raise InputError(
            msg(
                "Sequence {b} has {length} tokens, so it cannot fit a row of {n}. Nothing is cut: "
                "make the rows longer.",
                b=batch.lengths.index(batch.longest),
                length=batch.longest,
                n=row_length,
            )
        )
    rows = sorted(
        map(sorted, best_fit_rows(batch.lengths, row_length)), key=lambda row: (-len(row), row)
    )
    embed, model, everything = embedding(batch, seed), random_model(WIDTH, seed), tensors(batch)
    sequences = [everything[b] for b in rows[0]]

    def plain(ids: Tensor) -> tuple[Tensor, Tensor]:
        return torch.arange(len(ids))[None], causal_mask(torch.ones(1, len(ids)))

    alone = torch.cat(
        [transformer(model, embed(ids)[None], *plain(ids))[0][0] for ids in sequences]
    )
    row, readings = concatenate(sequences), {}
    running_on, causal = plain(row["input_ids"][0])
    for has_mask, restarts in product((True, False), repeat=2):
        positions = row["position_ids"] if restarts else running_on
        allowed = block_mask(row["cu_seqlens"]) if has_mask else causal
        output, weights = transformer(model, embed(row["input_ids"]), positions, allowed)
        gaps = (output[0] - alone).abs().amax(dim=1).tolist()
        readings[has_mask, restarts] = Reading(positions[0].tolist(), weights[0].tolist(), gaps)
    return Concatenation(batch, row_length, rows, row, readings)
