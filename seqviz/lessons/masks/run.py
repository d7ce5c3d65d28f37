"""Layers that cannot take packed input, run three ways: unmasked, masked, and each row alone."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, scaled_dot_product_attention
from torch.nn.functional import pad as pad_axes
from torch.nn.utils.rnn import pad_sequence

from seqviz.batch import Batch, InputError
from seqviz.core import masking
from seqviz.core.padding import length_mask
from seqviz.listings.source import Function
from seqviz.messages import msg
from seqviz.networks.recurrent import (
    Architecture,
    build_network,
    differs,
    draw_uniform,
    embedder,
    seeded,
)
from seqviz.tensors.padding import Padding, pad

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
    padding: Padding
    architecture: Architecture
    unmasked: Tensor
    masked: Tensor
    alone: Tensor
    lengths: Tensor  # of the result's rows
    parts: dict[str, Tensor]  # what lies on the way, and the results of other ways to mask
    stride: int = 1

    def wrong(self, result: Tensor, alone: Tensor | None = None) -> Tensor:
        """The real positions at which `result` is not what the sequence gives alone."""
        is_real = length_mask(self.lengths, result.shape[1])[..., None]
        return differs(result, self.alone if alone is None else alone) & is_real


@torch.no_grad()
def compare(case: str, batch: Batch, architecture: Architecture, stride: int = 1) -> Comparison:
    padding = pad(batch)
    if case == "loss":
        return _tag(padding, architecture)
    generator = seeded(architecture.seed)
    x = embedder(batch, architecture, generator)(padding.padded)
    if case == "conv":
        return _convolve(padding, architecture, x, generator, stride)
    if case == "attention":
        return _attend(padding, architecture, x, generator)
    return _pool(case, padding, architecture, x)


def _each_alone(padding: Padding, x: Tensor, layer: Callable[[Tensor], Tensor]) -> Tensor:
    """`layer` on each row without its padding, padded again. An empty row has no result."""
    found = {b: layer(x[b, :n]) for b, n in enumerate(padding.batch.lengths) if n}
    nothing = next(iter(found.values()))[:0]
    return pad_sequence([found.get(b, nothing) for b in range(len(x))], batch_first=True)


def _pool(case: str, padding: Padding, architecture: Architecture, x: Tensor) -> Comparison:
    def pool(rows: Tensor) -> Tensor:
        return rows.mean(-2, keepdim=True) if case == "mean" else rows.amax(-2, keepdim=True)

    masked = masking.masked_mean if case == "mean" else masking.masked_max
    return Comparison(
        case,
        padding,
        architecture,
        pool(x),
        masked(x, padding.mask)[:, None],
        _each_alone(padding, x, pool),
        padding.lengths.clamp(max=1),
        {"x": x, "zeros": pool(x * padding.mask[..., None])},
    )


def _convolve(
    padding: Padding, architecture: Architecture, x: Tensor, generator: torch.Generator, stride: int
) -> Comparison:
    first = nn.Conv1d(x.shape[2], CHANNELS, KERNEL, stride, padding=1)
    second = nn.Conv1d(CHANNELS, CHANNELS, KERNEL, padding=1)
    for layer in (first, second):
        draw_uniform(layer.parameters(), layer.in_channels * KERNEL, generator)

    def lower(rows: Tensor) -> Tensor:
        result: Tensor = first(rows.mT).relu().mT
        return result

    def upper(rows: Tensor) -> Tensor:
        result: Tensor = second(rows.mT).mT
        return result

    between, mask = masking.masked_conv(first, x, padding.mask)
    between = between.relu()
    masked, mask = masking.masked_conv(second, between, mask)
    parts = {
        "x": x,
        "x zeroed": x * padding.mask[..., None],
        "first": lower(x),
        "first of zeros": between,
        "first zeroed": between * mask[..., None],
        "first alone": _each_alone(padding, x, lower),
        "zeros": upper(between),
    }
    alone = _each_alone(padding, x, lambda row: upper(lower(row)))
    unmasked, lengths = upper(parts["first"]), mask.sum(dim=1)
    return Comparison(
        "conv", padding, architecture, unmasked, masked, alone, lengths, parts, stride
    )


def _attend(
    padding: Padding, architecture: Architecture, x: Tensor, generator: torch.Generator
) -> Comparison:
    """`parts` has each way's output and its "… weights", and some again as "causal …"."""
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

    mask = padding.mask
    query, key, value = linear(x, attention.in_proj_weight, attention.in_proj_bias).chunk(3, dim=-1)
    parts = {"scores": query @ key.mT / width**0.5}
    pairs = mask[:, :, None] & mask[:, None]
    never = torch.zeros(steps, steps, dtype=torch.bool)
    for prefix, future in (("", never), ("causal ", (~never).triu(1))):
        ways = {
            "unmasked": attention(x, x, x, attn_mask=future),
            # A `key_padding_mask`, merged as torch merges it: its check loads 40 MB of sympy.
            "masked": attention(x, x, x, attn_mask=~mask[:, None] | future),
        }
        if not prefix:
            # It gives no weights, but mixing the rows of the identity matrix spells them out.
            fused, spelled = (
                scaled_dot_product_attention(query, key, mixed, attn_mask=pairs)
                for mixed in (value, torch.eye(steps).expand(rows, -1, -1))
            )
            ways["flipped"] = attention(x, x, x, attn_mask=mask[:, None] | never)
            ways["empty"] = attention(x, x, x, attn_mask=~pairs)
            ways["fused"] = attention.out_proj(fused), spelled

        def solo(row: Tensor, future: Tensor = future) -> Tensor:
            n = len(row)
            output, weights = attention(row, row, row, attn_mask=future[:n, :n])
            return torch.cat([output, pad_axes(weights, (0, steps - n))], dim=1)

        ways["alone"] = _each_alone(padding, x, solo).tensor_split([width], dim=2)
        for way, (output, weights) in ways.items():
            parts |= {prefix + way: output, f"{prefix}{way} weights": weights}
    unmasked, masked, alone = parts["unmasked"], parts["masked"], parts["alone"]
    return Comparison(
        "attention", padding, architecture, unmasked, masked, alone, padding.lengths, parts
    )


def own_tags(batch: Batch, architecture: Architecture) -> list[str]:
    """The names of the file's tags, if it has any. A format 1 link keeps its made-up labels."""
    return [] if architecture.one_stream else batch.tag_names


def _tag(padding: Padding, architecture: Architecture) -> Comparison:
    """The loss of each token, for an LSTM that gives each one a class."""
    network, mask = build_network(padding.batch, architecture), padding.mask
    names = own_tags(padding.batch, architecture)
    head = nn.Linear(architecture.hidden, max(len(names), CLASSES))
    draw_uniform(head.parameters(), architecture.hidden, network.generator)
    if names:
        rows = [torch.tensor(row, dtype=torch.int64) for row in padding.batch.tag_numbers]
        labels = pad_sequence(rows, batch_first=True)
    elif architecture.one_stream:
        labels = torch.randint(CLASSES, mask.shape, generator=network.generator) * mask
    else:
        labels = mask.cumsum(dim=1) % CLASSES * mask

    def losses(logits: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(logits.mT, labels, reduction="none")[..., None]

    x, ignoring = network.embed(padding.padded), labels.masked_fill(~mask, IGNORE)
    logits = head(network.rnn(x)[0] * mask[..., None])
    solos = _each_alone(padding, x, lambda row: head(network.rnn(row)[0]))
    ways = losses(logits, labels), losses(logits, ignoring), losses(solos, ignoring)
    return Comparison("loss", padding, architecture, *ways, padding.lengths, {"labels": labels})
