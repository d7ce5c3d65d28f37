"""Every function of the core equals torch's own."""

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.utils import rnn as utilities
from torch.testing import assert_close
from torch.utils.data import BatchSampler

from seqviz import plan_batches
from seqviz.core import collates, masking, packing, padding, recurrence, samplers, unpacking

# From 17 rows up, torch's sort is not stable.
lengths = st.sampled_from([1, 3, 20]).flatmap(
    lambda n: st.lists(st.integers(1, 6), min_size=n, max_size=n)
)


def noise(lengths, *features, dtype=torch.float32):
    generator = torch.Generator().manual_seed(sum(lengths))
    return [(3 * torch.randn(n, *features, generator=generator)).to(dtype) for n in lengths]


ragged = st.builds(noise, lengths, dtype=st.just(torch.int64)) | st.builds(
    noise, lengths, st.just(2)
)
frames = st.builds(noise, lengths, st.just(2))


def padded_with_junk(sequences):
    counts = torch.tensor([len(each) for each in sequences])
    x = utilities.pad_sequence(sequences, True, 50)
    return x, padding.length_mask(counts, x.shape[1]), counts


@given(ragged, st.sampled_from([0, -1, 2.5]), st.sampled_from(["left", "right"]))
def test_padding(sequences, value, side):
    expected = utilities.pad_sequence(sequences, True, value, side)
    assert_close(padding.pad_sequence(sequences, value, side), expected)
    x, mask, counts = padded_with_junk(sequences)
    assert_close(padding.unpad_sequence(x, counts), utilities.unpad_sequence(x, counts, True))
    assert_close(x[mask], torch.cat(sequences))


@given(ragged)
def test_packing(sequences):
    x, _, counts = padded_with_junk(sequences)
    expected = tuple(utilities.pack_padded_sequence(x, counts, True, enforce_sorted=False))
    assert_close(tuple(packing.pack_padded_sequence(x, counts)), expected)
    assert_close(tuple(packing.pack_sequence(sequences)), expected)


@given(ragged, st.booleans(), st.sampled_from([None, 8]))
def test_unpacking(sequences, presorted, total_length):
    sequences = sorted(sequences, key=len, reverse=True) if presorted else sequences
    packed = utilities.pack_sequence(sequences, enforce_sorted=presorted)
    expected = utilities.pad_packed_sequence(packed, True, -7, total_length)
    assert_close(unpacking.pad_packed_sequence(packed, -7, total_length), expected)
    assert_close(unpacking.unpack_sequence(packed), utilities.unpack_sequence(packed))
    assert_close(unpacking.last_real_step(*expected), torch.stack([s[-1] for s in sequences]))


@pytest.mark.filterwarnings("ignore:LSTM with projections")
@given(
    frames,
    st.sampled_from(
        [
            (nn.LSTM, {}),
            (nn.LSTM, {"proj_size": 2}),
            (nn.GRU, {}),
            (nn.RNN, {}),
            (nn.RNN, {"nonlinearity": "relu"}),
        ]
    ),
    st.integers(1, 2),
    st.booleans(),
    st.booleans(),
)
def test_the_recurrence_and_its_gradients(sequences, kind, layers, bidirectional, bias):
    torch.manual_seed(len(sequences))
    rnn = kind[0](2, 3, layers, bidirectional=bidirectional, bias=bias, **kind[1]).double()
    sequences = [each.double().requires_grad_() for each in sequences]
    packed = utilities.pack_sequence(sequences, enforce_sorted=False)
    widths = {"h": rnn.proj_size or 3} | ({"c": 3} if kind[0] is nn.LSTM else {})
    shape = (layers * (1 + bidirectional), len(sequences))
    hx = {name: torch.randn(*shape, n).double().requires_grad_() for name, n in widths.items()}

    def with_gradients(output, *final):
        loss = sum((each**2).sum() for each in (output.data, *final))
        leaves = [*sequences, *hx.values(), *rnn.parameters()]
        return *output, *final, *torch.autograd.grad(loss, leaves, retain_graph=True)

    output, final, _ = recurrence.run_rnn(rnn, packed, hx)
    expected, state = rnn(packed, tuple(hx.values()) if "c" in hx else hx["h"])
    state = state if "c" in hx else [state]
    assert_close(with_gradients(output, *final.values()), with_gradients(expected, *state))


@given(frames)
def test_masked_pooling_and_attention_equal_each_sequence_alone(sequences):
    x, mask, _ = padded_with_junk(sequences)
    assert_close(masking.masked_mean(x, mask), torch.stack([s.mean(0) for s in sequences]))
    assert_close(masking.masked_max(x, mask), torch.stack([s.amax(0) for s in sequences]))
    alone = [F.scaled_dot_product_attention(s[None], -s[None], 2 * s[None])[0] for s in sequences]
    assert_close(
        masking.masked_attention(x, -x, 2 * x, mask)[mask], torch.cat(alone), atol=1e-4, rtol=0
    )


@given(frames, st.integers(1, 3), st.sampled_from([1, 3, 5]))
def test_a_masked_convolution_equals_each_sequence_alone(sequences, stride, kernel):
    torch.manual_seed(0)
    conv = nn.Conv1d(2, 3, kernel, stride, kernel // 2)
    y, mask = masking.masked_conv(conv, *padded_with_junk(sequences)[:2])
    assert_close(y[mask], torch.cat([conv(s.T).T for s in sequences]))


@given(frames)
def test_the_masked_loss_is_that_of_ignore_index(sequences):
    logits, mask, _ = padded_with_junk(sequences)
    labels = logits[..., 0].long() % 2
    expected = F.cross_entropy(logits.mT, labels.masked_fill(~mask, -100))
    assert_close(masking.masked_cross_entropy(logits, labels, mask), expected)


@given(ragged)
def test_collates(sequences):
    dataset = collates.LabelledSequences(sequences, list(range(len(sequences))))
    items = [dataset[i] for i in range(len(dataset))]
    x, _, counts = padded_with_junk(sequences)
    expected = (x, counts, torch.arange(len(x)))
    assert_close(collates.pad_to_longest(items, 50), expected)
    assert_close(collates.PadAlong(0, 50)(items), expected)
    order = counts.sort(descending=True, stable=True).indices
    assert_close(collates.sort_and_pad(items, 50), tuple(each[order] for each in expected))
    assert_close(utilities.unpack_sequence(collates.pack(items)[0]), sequences)
    fixed = collates.FixedLengthSequences(sequences, dataset.labels, (x.shape[1] + 1) // 2, 50)
    assert_close(torch.stack([fixed[i][0] for i in range(len(x))]), x[:, : fixed.length])
    assert [fixed[i][1] for i in range(len(x))] == counts.clamp(max=fixed.length).tolist()


@given(st.lists(st.integers(0, 9), min_size=1, max_size=40), st.integers(1, 5), st.integers(1, 3))
def test_samplers_equal_torchs_and_the_planners(lengths, size, pools):
    def planned(strategy, **options):
        return list(plan_batches(lengths, strategy, **options))

    [order] = planned("random", batch_size=len(lengths))
    assert samplers.random_batches(order, size) == list(BatchSampler(order, size, False))
    assert samplers.sorted_batches(lengths, size) == planned("sorted", batch_size=size)
    bucketed = samplers.bucketed_batches(order, lengths, size, size * pools)
    assert sorted(bucketed) == sorted(planned("bucketed", batch_size=size, pool_batches=pools))
    budget = samplers.budget_batches(order, lengths, 8 + size, len(lengths))
    assert sorted(budget) == sorted(planned("budget", max_cells=8 + size))


def test_a_budget_batch_stays_within_its_pool():
    batches = samplers.budget_batches([0, 1, 2, 3], [1, 4, 4, 1], max_cells=8, pool_size=2)
    assert batches == [[1, 0], [2, 3]]
