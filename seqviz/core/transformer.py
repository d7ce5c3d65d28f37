"""A tiny causal Transformer: one head, with learned or rotary positions."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


class Model(NamedTuple):
    positions: Tensor | None  # a learned vector for each position; None means rotary
    layers: Tensor  # (layers, 5, E, E): query, key, value, and the two of the feed-forward


def random_model(width: int, seed: int, rotary: bool = False) -> Model:
    generator = torch.Generator().manual_seed(seed)
    layers = torch.randn(2, 5, width, width, generator=generator) / width**0.5
    positions = torch.randn(64, width, generator=generator)
    return Model(None if rotary else positions, layers)


def rotate(x: Tensor, position_ids: Tensor) -> Tensor:
    """Turn pairs of features by their position. A score then depends on distance alone."""
    first, second = x.chunk(2, dim=-1)
    half = first.shape[-1]
    angles = position_ids[..., None] / 10_000 ** (torch.arange(half) / half)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)


def attention_weights(query: Tensor, key: Tensor, allowed: Tensor) -> Tensor:
    """(B, T, T): how much each token reads of each other one. `allowed` is True where it may."""
    scores = query @ key.mT / query.shape[-1] ** 0.5
    weights: Tensor = scores.masked_fill(~allowed, -torch.inf).softmax(dim=-1)
    return weights.nan_to_num()  # left padding may read nothing at all


def transformer(
    model: Model, x: Tensor, position_ids: Tensor, allowed: Tensor
) -> tuple[Tensor, Tensor]:
    """(B, T, E) → the same shape, and the last layer's attention weights."""
    if model.positions is not None:
        x = x + model.positions[position_ids]
    for w_query, w_key, w_value, w_up, w_down in model.layers:
        h = F.layer_norm(x, x.shape[-1:])
        query, key = h @ w_query, h @ w_key
        if model.positions is None:
            query, key = rotate(query, position_ids), rotate(key, position_ids)
        weights = attention_weights(query, key, allowed)
        x = x + weights @ (h @ w_value)  # the only place where tokens meet
        x = x + (F.layer_norm(x, x.shape[-1:]) @ w_up).relu() @ w_down
    return F.layer_norm(x, x.shape[-1:]), weights


def causal_mask(attention_mask: Tensor) -> Tensor:
    """(B, T) → (B, T, T): a token may read itself and the real tokens before it."""
    steps = attention_mask.shape[1]
    return attention_mask[:, None, :].bool().expand(-1, steps, -1).tril()


def position_ids_for(attention_mask: Tensor) -> Tensor:
    """Count real tokens only, so that each row starts at 0 wherever its padding is."""
    return (attention_mask.cumsum(dim=1) - 1).clamp(min=0)


def generate(
    model: Model,
    x: Tensor,
    mask: Tensor,
    words: Tensor,
    count: int,
    pass_position_ids: bool = False,
) -> tuple[Tensor, list[Tensor], Tensor]:
    """Add the likeliest of `words`, `count` times. Gives each step's logits and attention."""
    logits, looked_at = [], []
    for _ in range(count):
        columns = torch.arange(x.shape[1]).expand(len(x), -1)
        position_ids = position_ids_for(mask) if pass_position_ids else columns
        h, weights = transformer(model, x, position_ids, causal_mask(mask))
        logits.append(h[:, -1] @ words.T)  # always from the last column, whatever stands there
        looked_at.append(weights[:, -1])
        x = torch.cat([x, words[logits[-1].argmax(dim=1)][:, None]], dim=1)
        mask = F.pad(mask, (0, 1), value=1)
    return torch.stack(logits, dim=1), looked_at, position_ids
