"""What the page runs, and shows line by line. `rows` are the sequences without their padding."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from seqviz.core.masking import masked_conv, masked_max, masked_mean, next_token_losses
from seqviz.core.transformer import Model, causal_mask, transformer

Variables = dict[str, Any]


def pool_by_mean(x: Tensor, mask: Tensor, rows: list[Tensor]) -> Variables:
    unmasked = x.mean(dim=1)  #: unmasked
    zeros = (x * mask[..., None]).mean(dim=1)  #: zeros
    masked = masked_mean(x, mask)  #: masked
    alone = [row.mean(dim=0) for row in rows]  #: alone
    return locals()


def pool_by_max(x: Tensor, mask: Tensor, rows: list[Tensor]) -> Variables:
    unmasked = x.amax(dim=1)  #: unmasked
    zeros = (x * mask[..., None]).amax(dim=1)  #: zeros
    masked = masked_max(x, mask)  #: masked
    alone = [row.amax(dim=0) for row in rows]  #: alone
    return locals()


def convolve(
    first: nn.Conv1d, second: nn.Conv1d, x: Tensor, mask: Tensor, rows: list[Tensor]
) -> Variables:
    hidden = first(x.mT).relu()  #: edge
    unmasked = second(hidden).mT  #: unmasked
    between, new_mask = masked_conv(first, x, mask)  #: zeros
    zeros = second(between.relu().mT).mT  #: second
    masked, _ = masked_conv(second, between.relu(), new_mask)  #: masked
    hidden_alone = [first(row.mT).relu() for row in rows]
    alone = [second(each).mT for each in hidden_alone]  #: alone
    return locals()


def attend(
    attention: nn.MultiheadAttention, x: Tensor, mask: Tensor, rows: list[Tensor]
) -> Variables:
    projected = F.linear(x, attention.in_proj_weight, attention.in_proj_bias)
    query, key, value = projected.chunk(3, dim=-1)
    scores = query @ key.mT / x.shape[-1] ** 0.5  #: input
    unmasked, weights = attention(x, x, x)  #: unmasked
    attention_mask = mask.long()  #: mask
    hidden_scores = scores.masked_fill(attention_mask[:, None] == 0, -torch.inf)  #: infinity
    masked_weights = hidden_scores.softmax(dim=-1)  #: masked
    each_alone = [attention(row, row, row) for row in rows]  #: alone
    alone = [output for output, _ in each_alone]
    masked, _ = attention(x, x, x, key_padding_mask=attention_mask == 0)  #: polarity
    flipped = attention(x, x, x, key_padding_mask=attention_mask.bool())  #: flipped
    pairs = mask[:, :, None] & mask[:, None, :]
    empty = attention(x, x, x, attn_mask=~pairs)  #: empty
    fused = F.scaled_dot_product_attention(query, key, value, attn_mask=pairs)  #: fused

    future = torch.ones_like(pairs[0]).triu(diagonal=1)  #: input.causal
    causal_unmasked = attention(x, x, x, attn_mask=future)  #: unmasked.causal
    blocked = future | (attention_mask[:, None] == 0)  #: infinity.causal
    causal_masked = attention(x, x, x, attn_mask=blocked)  #: masked.causal
    causal_alone = [attention(r, r, r, attn_mask=future[: len(r), : len(r)]) for r in rows]
    return locals()


def tag(
    lstm: nn.Module, head: nn.Linear, x: Tensor, labels: Tensor, mask: Tensor, rows: list[Tensor]
) -> Variables:
    logits = head(lstm(x)[0] * mask[..., None])
    unmasked = F.cross_entropy(logits.mT, labels)  #: unmasked
    masked = F.cross_entropy(logits.mT, labels.masked_fill(~mask, -100))  #: masked
    logits_alone = [head(lstm(row)[0]) for row in rows]
    alone = F.cross_entropy(torch.cat(logits_alone), labels[mask])  #: alone
    return locals()


def score(model: Model, input_ids: Tensor, is_real: Tensor) -> Callable[[Tensor], Tensor]:
    """Runs the model once. What it returns gives each position's loss, for any labels."""
    columns = torch.arange(input_ids.shape[1])
    h, _ = transformer(model, model.embed(input_ids), columns, causal_mask(is_real))
    logits = model.logits(h)
    return lambda labels: next_token_losses(logits, labels)


def predict(model: Model, prompts: list[Tensor], eos: int) -> Variables:
    texts = [F.pad(prompt, (0, 1), value=eos) for prompt in prompts]
    input_ids = pad_sequence(texts, batch_first=True)  #: texts
    is_real = input_ids != 0
    losses_for = score(model, input_ids, is_real)
    with_padding = losses_for(input_ids)  #: with padding
    labels = input_ids.masked_fill(~is_real, -100)  #: copy
    losses = losses_for(labels)  #: shift
    each_alone = [score(model, t[None], t[None] != 0)(t[None])[0] for t in texts]  #: each alone

    is_prompt = torch.arange(is_real.shape[1]) < is_real.sum(dim=1, keepdim=True) // 2
    answer_labels = labels.masked_fill(is_prompt, -100)  #: prompt
    padded_with_eos = input_ids.masked_fill(~is_real, eos)
    labels_by_id = padded_with_eos.masked_fill(padded_with_eos == eos, -100)  #: end
    counts = (labels[:, 1:] != -100).sum(dim=1)
    mean_of_means = (losses.sum(dim=1) / counts).nanmean()  #: means
    over_tokens = losses.sum() / counts.sum()  #: tokens
    return locals()
