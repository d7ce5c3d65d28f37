"""The same weights run each sequence three ways: alone, padded and packed."""

from dataclasses import dataclass

import torch
from torch.nn.utils.rnn import pack_sequence

from seqviz.figures.unrolled.run import Run
from seqviz.networks.recurrent import (
    Network,
    run_packed,
    top_layer,
)
from seqviz.tensors.packing import Packing
from seqviz.tensors.padding import Padding

MIN_PAD_STEPS = 12
CURVE_POINTS = 16


@dataclass(frozen=True)
class Drift:
    network: Network
    packing: Packing
    padding: Padding  # what the padded run read; packing always starts from right padding
    gather: bool  # the padded run's last state is read from its output, at a real token
    padded: Run
    packed: Run


def drift_curve(result: Drift, b: int) -> dict[int, float]:
    """Pad steps → the error of `h_n`, for sequence `b` given less or more padding than it has."""
    padding, network = result.padding, result.network
    sequence = padding.sequences[b]
    here = padding.batch.longest - len(sequence)
    most = max(here, 1 if result.padded.is_digits else MIN_PAD_STEPS)  # digits grow tenfold a step
    counts = sorted({here, *torch.linspace(0, most, CURVE_POINTS).round().int().tolist()})
    rows = []
    for count in counts:
        pads = sequence.new_full((count, *sequence.shape[1:]), padding.value)
        rows.append(torch.cat([pads, sequence] if padding.side == "left" else [sequence, pads]))
    # These lengths include the padding, so each row runs through exactly its own pad steps.
    _, h_n = run_packed(network, pack_sequence(rows, enforce_sorted=False))
    final = top_layer(h_n, network.architecture.directions)
    errors = (
        (final - top_layer(result.packed.alone, network.architecture.directions)[b])
        .abs()
        .amax(dim=1)
    )
    return dict(zip(counts, errors.tolist(), strict=True))
