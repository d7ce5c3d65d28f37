"""The same weights run each sequence three ways: alone, padded and packed."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from seqviz.batch import Batch
from seqviz.lessons.common.network import (
    Architecture,
    Network,
    build_network,
    hidden_of,
    run_packed,
    top_layer,
)
from seqviz.lessons.common.packing import Packing, pack
from seqviz.lessons.common.padding import Padding, pad

MIN_PAD_STEPS = 12
CURVE_POINTS = 16


@dataclass(frozen=True)
class Run:
    output: list[Tensor]  # per sequence, (steps run, directions × H)
    final: Tensor  # (B, directions × H)


@dataclass(frozen=True)
class Drift:
    network: Network
    packing: Packing
    padding: Padding  # what the padded run read; packing always starts from right padding
    gather: bool  # the padded run's last state is read from its output, at a real token
    alone: Run
    padded: Run
    packed: Run

    def errors(self, run: Run) -> list[float]:
        """Per sequence, how far the last state is from that of the run alone."""
        return (run.final - self.alone.final).abs().amax(dim=1).tolist()

    def token_errors(self, b: int) -> list[float]:
        """How far the padded run's output is from the run alone, at each real token."""
        start, alone = self.padding.start(b), self.alone.output[b]
        padded = self.padded.output[b][start : start + len(alone)]
        return (padded - alone).abs().amax(dim=1).tolist()


def drift(
    batch: Batch, architecture: Architecture, *, side: str = "right", gather: bool = False
) -> Drift:
    packing, network = pack(batch), build_network(batch, architecture)
    padding = pad(batch, side=side)

    def run(rows: Tensor) -> Run:
        output, state = network.rnn(network.embed(rows))
        return Run(list(output), top_layer(hidden_of(state), architecture.directions))

    solos = [run(sequence[None]) for sequence in padding.sequences]
    alone = Run([solo.output[0] for solo in solos], torch.cat([solo.final for solo in solos]))

    padded = run(padding.padded)
    if gather:
        hidden, gathered = architecture.hidden, []
        for b, row in enumerate(padded.output):
            real = row[padding.start(b) :][: batch.lengths[b]]
            # A reverse pass, if there is one, ends at the first real token.
            gathered.append(torch.cat([real[-1, :hidden], real[0, hidden:]]))
        padded = Run(padded.output, torch.stack(gathered))

    output, h_n = run_packed(network, packing.packed)
    rows, _ = pad_packed_sequence(output, batch_first=True)
    outputs = [row[:length] for row, length in zip(rows, batch.lengths, strict=True)]
    packed = Run(outputs, top_layer(h_n, architecture.directions))
    return Drift(network, packing, padding, gather, alone, padded, packed)


def drift_curve(result: Drift, b: int) -> dict[int, float]:
    """Pad steps → the error of `h_n`, for sequence `b` given less or more padding than it has."""
    padding, network = result.padding, result.network
    sequence = padding.sequences[b]
    here = padding.batch.longest - len(sequence)
    most = max(here, MIN_PAD_STEPS)
    counts = sorted({here, *torch.linspace(0, most, CURVE_POINTS).round().int().tolist()})
    rows = []
    for count in counts:
        pads = sequence.new_full((count, *sequence.shape[1:]), padding.value)
        rows.append(torch.cat([pads, sequence] if padding.side == "left" else [sequence, pads]))
    # These lengths include the padding, so each row runs through exactly its own pad steps.
    _, h_n = run_packed(network, pack_sequence(rows, enforce_sorted=False))
    final = top_layer(h_n, network.architecture.directions)
    errors = (final - result.alone.final[b]).abs().amax(dim=1)
    return dict(zip(counts, errors.tolist(), strict=True))
