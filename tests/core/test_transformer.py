"""The tiny Transformer against torch's attention, and concatenation against each sequence alone."""

import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from seqviz.core.concatenation import block_mask, concatenate
from seqviz.core.transformer import (
    attention_weights,
    causal_mask,
    position_ids_for,
    rotate,
    transformer,
)
from seqviz.networks.language_model import untrained_model

lengths = st.lists(st.integers(1, 5), min_size=1, max_size=4)
NEAR = {"atol": 1e-4, "rtol": 0}


def noise(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(sum(shape)))


def alone(model, x):
    return transformer(model, x[None], torch.arange(len(x)), causal_mask(torch.ones(1, len(x))))[0][
        0
    ]


@given(lengths)
def test_attention_is_torchs_also_where_a_row_may_read_nothing(lengths):
    mask = (torch.arange(5) < torch.tensor(lengths)[:, None]).flip(1)
    query, key, value = noise(3, len(lengths), 5, 8)
    expected = F.scaled_dot_product_attention(query, key, value, attn_mask=causal_mask(mask))
    assert_close(attention_weights(query, key, causal_mask(mask)) @ value, expected)
    causal = F.scaled_dot_product_attention(query, key, value, is_causal=True)
    assert_close(attention_weights(query, key, causal_mask(torch.ones_like(mask))) @ value, causal)


@given(st.integers(0, 40))
def test_a_rotary_score_depends_on_distance_alone(shift):
    query, key = noise(2, 1, 4, 8)

    def scores(positions):
        return rotate(query, positions) @ rotate(key, positions).mT

    assert_close(scores(torch.arange(4) + shift), scores(torch.arange(4)), **NEAR)
    assert not torch.allclose(scores(2 * torch.arange(4)), scores(torch.arange(4)), atol=0.01)


@given(lengths, st.booleans())
def test_left_padding_with_position_ids_equals_alone(lengths, rotary):
    model, x = untrained_model(noise(20, 8), 0, rotary), noise(len(lengths), 5, 8)
    mask = (torch.arange(5) < torch.tensor(lengths)[:, None]).flip(1)
    output, _ = transformer(model, x, position_ids_for(mask), causal_mask(mask))
    expected = [alone(model, row[real]) for row, real in zip(x, mask, strict=True)]
    assert_close(output[mask], torch.cat(expected), **NEAR)


@given(lengths, st.booleans())
def test_a_concatenated_row_equals_alone(lengths, rotary):
    model, table = untrained_model(noise(20, 8), 1, rotary), noise(20, 8)
    sequences = list(torch.arange(sum(lengths)).split(lengths))
    row = concatenate(sequences)
    output, _ = transformer(
        model, table[row["input_ids"]], row["position_ids"], block_mask(row["cu_seqlens"])
    )
    assert_close(output[0], torch.cat([alone(model, table[ids]) for ids in sequences]), **NEAR)
    pairs = zip(row["input_ids"][0].tolist(), row["labels"][0, 1:].tolist(), strict=False)
    own_pairs = [(a, a + 1) for ids in sequences for a in ids[:-1].tolist()]
    assert [pair for pair in pairs if pair[1] != -100] == own_pairs
