"""What `nn.LSTM`, `nn.GRU` and `nn.RNN` do with packed data, written out one step at a time."""

from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn, sigmoid, tanh
from torch.nn.functional import linear
from torch.nn.utils.rnn import PackedSequence

from seqviz.lessons.network import State
from seqviz.lessons.recurrence_checks import check_call

if TYPE_CHECKING:
    import pandas as pd

Values = dict[str, Tensor]


# In each cell, from_x = W_ih x + b_ih and from_h = W_hh h + b_hh hold all the gates side by side.
def lstm_cell(from_x: Tensor, from_h: Tensor, c: Tensor) -> Values:
    i, f, g, o = (from_x + from_h).chunk(4, dim=1)
    i, f, g, o = sigmoid(i), sigmoid(f), tanh(g), sigmoid(o)
    c = f * c + i * g
    h = o * tanh(c)
    return {"i": i, "f": f, "g": g, "o": o, "c": c, "h": h}


def gru_cell(from_x: Tensor, from_h: Tensor, h: Tensor) -> Values:
    x_r, x_z, x_n = from_x.chunk(3, dim=1)
    h_r, h_z, h_n = from_h.chunk(3, dim=1)
    r, z = sigmoid(x_r + h_r), sigmoid(x_z + h_z)
    n = tanh(x_n + r * h_n)
    h = (1 - z) * n + z * h
    return {"r": r, "z": z, "n": n, "h": h}


def rnn_cell(from_x: Tensor, from_h: Tensor, nonlinearity: str) -> Values:
    return {"h": (torch.relu if nonlinearity == "relu" else tanh)(from_x + from_h)}


@dataclass(frozen=True)
class Pass:
    """One layer in one direction. Per-token tensors have the rows of `packed.data`."""

    layer: int
    direction: int  # 0 forward, 1 reverse
    values: Values  # the gates and states, per token
    from_x: Tensor
    from_h: Tensor
    initial: Values  # "h", and "c" for an LSTM; one row per sequence, in sorted order
    final: Values


def run_pass(
    rnn: nn.RNNBase, layer: int, direction: int, data: Tensor, sizes: list[int], initial: Values
) -> Pass:
    def weight(name: str) -> Tensor | None:
        return getattr(rnn, f"{name}_l{layer}{'_reverse' if direction else ''}", None)

    w_ih, w_hh, w_hr = weight("weight_ih"), weight("weight_hh"), weight("weight_hr")
    assert w_ih is not None and w_hh is not None
    b_ih, b_hh = weight("bias_ih"), weight("bias_hh")

    from_x = linear(data, w_ih, b_ih)
    from_h = torch.empty_like(from_x)
    starts = [0, *accumulate(sizes)]
    state = {name: rows.clone() for name, rows in initial.items()}
    values: Values = {}

    # In reverse the batch grows: a row joins at its own last token, still in its initial state.
    for t in reversed(range(len(sizes))) if direction else range(len(sizes)):
        running = sizes[t]  # the rows are sorted, so those still running are the first ones
        now = slice(starts[t], starts[t] + running)
        h = state["h"][:running]
        from_h[now] = linear(h, w_hh, b_hh)

        if isinstance(rnn, nn.LSTM):
            step = lstm_cell(from_x[now], from_h[now], state["c"][:running])
            if w_hr is not None:  # proj_size narrows h, and leaves c as it is
                step["h"] = linear(step["h"], w_hr)
        elif isinstance(rnn, nn.GRU):
            step = gru_cell(from_x[now], from_h[now], h)
        else:
            step = rnn_cell(from_x[now], from_h[now], str(rnn.nonlinearity))

        for name in state:
            state[name][:running] = step[name]  # the other rows stay frozen
        values = values or {name: v.new_empty(len(data), v.shape[1]) for name, v in step.items()}
        for name, value in step.items():
            values[name][now] = value

    return Pass(layer, direction, values, from_x, from_h, initial, state)


@dataclass(frozen=True, eq=False)
class Trace:
    """`output`, `h_n` and `c_n` as the module returns them; `c_n` is None except for an LSTM."""

    output: PackedSequence
    h_n: Tensor
    c_n: Tensor | None
    _passes: tuple[Pass, ...]

    def to_frame(self) -> "pd.DataFrame":
        """Every gate and state: one row per layer, direction, step, sequence and unit."""
        from seqviz.lessons.trace_table import trace_table

        return trace_table(self)

    def __repr__(self) -> str:
        return f"Trace(output.data: {tuple(self.output.data.shape)}, h_n: {tuple(self.h_n.shape)})"


@torch.no_grad()
def trace(rnn: nn.RNNBase, packed: PackedSequence, hx: State | None = None) -> Trace:
    """Run `rnn(packed, hx)` step by step with the module's weights, keeping every gate and state.

    `hx`, like `h_n`, is in the batch's original order. Raises `InputError` for shapes that do not
    fit the module, and for dropout in training mode.
    """
    initial = check_call(rnn, packed, hx)
    if packed.sorted_indices is not None:
        initial = {name: state[:, packed.sorted_indices] for name, state in initial.items()}

    data, sizes = packed.data, packed.batch_sizes.tolist()
    directions = 2 if rnn.bidirectional else 1
    passes: list[Pass] = []
    for layer in range(rnn.num_layers):
        for direction in range(directions):
            start = {name: state[layer * directions + direction] for name, state in initial.items()}
            passes.append(run_pass(rnn, layer, direction, data, sizes, start))
        # The next layer reads this one's outputs, both directions side by side.
        data = torch.cat([done.values["h"] for done in passes[-directions:]], dim=1)

    final = {name: torch.stack([done.final[name] for done in passes]) for name in initial}
    if packed.unsorted_indices is not None:
        final = {name: state[:, packed.unsorted_indices] for name, state in final.items()}
    return Trace(packed._replace(data=data), final["h"], final.get("c"), tuple(passes))
