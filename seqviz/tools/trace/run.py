"""`trace`: checks a call, and runs it through the recurrence of `core`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import InputError
from seqviz.core.recurrence import Pass, run_rnn
from seqviz.messages import msg
from seqviz.tools.trace.arguments import check_call
from seqviz.tools.trace.module import gap, plain_twin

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


def trace(rnn: nn.RNNBase, packed: PackedSequence, hx: State | None = None) -> Trace:
    """Run `rnn(packed, hx)` step by step with the module's weights, keeping every gate and state.

    `hx`, like `h_n`, is in the batch's original order. The result is checked against a call of the
    module, which is left as it was. Raises `InputError` where they differ, for shapes that do not
    fit the module, and for dropout in training mode.
    """
    check_call(rnn, packed, hx)
    twin, expected = plain_twin(rnn, packed, hx)
    traced = trace_plain(twin, packed, hx)
    found = [each for each in (traced.output.data, traced.h_n, traced.c_n) if each is not None]
    # A GPU's own kernels round to three digits by default.
    if packed.data.is_cpu and (off := gap(found, expected)):
        raise InputError(
            msg(
                "This module amplifies rounding: step by step it ends {gap:.2g} away from its own "
                "result. Trace a `double()` copy of it, or shorter sequences.",
                gap=off,
            )
        )
    return traced


@torch.no_grad()
def trace_plain(rnn: nn.RNNBase, packed: PackedSequence, hx: State | None) -> Trace:
    """For a module that is known to be torch's own, with nothing done to it."""
    output, final, passes = run_rnn(rnn, packed, check_call(rnn, packed, hx))
    return Trace(output, final["h"], final.get("c"), tuple(passes))
