"""What autograd says of an unrolled network: what a state is made of, and where a loss goes."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn

from seqviz.core.recurrence import Values, run_rnn
from seqviz.draw.window import Window
from seqviz.tensors.packing import pack_rows

Place = tuple[int, int, int]  # a row of h_n, a sequence, and a column of the grid

MAX_GRAPH_STEPS = 256  # steps × layers × directions; autograd's cost grows with their square
_GRAPH_VALUES = 600_000  # about 50 MB


@torch.enable_grad()
def shares(
    rnn: nn.RNNBase,
    x: Tensor,
    lengths: Tensor,
    hx: Values,
    window: Window,
    places: list[Place],
) -> dict[Place, list[float]]:
    """For each state, every input's share of the norms of the gradient of `h.sum()`.

    Each state gets a copy of its row, so that one backward pass serves them all.
    """
    per_row = x.shape[1] * len(hx["h"]) * (rnn.input_size + rnn.hidden_size)
    most = max(1, _GRAPH_VALUES // per_row)
    found: dict[Place, list[float]] = {}
    for start in range(0, len(places), most):
        some = places[start : start + most]
        p, b, t = torch.tensor(some).T
        rows = b - window.rows.start
        copies = x[rows].requires_grad_()
        packed = pack_rows(copies, lengths[rows])
        _, _, passes = run_rnn(rnn, packed, {name: state[:, rows] for name, state in hx.items()})
        h = torch.stack([torch.cat([step.values["h"] for step in done.steps]) for done in passes])
        assert packed.unsorted_indices is not None
        index = (packed.batch_sizes.cumsum(0) - packed.batch_sizes)[t] + packed.unsorted_indices
        [gradient] = torch.autograd.grad(h[p, index].sum(), copies)
        found |= dict(zip(some, _as_shares(gradient).tolist(), strict=True))
    return found


def _as_shares(gradient: Tensor) -> Tensor:
    norms: Tensor = gradient.double().norm(dim=2).nan_to_num()
    return norms / norms.sum(dim=1, keepdim=True).clamp(min=1e-300)


@dataclass(frozen=True)
class Backward:
    """The gradient of `h_n.sum()`, as norms."""

    inputs: dict[int, list[float]]  # by sequence, then column
    wires: dict[Place, float]  # of the state that enters that cell
    at_the_loss: float

    @cached_property
    def largest(self) -> dict[int, float]:
        """On any wire of each sequence."""
        largest = dict.fromkeys(self.inputs, self.at_the_loss)
        for (_, b, _), norm in self.wires.items():
            largest[b] = max(largest[b], norm)
        return largest

    def share(self, b: int, t: int) -> float:
        return self.inputs[b][t] / (sum(self.inputs[b]) or 1)


@torch.enable_grad()
def backward(rnn: nn.RNNBase, x: Tensor, lengths: Tensor, hx: Values, window: Window) -> Backward:
    x = x.clone().requires_grad_()
    packed = pack_rows(x, lengths)
    hx = {name: state.clone().requires_grad_() for name, state in hx.items()}
    _, final, passes = run_rnn(rnn, packed, hx)
    steps = {(p, t): step for p, done in enumerate(passes) for t, step in enumerate(done.steps)}
    entering = [state for step in steps.values() for state in step.before.values()]
    of_x, *of_states = torch.autograd.grad(final["h"].sum(), [x, *entering])

    assert packed.sorted_indices is not None
    order = [window.rows[row] for row in packed.sorted_indices.tolist()]
    wires: dict[Place, float] = {}
    for n, (p, t) in enumerate(steps):
        norms = torch.cat(of_states[n * len(hx) : (n + 1) * len(hx)], dim=1).norm(dim=1)
        wires |= {(p, b, t): norm for b, norm in zip(order, norms.tolist(), strict=False)}
    inputs = dict(zip(window.rows, of_x.norm(dim=2).tolist(), strict=True))
    return Backward(inputs, wires, at_the_loss=final["h"].shape[2] ** 0.5)
