"""Layers that cannot take packed input, run three ways: unmasked, masked, and each row alone."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, relu
from torch.nn.utils.rnn import pad_packed_sequence, pad_sequence

from seqviz.batch import Batch, InputError
from seqviz.core import masking
from seqviz.core.padding import length_mask
from seqviz.lessons.common.lesson import Function
from seqviz.lessons.common.network import (
    Architecture,
    build_network,
    differs,
    draw_uniform,
    embedder,
    run_packed,
    seeded,
)
from seqviz.lessons.common.packing import Packing, pack
from seqviz.messages import msg

CHANNELS = 8
KERNEL = 3
CLASSES = 3
IGNORE = -100
MAX_ATTENTION_WEIGHTS = 1_000_000
BY_HAND: dict[str, Function] = {
    "mean": masking.masked_mean,
    "max": masking.masked_max,
    "conv": masking.masked_conv,
    "attention": masking.masked_attention,
    "loss": masking.masked_cross_entropy,
}


@dataclass(frozen=True)
class Comparison:
    """Results are (B, T, features), or (B, 1, features) once pooled."""

    case: str
    packing: Packing
    architecture: Architecture
    unmasked: Tensor
    masked: Tensor
    alone: Tensor
    lengths: Tensor  # of the result's rows
    stride: int = 1
    pad_weight: list[float] = field(default_factory=list)  # attention, mean per sequence
    losses: dict[str, float] = field(default_factory=dict)

    def wrong(self, result: Tensor) -> Tensor:
        """The real positions at which `result` is not what the sequence gives alone."""
        return differs(result, self.alone) & length_mask(self.lengths, result.shape[1])[..., None]

    def error(self, result: Tensor) -> float:
        real = length_mask(self.lengths, result.shape[1])
        return float((result - self.alone)[real].abs().max())


@torch.no_grad()
def compare(case: str, batch: Batch, architecture: Architecture, stride: int = 1) -> Comparison:
    packing = pack(batch)
    if case == "loss":
        return _loss(packing, architecture)
    generator = seeded(architecture.seed)
    x = embedder(batch, architecture, generator)(packing.padding.padded)
    if case == "conv":
        return _convolve(packing, architecture, x, generator, stride)
    if case == "attention":
        return _attend(packing, architecture, x, generator)
    return _pool(case, packing, architecture, x)


def _real_rows(packing: Packing, rows: Tensor) -> list[Tensor]:
    return [row[:length] for row, length in zip(rows, packing.batch.lengths, strict=True)]


def _pool(case: str, packing: Packing, architecture: Architecture, x: Tensor) -> Comparison:
    lengths, mask = packing.padding.lengths, packing.padding.mask
    if case == "mean":
        unmasked = x.mean(dim=1)
        masked = masking.masked_mean(x, mask)
        alone = torch.stack([row.mean(dim=0) for row in _real_rows(packing, x)])
    else:
        unmasked = x.amax(dim=1)
        masked = masking.masked_max(x, mask)
        alone = torch.stack([row.amax(dim=0) for row in _real_rows(packing, x)])
    ones = torch.ones_like(lengths)
    return Comparison(
        case, packing, architecture, unmasked[:, None], masked[:, None], alone[:, None], ones
    )


def _convolve(
    packing: Packing, architecture: Architecture, x: Tensor, generator: torch.Generator, stride: int
) -> Comparison:
    first = nn.Conv1d(x.shape[2], CHANNELS, KERNEL, stride, padding=1)
    second = nn.Conv1d(CHANNELS, CHANNELS, KERNEL, padding=1)
    for layer in (first, second):
        draw_uniform(layer.parameters(), layer.in_channels * KERNEL, generator)

    def plain(rows: Tensor) -> Tensor:
        result: Tensor = second(relu(first(rows.mT))).mT
        return result

    between, mask = masking.masked_conv(first, x, packing.padding.mask)
    masked, mask = masking.masked_conv(second, relu(between), mask)
    lengths = mask.sum(dim=1)
    alone = pad_sequence([plain(row) for row in _real_rows(packing, x)], batch_first=True)
    return Comparison("conv", packing, architecture, plain(x), masked, alone, lengths, stride)


def _attend(
    packing: Packing, architecture: Architecture, x: Tensor, generator: torch.Generator
) -> Comparison:
    rows, steps, width = x.shape
    if rows * steps**2 > MAX_ATTENTION_WEIGHTS:
        raise InputError(
            msg(
                "Attention over this batch has {count:,} weights (B × T × T); the limit is "
                "{limit:,}. Use fewer or shorter sequences.",
                count=rows * steps**2,
                limit=MAX_ATTENTION_WEIGHTS,
            )
        )
    attention = nn.MultiheadAttention(width, num_heads=1, batch_first=True)
    draw_uniform(attention.out_proj.parameters(), width, generator)
    nn.init.xavier_uniform_(attention.in_proj_weight, generator=generator)
    nn.init.zeros_(attention.out_proj.bias)

    lengths, mask = packing.padding.lengths, packing.padding.mask
    unmasked, weights = attention(x, x, x)
    masked, _ = attention(x, x, x, key_padding_mask=~mask)
    alone = pad_sequence([attention(row, row, row)[0] for row in _real_rows(packing, x)], True)
    pad_weight = ((weights * ~mask[:, None]).sum(dim=2) * mask).sum(dim=1) / lengths
    return Comparison(
        "attention",
        packing,
        architecture,
        unmasked,
        masked,
        alone,
        lengths,
        pad_weight=pad_weight.tolist(),
    )


def _loss(packing: Packing, architecture: Architecture) -> Comparison:
    network = build_network(packing.batch, architecture)
    lengths, mask = packing.padding.lengths, packing.padding.mask
    head = nn.Linear(architecture.hidden, CLASSES)
    draw_uniform(head.parameters(), architecture.hidden, network.generator)
    if architecture.one_stream:
        labels = torch.randint(CLASSES, mask.shape, generator=network.generator) * mask
    else:
        labels = mask.cumsum(dim=1) % CLASSES * mask

    output, _ = run_packed(network, packing.packed)
    logits = head(pad_packed_sequence(output, batch_first=True)[0]).mT
    per_token = cross_entropy(logits, labels, reduction="none")
    solos = []
    for sequence, targets in zip(
        packing.padding.sequences, _real_rows(packing, labels), strict=True
    ):
        states, _ = network.rnn(network.embed(sequence))
        solos.append(cross_entropy(head(states), targets, reduction="none"))
    losses = {
        "unmasked": per_token.mean(),
        "packed": cross_entropy(head(output.data), packing.pack_alike(labels).data),
        "mask": masking.masked_cross_entropy(logits.mT, labels, mask),
        "ignore_index": cross_entropy(logits, labels.masked_fill(~mask, IGNORE)),
        "alone": torch.cat(solos).mean(),
    }
    return Comparison(
        "loss",
        packing,
        architecture,
        per_token[..., None],
        (per_token * mask)[..., None],
        pad_sequence(solos, batch_first=True)[..., None],
        lengths,
        losses={name: float(loss) for name, loss in losses.items()},
    )
