import json

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn.utils import parametrizations, prune
from torch.nn.utils.rnn import PackedSequence, pack_sequence, pad_packed_sequence

from seqviz import InputError, show, trace
from seqviz.draw.shapes import number

pytestmark = pytest.mark.filterwarnings("ignore:LSTM with projections")


def packed_noise(lengths, width=2, enforce_sorted=False):
    return pack_sequence([torch.randn(n, width) for n in lengths], enforce_sorted=enforce_sorted)


@settings(max_examples=150)
@given(
    kind=st.sampled_from(["LSTM", "projected", "GRU", "tanh", "relu"]),
    options=st.fixed_dictionaries(
        {
            "num_layers": st.integers(1, 3),
            "bidirectional": st.booleans(),
            "bias": st.booleans(),
            "batch_first": st.booleans(),
        }
    ),
    lengths=st.sampled_from([1, 3, 20]).flatmap(
        lambda n: st.lists(st.integers(1, 5), min_size=n, max_size=n)
    ),
    presorted=st.booleans(),
    with_state=st.booleans(),
)
def test_the_trace_equals_the_module(kind, options, lengths, presorted, with_state):
    torch.manual_seed(sum(lengths))
    rnn = {
        "LSTM": lambda: nn.LSTM(2, 4, **options),
        "projected": lambda: nn.LSTM(2, 4, proj_size=3, **options),
        "GRU": lambda: nn.GRU(2, 4, **options),
    }.get(kind, lambda: nn.RNN(2, 4, nonlinearity=kind, **options))()
    packed = packed_noise(sorted(lengths, reverse=True) if presorted else lengths, 2, presorted)
    rows = rnn.num_layers * (1 + rnn.bidirectional)
    hx = torch.randn(rows, len(lengths), rnn.proj_size or 4)
    is_lstm = isinstance(rnn, nn.LSTM)
    hx = (hx, torch.randn(rows, len(lengths), 4)) if is_lstm else hx
    hx = hx if with_state else None

    traced = trace(rnn, packed, hx)
    output, state = rnn(packed, hx)
    ours = (traced.output.data, (traced.h_n, traced.c_n) if is_lstm else traced.h_n)
    torch.testing.assert_close(ours, (output.data, state), atol=1e-5, rtol=0)
    assert is_lstm or traced.c_n is None

    frame = traced.to_frame()
    top = frame[(frame.layer == rnn.num_layers - 1) & frame.h.notna()]
    unit = top.unit + top.direction * (rnn.proj_size or 4)
    grid = pad_packed_sequence(output, batch_first=True)[0].detach().numpy()
    assert len(top) == output.data.numel()
    assert abs(grid[top.sequence, top.t, unit] - top.h).max() < 1e-5


@pytest.mark.parametrize(("cell", "gates"), [(nn.LSTM, "ifgoch"), (nn.GRU, "rznh"), (nn.RNN, "h")])
def test_the_columns_of_the_table(cell, gates):
    frame = trace(cell(2, 3), packed_noise([1, 2])).to_frame()
    assert list(frame.columns) == ["layer", "direction", "t", "sequence", "unit", *gates]
    assert len(frame) == 9


def test_a_wrong_h0_is_refused_before_torch_can_crash():
    small = torch.zeros(1, 1, 3)
    with pytest.raises(InputError, match=r"h0 has shape \(1, 1, 3\), but must be \(1, 3, 3\)"):
        trace(nn.LSTM(2, 3), packed_noise([2, 2, 2]), (small, small))


@pytest.mark.parametrize(
    ("rnn", "packed", "hx", "cause"),
    [
        (nn.Linear(2, 3), packed_noise([2]), None, "not Linear"),
        (nn.LSTM(2, 3), torch.zeros(2, 2), None, "not Tensor"),
        (nn.LSTM(5, 3), packed_noise([2]), None, "input_size=5"),
        (nn.LSTM(2, 3, 2, dropout=0.5), packed_noise([2]), None, "eval"),
        (nn.LSTM(2, 3).double(), packed_noise([2]), None, "float64"),
        (nn.LSTM(2, 3), packed_noise([2]), torch.zeros(1, 1, 3), "pair"),
        (nn.GRU(2, 3), packed_noise([2]), (torch.zeros(1, 1, 3),) * 2, "one tensor"),
        (nn.GRU(2, 3), PackedSequence(torch.zeros(2, 2), torch.tensor([2, 1])), None, "adds up"),
        (nn.GRU(2, 3), PackedSequence(torch.zeros(3, 2), torch.tensor([1, 2])), None, "rise"),
        (
            nn.GRU(2, 3),
            packed_noise([1, 2])._replace(sorted_indices=torch.tensor([0, 5])),
            None,
            "inverse",
        ),
    ],
)
def test_refusals_name_the_cause(rnn, packed, hx, cause):
    with pytest.raises(InputError, match=cause):
        trace(rnn, packed, hx)


def test_dropout_is_fine_in_eval_mode():
    rnn, packed = nn.GRU(2, 3, 2, dropout=0.5).eval(), packed_noise([3, 1])
    torch.testing.assert_close(trace(rnn, packed).h_n, rnn(packed)[1])


def test_the_frame_goes_by_step_and_then_by_original_row():
    frame = trace(nn.RNN(2, 1), packed_noise([1, 3, 2])).to_frame()
    assert frame.t.tolist() == [0, 0, 0, 1, 1, 2]
    assert frame.sequence.tolist() == [0, 1, 2, 1, 2, 1]


def reloaded(change):
    """As after `load_state_dict`: what a hook computed last is stale."""
    rnn = change(nn.LSTM(2, 3), "weight_hh_l0")
    rnn.load_state_dict(change(nn.LSTM(2, 3), "weight_hh_l0").state_dict())
    return rnn


def dropping_weights(rnn, name):
    rnn.register_parameter("raw", rnn._parameters.pop(name))
    rnn.register_forward_pre_hook(lambda m, _: setattr(m, name, nn.functional.dropout(m.raw)))
    return rnn


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize("is_training", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        nn.utils.weight_norm,
        nn.utils.spectral_norm,
        parametrizations.weight_norm,
        parametrizations.spectral_norm,
        parametrizations.orthogonal,
        lambda rnn, name: prune.l1_unstructured(rnn, name, 0.5),
        dropping_weights,
    ],
)
def test_weights_from_hooks_are_those_of_the_next_call(change, is_training):
    torch.manual_seed(1)
    rnn, packed = reloaded(change).train(is_training), packed_noise([2, 4, 1])
    before = {name: value.clone() for name, value in rnn.state_dict().items()}
    traced, drawn = trace(rnn, packed), show(packed, rnn=rnn)._repr_html_()
    torch.testing.assert_close(dict(rnn.state_dict()), before, atol=0, rtol=0)
    output, state = rnn(packed)
    ours = (traced.output.data, (traced.h_n, traced.c_n))
    torch.testing.assert_close(ours, (output.data, state), atol=1e-5, rtol=0)
    vector = ", ".join(number(value) for value in state[0][-1, 1].tolist())
    assert json.dumps(vector).strip('"') in drawn


class Doubling(nn.GRU):
    def forward(self, x, hx=None):
        return super().forward(x._replace(data=2 * x.data), hx)


class OnlyLast(nn.GRU):
    def forward(self, x):
        return super().forward(x)[1][-1]


class Harmless(nn.GRU):
    def forward(self, x):
        self.flatten_parameters()
        return super().forward(x)


def test_a_changed_forward_is_refused_and_a_harmless_one_is_not():
    packed, hooked = packed_noise([2, 3]), nn.GRU(2, 3)
    hooked.register_forward_hook(lambda _, __, result: (result[0], result[1] + 1))
    for rnn in (Doubling(2, 3), OnlyLast(2, 3), hooked):
        for call in (trace, lambda rnn, packed: show(packed, rnn=rnn)):
            with pytest.raises(InputError, match="plain module"):
                call(rnn, packed)
    rnn = Harmless(2, 3)
    torch.testing.assert_close(trace(rnn, packed).h_n, rnn(packed)[1])


def test_a_chaotic_module_is_right_or_refused():
    torch.manual_seed(0)
    rnn, packed = nn.GRU(2, 32).requires_grad_(False), packed_noise([400])
    rnn.weight_hh_l0 *= 40
    try:
        torch.testing.assert_close(trace(rnn, packed).h_n, rnn(packed)[1], atol=1e-5, rtol=0)
    except InputError as error:
        assert "amplifies rounding" in str(error)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_compiled_or_quantized_module_is_told_what_to_do():
    rnn = nn.LSTM(2, 3)
    quantized = torch.ao.quantization.quantize_dynamic(nn.Sequential(rnn))[0]
    for changed, cause in ((torch.compile(rnn), "compiled"), (quantized, "float module")):
        with pytest.raises(InputError, match=cause):
            trace(changed, packed_noise([2]))
