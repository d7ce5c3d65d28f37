"""Layers that cannot take packed data must be told where the padding is.

`x` is (B, T, F), and `mask` is (B, T), True on real tokens.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def masked_mean(x: Tensor, mask: Tensor) -> Tensor:
    """Leave the padding out of the sum, and out of the count."""
    return (x * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def masked_max(x: Tensor, mask: Tensor) -> Tensor:
    """Zeros would win over negative values; -inf never wins."""
    return x.masked_fill(~mask[..., None], -torch.inf).amax(dim=1)


def masked_conv(conv: nn.Conv1d, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The result and its mask. Every layer needs this, since each fills the padding again."""
    y = conv((x * mask[..., None]).mT).mT  # Conv1d wants (B, F, T)
    kernel, stride, padding = conv.kernel_size[0], conv.stride[0], int(conv.padding[0])
    lengths = (mask.sum(dim=1) + 2 * padding - kernel) // stride + 1
    return y, torch.arange(y.shape[1]) < lengths[:, None]


def masked_attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """A score of -inf becomes a weight of exactly 0, so no token reads the padding."""
    scores = query @ key.mT / query.shape[-1] ** 0.5  # (B, T, T)
    weights: Tensor = scores.masked_fill(~mask[:, None, :], -torch.inf).softmax(dim=-1)
    return weights @ value


def masked_cross_entropy(logits: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
    """The mean over real tokens alone, as `ignore_index` gives. `logits` is (B, T, classes)."""
    per_token = F.cross_entropy(logits.mT, labels, reduction="none")
    return per_token[mask].mean()


def next_token_losses(logits: Tensor, labels: Tensor) -> Tensor:
    """(B, T - 1): position t is scored on label t + 1. A label of -100 gives 0."""
    return F.cross_entropy(logits[:, :-1].mT, labels[:, 1:], reduction="none")
