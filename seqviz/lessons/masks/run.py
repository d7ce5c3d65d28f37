"""Layers that cannot take packed input, run three ways: unmasked, masked, and each row alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, scaled_dot_product_attention
from torch.nn.functional import pad as pad_axes
from torch.nn.utils.rnn import pad_sequence

from seqviz.batch import Batch
from seqviz.core import masking
from seqviz.core.padding import length_mask
from seqviz.lessons.masks import code
from seqviz.listings.source import Function
from seqviz.networks.language_model import check_attention, writer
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
    is_trained: bool = False

    def wrong(self, result: Tensor, alone: Tensor | None = None) -> Tensor:
        """The real positions at which `result` is not what the sequence gives alone."""
        is_real = length_mask(self.lengths, result.shape[1])[..., None]
        return differs(result, self.alone if alone is None else alone) & is_real


@torch.no_grad()
def compare(
    case: str,
    batch: Batch,
    architecture: Architecture,
    stride: int = 1,
    *,
    is_trained: bool = False,
) -> Comparison:
    """With `is_trained`, the attention is the writer's."""
    padding = pad(batch)
    if case == "loss":
        return _tag(padding, architecture)
    if case == "attention":
        check_attention(batch.size, batch.longest)
        if is_trained:
            chosen = writer(batch)
            x, attention = first_attention(
                chosen.learned.weights, chosen.prompts, architecture.zero_pad
            )
            return _attend(padding, architecture, x, attention, is_trained=True)
    generator = seeded(architecture.seed)
    x = embedder(batch, architecture, generator)(padding.padded)
    if case == "conv":
        return _convolve(padding, architecture, x, generator, stride)
    if case == "attention":
        return _attend(padding, architecture, x, _seeded_attention(x.shape[2], generator))
    return _pool(case, padding, architecture, x)


def _rows(padding: Padding, x: Tensor) -> list[Tensor]:
    """An empty row has no result alone."""
    return [row[:n] for row, n in zip(x, padding.batch.lengths, strict=True) if n]


def _padded_again(padding: Padding, found: Sequence[Tensor]) -> Tensor:
    """`found` has a result for each of `_rows`."""
    each = iter(found)
    rows = [next(each) if length else found[0][:0] for length in padding.batch.lengths]
    return pad_sequence(rows, batch_first=True)


def _pool(case: str, padding: Padding, architecture: Architecture, x: Tensor) -> Comparison:
    pool = code.pool_by_mean if case == "mean" else code.pool_by_max
    ran = pool(x, padding.mask, _rows(padding, x))
    unmasked, masked, zeros = (ran[way][:, None] for way in ("unmasked", "masked", "zeros"))
    alone = _padded_again(padding, [each[None] for each in ran["alone"]])
    lengths, parts = padding.lengths.clamp(max=1), {"x": x, "zeros": zeros}
    return Comparison(case, padding, architecture, unmasked, masked, alone, lengths, parts)


def _convolve(
    padding: Padding, architecture: Architecture, x: Tensor, generator: torch.Generator, stride: int
) -> Comparison:
    first = nn.Conv1d(x.shape[2], CHANNELS, KERNEL, stride, padding=1)
    second = nn.Conv1d(CHANNELS, CHANNELS, KERNEL, padding=1)
    for layer in (first, second):
        draw_uniform(layer.parameters(), layer.in_channels * KERNEL, generator)
    ran = code.convolve(first, second, x, padding.mask, _rows(padding, x))
    between, mask = ran["between"].relu(), ran["new_mask"]
    parts = {
        "x": x,
        "x zeroed": x * padding.mask[..., None],
        "first": ran["hidden"].mT,
        "first of zeros": between,
        "first zeroed": between * mask[..., None],
        "first alone": _padded_again(padding, [each.mT for each in ran["hidden_alone"]]),
        "zeros": ran["zeros"],
    }
    ways = (ran["unmasked"], ran["masked"], _padded_again(padding, ran["alone"]))
    return Comparison("conv", padding, architecture, *ways, mask.sum(dim=1), parts, stride)


def first_attention(
    weights: dict[str, Tensor], prompts: list[Tensor], zero_pad: bool
) -> tuple[Tensor, nn.MultiheadAttention]:
    """What the trained model's first attention layer is given, and that layer as torch's module."""
    ids = pad_sequence(prompts, batch_first=True)
    x = weights["wte.weight"][ids] + weights["wpe.weight"][: ids.shape[1]]
    x = torch.layer_norm(x, x.shape[-1:], weights["h.0.ln_1.weight"], weights["h.0.ln_1.bias"])
    attention = nn.MultiheadAttention(x.shape[-1], num_heads=1, batch_first=True)
    for own, name in (("in_proj_", "h.0.attn.c_attn"), ("out_proj.", "h.0.attn.c_proj")):
        attention.get_parameter(f"{own}weight").data = weights[f"{name}.weight"].T
        attention.get_parameter(f"{own}bias").data = weights[f"{name}.bias"]
    return x * (ids != 0)[..., None] if zero_pad else x, attention


def _seeded_attention(width: int, generator: torch.Generator) -> nn.MultiheadAttention:
    attention = nn.MultiheadAttention(width, num_heads=1, batch_first=True)
    draw_uniform(attention.out_proj.parameters(), width, generator)
    nn.init.xavier_uniform_(attention.in_proj_weight, generator=generator)
    nn.init.zeros_(attention.out_proj.bias)
    return attention


def _merge_padding_mask(_: nn.Module, given: Any, named: dict[str, Any]) -> Any:
    """As torch merges a `key_padding_mask`, less its check, which loads 40 MB of sympy."""
    if (ignored := named.pop("key_padding_mask", None)) is not None:
        named["attn_mask"] = ignored[:, None].expand(-1, ignored.shape[1], -1)
    return given, named


def _attend(
    padding: Padding,
    architecture: Architecture,
    x: Tensor,
    attention: nn.MultiheadAttention,
    *,
    is_trained: bool = False,
) -> Comparison:
    """`parts` has each way's output and its "… weights", and some again as "causal …"."""
    attention.register_forward_pre_hook(_merge_padding_mask, with_kwargs=True)
    ran, steps = code.attend(attention, x, padding.mask, _rows(padding, x)), x.shape[1]

    def alone(pairs: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
        weights = [pad_axes(own, (0, steps - len(own))) for _, own in pairs]
        return _padded_again(padding, [own for own, _ in pairs]), _padded_again(padding, weights)

    # The fused call gives no weights, but mixing the rows of the identity matrix spells them out.
    identity = torch.eye(steps).expand(len(x), -1, -1)
    spelled = scaled_dot_product_attention(ran["query"], ran["key"], identity, ran["pairs"])
    ways = {
        "unmasked": (ran["unmasked"], ran["weights"]),
        "masked": (ran["masked"], ran["masked_weights"]),
        "alone": alone(ran["each_alone"]),
        "flipped": ran["flipped"],
        "empty": ran["empty"],
        "fused": (ran["fused"] @ attention.out_proj.weight.T, spelled),
        "causal unmasked": ran["causal_unmasked"],
        "causal masked": ran["causal_masked"],
        "causal alone": alone(ran["causal_alone"]),
    }
    ways["fused"][0].add_(attention.out_proj.bias * padding.mask[..., None])
    parts = {"scores": ran["scores"]}
    for way, (output, weights) in ways.items():
        parts |= {way: output, f"{way} weights": weights}
    outputs = (parts["unmasked"], parts["masked"], parts["alone"])
    return Comparison(
        "attention", padding, architecture, *outputs, padding.lengths, parts, is_trained=is_trained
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
    ran = code.tag(network.rnn, head, x, labels, mask, _rows(padding, x))
    logits, alone = ran["logits"], _padded_again(padding, ran["logits_alone"])
    ways = losses(logits, labels), losses(logits, ignoring), losses(alone, ignoring)
    return Comparison("loss", padding, architecture, *ways, padding.lengths, {"labels": labels})
