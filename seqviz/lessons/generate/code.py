"""What the page runs, and shows line by line."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqviz.core.transformer import Model, generate

Variables = dict[str, Any]


def learned_positions(model: Model, prompts: list[Tensor], pad_id: int, n: int) -> Variables:
    padded = pad_sequence(prompts, True, pad_id)
    shifted = pad_sequence(prompts, True, pad_id, padding_side="left")
    mask = pad_sequence([torch.ones_like(prompt) for prompt in prompts], True)
    left_mask = mask.flip(1)

    alone = [generate(model, p[None], torch.ones(1, len(p)), n) for p in prompts]
    right = generate(model, padded, mask, n)  #: right
    left = generate(model, shifted, left_mask, n)  #: left
    right_with_ids = generate(model, padded, mask, n, pass_position_ids=True)  #: right_ids
    with_ids = generate(model, shifted, left_mask, n, pass_position_ids=True)  #: ids
    return locals()


def rotary_positions(
    rotary_model: Model,
    prompts: list[Tensor],
    padded: Tensor,
    shifted: Tensor,
    mask: Tensor,
    left_mask: Tensor,
    n: int,
) -> Variables:
    rotary_alone = [generate(rotary_model, p[None], torch.ones(1, len(p)), n) for p in prompts]
    rotary_right = generate(rotary_model, padded, mask, n)  #: right_rotary
    rotary = generate(rotary_model, shifted, left_mask, n)  #: rotary
    rotary_right_ids = generate(rotary_model, padded, mask, n, True)  #: right_ids_rotary
    rotary_ids = generate(rotary_model, shifted, left_mask, n, True)  #: ids_rotary
    return locals()
