"""A causal Transformer, with learned or rotary positions. GPT-2's own weights fit it."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


class Model(NamedTuple):
    weights: dict[str, Tensor]  # by GPT-2's names. Without "wpe.weight", positions are rotary.
    layers: int
    heads: int = 1
    activation: Callable[[Tensor], Tensor] = torch.relu
    first_word: int = 0  # it reads the ids below this one, and never writes them

    def embed(self, input_ids: Tensor) -> Tensor:
        return self.weights["wte.weight"][input_ids]

    def logits(self, h: Tensor) -> Tensor:
        return h @ self.weights["wte.weight"][self.first_word :].T

    def linear(self, name: str, x: Tensor) -> Tensor:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return F.layer_norm(x, x.shape[-1:], scale, shift)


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
    """(B, T, E) → the same shape, and the last layer's attention, averaged over its heads."""
    is_rotary = "wpe.weight" not in model.weights
    if not is_rotary:
        x = x + model.weights["wpe.weight"][position_ids]
    for n in range(model.layers):
        h = model.linear(f"h.{n}.attn.c_attn", model.norm(f"h.{n}.ln_1", x))
        # Each is (heads, B, T, E / heads).
        query, key, value = h.unflatten(-1, (3, model.heads, -1)).permute(2, 3, 0, 1, 4)
        if is_rotary:
            query, key = rotate(query, position_ids), rotate(key, position_ids)
        weights = attention_weights(query, key, allowed)
        mixed = weights @ value  # the only place where tokens meet
        x = x + model.linear(f"h.{n}.attn.c_proj", mixed.permute(1, 2, 0, 3).flatten(2))
        h = model.activation(model.linear(f"h.{n}.mlp.c_fc", model.norm(f"h.{n}.ln_2", x)))
        x = x + model.linear(f"h.{n}.mlp.c_proj", h)
    return model.norm("ln_f", x), weights.mean(dim=0)


def causal_mask(attention_mask: Tensor) -> Tensor:
    """(B, T) → (B, T, T): a token may read itself and the real tokens before it."""
    steps = attention_mask.shape[1]
    return attention_mask[:, None, :].bool().expand(-1, steps, -1).tril()


def position_ids_for(attention_mask: Tensor) -> Tensor:
    """Count real tokens only, so that each row starts at 0 wherever its padding is."""
    return (attention_mask.cumsum(dim=1) - 1).clamp(min=0)


class Generated(NamedTuple):
    logits: Tensor  # (B, new tokens, words)
    attention: list[Tensor]  # for each new token, what the last column read
    position_ids: Tensor  # at the last step


def generate(
    model: Model, input_ids: Tensor, mask: Tensor, count: int, pass_position_ids: bool = False
) -> Generated:
    """Add the likeliest word to every row, `count` times."""
    logits, attention = [], []
    for _ in range(count):
        columns = torch.arange(input_ids.shape[1]).expand_as(input_ids)
        position_ids = position_ids_for(mask) if pass_position_ids else columns
        h, weights = transformer(model, model.embed(input_ids), position_ids, causal_mask(mask))
        logits.append(model.logits(h[:, -1]))  # always the last column, whatever stands there
        attention.append(weights[:, -1])
        chosen = model.first_word + logits[-1].argmax(dim=1, keepdim=True)
        input_ids, mask = torch.cat([input_ids, chosen], dim=1), F.pad(mask, (0, 1), value=1)
    return Generated(torch.stack(logits, dim=1), attention, position_ids)
