"""`trace`: checks a call, and runs it through the recurrence of `core`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.core.recurrence import Pass, run_rnn
from seqviz.tools.trace.arguments import check_call

if TYPE_CHECKING:
    import pandas as pd

State = Tensor | tuple[Tensor, Tensor]


@dataclass(frozen=True, eq=False)
class Trace:
    """`output`, `h_n` and `c_n` as the module returns them; `c_n` is None except for an LSTM."""

    output: PackedSequence
    h_n: Tensor
    c_n: Tensor | None
    _passes: tuple[Pass, ...]

    def to_frame(self) -> "pd.DataFrame":
        """Every gate and state: one row per layer, direction, step, sequence and unit."""
        from seqviz.tools.trace.table import trace_table

        return trace_table(self.output, self._passes)

    def __repr__(self) -> str:
        return f"Trace(output.data: {tuple(self.output.data.shape)}, h_n: {tuple(self.h_n.shape)})"


@torch.no_grad()
def trace(rnn: nn.RNNBase, packed: PackedSequence, hx: State | None = None) -> Trace:
    """Run `rnn(packed, hx)` step by step with the module's weights, keeping every gate and state.

    `hx`, like `h_n`, is in the batch's original order. Raises `InputError` for shapes that do not
    fit the module, and for dropout in training mode.
    """
    output, final, passes = run_rnn(rnn, packed, check_call(rnn, packed, hx))
    return Trace(output, final["h"], final.get("c"), tuple(passes))
