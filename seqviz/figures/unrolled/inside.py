"""The numbers inside a cell, for one unit, by the names that its drawing uses."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from seqviz.core.recurrence import Step, Weights

GATES = {"LSTM": "ifgo", "GRU": "rzn"}  # in the order of the weights' rows


def inside_values(
    rnn: nn.RNNBase, w: Weights, steps: list[Step], unit: int
) -> list[dict[str, float]]:
    """One entry for each row of each step. `x_f` is `W_if·x`, `h_f` is `W_hf·h`, and so on."""
    x = torch.cat([step.x for step in steps])
    before = {name: torch.cat([s.before[name] for s in steps]) for name in steps[0].before}
    v: dict[str, Tensor] = {
        name: torch.cat([step.values[name] for step in steps]) for name in steps[0].values
    }
    gates = GATES.get(rnn.mode, "h")
    from_x = linear(x, w.weight_ih, w.bias_ih).chunk(len(gates), dim=1)
    from_h = linear(before["h"], w.weight_hh, w.bias_hh).chunk(len(gates), dim=1)
    for gate, of_x, of_h in zip(gates, from_x, from_h, strict=True):
        v[f"x_{gate}"], v[f"h_{gate}"] = of_x, of_h

    if rnn.mode == "LSTM":
        v |= {"old": before["c"], "kept": v["f"] * before["c"], "added": v["i"] * v["g"]}
        v["squashed"] = v["c"].tanh()
        v["h"] = v["o"] * v["squashed"]  # before any projection
    elif rnn.mode == "GRU":
        v |= {"old": before["h"], "kept": v["z"] * before["h"], "added": (1 - v["z"]) * v["n"]}
        v |= {"rest": 1 - v["z"], "reset": v["r"] * v["h_n"]}
    else:
        v |= {"old": before["h"], "total": v["x_h"] + v["h_h"]}
    rows = torch.stack([values[:, unit] for values in v.values()], dim=1).tolist()
    return [dict(zip(v, row, strict=True)) for row in rows]
