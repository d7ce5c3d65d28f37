"""What `nn.LSTM`, `nn.GRU` and `nn.RNN` do with packed data, one step at a time.

Nothing is written in place, so `backward` runs through all of it.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn, sigmoid, tanh
from torch.nn.functional import linear
from torch.nn.utils.rnn import PackedSequence

Values = dict[str, Tensor]  # gates and states by their names in torch's documentation


class Weights(NamedTuple):
    """Of one layer in one direction. Each matrix holds all its gates, one under the other."""

    weight_ih: Tensor
    weight_hh: Tensor
    bias_ih: Tensor | None = None
    bias_hh: Tensor | None = None
    weight_hr: Tensor | None = None  # an LSTM's `proj_size`


def lstm_cell(x: Tensor, state: Values, w: Weights) -> Values:
    gates = linear(x, w.weight_ih, w.bias_ih) + linear(state["h"], w.weight_hh, w.bias_hh)
    i, f, g, o = gates.chunk(4, dim=1)
    i, f, g, o = sigmoid(i), sigmoid(f), tanh(g), sigmoid(o)
    c = f * state["c"] + i * g  # keep some of the memory, and add some of the new
    h = o * tanh(c)
    if w.weight_hr is not None:
        h = linear(h, w.weight_hr)
    return {"i": i, "f": f, "g": g, "o": o, "c": c, "h": h}


def gru_cell(x: Tensor, state: Values, w: Weights) -> Values:
    x_r, x_z, x_n = linear(x, w.weight_ih, w.bias_ih).chunk(3, dim=1)
    h_r, h_z, h_n = linear(state["h"], w.weight_hh, w.bias_hh).chunk(3, dim=1)
    r, z = sigmoid(x_r + h_r), sigmoid(x_z + h_z)
    n = tanh(x_n + r * h_n)
    h = z * state["h"] + (1 - z) * n  # a blend of the old state and the new
    return {"r": r, "z": z, "n": n, "h": h}


def tanh_cell(x: Tensor, state: Values, w: Weights) -> Values:
    total = linear(x, w.weight_ih, w.bias_ih) + linear(state["h"], w.weight_hh, w.bias_hh)
    return {"h": tanh(total)}


def relu_cell(x: Tensor, state: Values, w: Weights) -> Values:
    total = linear(x, w.weight_ih, w.bias_ih) + linear(state["h"], w.weight_hh, w.bias_hh)
    return {"h": torch.relu(total)}


Cell = Callable[[Tensor, Values, Weights], Values]
CELLS: Mapping[str, Cell] = {  # by the module's `mode`
    "LSTM": lstm_cell,
    "GRU": gru_cell,
    "RNN_TANH": tanh_cell,
    "RNN_RELU": relu_cell,
}


class Step(NamedTuple):
    x: Tensor  # one row for each sequence that is running
    before: Values  # their state
    values: Values  # their gates, and their new state


def run_direction(
    cell: Cell, weights: Weights, columns: list[Tensor], state: Values, reverse: bool
) -> tuple[list[Step], Values]:
    """Every step, and the final state. `columns[t]` has `batch_sizes[t]` rows."""
    steps = []
    # In reverse the batch grows: a row joins at its own last token, still in its initial state.
    for x in reversed(columns) if reverse else columns:
        running = len(x)  # the rows are sorted, so those with a token here are the top ones
        before = {name: rows[:running] for name, rows in state.items()}
        values = cell(x, before, weights)
        # The other rows keep their state. This line is all that packing changes.
        state = {name: torch.cat([values[name], rows[running:]]) for name, rows in state.items()}
        steps.append(Step(x, before, values))
    return steps[::-1] if reverse else steps, state


class Pass(NamedTuple):
    """One layer in one direction. Steps are in time order, and rows are in sorted order."""

    layer: int
    direction: int  # 0 forward, 1 reverse
    weights: Weights
    steps: list[Step]
    final: Values


def run_rnn(
    rnn: nn.RNNBase, packed: PackedSequence, hx: Values
) -> tuple[PackedSequence, Values, list[Pass]]:
    """`rnn(packed, hx)`: the output, the final "h" and "c", and the passes that made them."""
    if packed.sorted_indices is not None:  # hx comes in the original order
        hx = {name: state[:, packed.sorted_indices] for name, state in hx.items()}

    columns = list(packed.data.split(packed.batch_sizes.tolist()))
    directions = 2 if rnn.bidirectional else 1
    passes: list[Pass] = []
    for layer in range(rnn.num_layers):
        for direction in range(directions):
            weights = weights_of(rnn, layer, direction)
            initial = {name: state[layer * directions + direction] for name, state in hx.items()}
            steps, final = run_direction(CELLS[rnn.mode], weights, columns, initial, direction == 1)
            passes.append(Pass(layer, direction, weights, steps, final))
        # The next layer reads this one's outputs, both directions side by side.
        outputs = [[step.values["h"] for step in each.steps] for each in passes[-directions:]]
        columns = [torch.cat(halves, dim=1) for halves in zip(*outputs, strict=True)]

    state = {name: torch.stack([each.final[name] for each in passes]) for name in hx}
    if packed.unsorted_indices is not None:  # and h_n goes back to it
        state = {name: rows[:, packed.unsorted_indices] for name, rows in state.items()}
    return PackedSequence(torch.cat(columns), *packed[1:]), state, passes


def weights_of(rnn: nn.RNNBase, layer: int, direction: int) -> Weights:
    suffix = f"_l{layer}_reverse" if direction else f"_l{layer}"
    names = [name for name in Weights._fields if hasattr(rnn, name + suffix)]
    return Weights(**{name: getattr(rnn, name + suffix) for name in names})
