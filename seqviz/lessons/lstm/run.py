"""A network on a batch, padded and packed, with every gate and state to look up."""

from dataclasses import dataclass, replace
from functools import cached_property

from torch import Tensor

from seqviz.batch import Batch
from seqviz.core.recurrence import Pass
from seqviz.figures.unrolled.run import Run
from seqviz.networks.recurrent import Network
from seqviz.tensors.packing import Packing
from seqviz.tensors.padding import tensors
from seqviz.tools.trace.run import Trace, trace_plain


@dataclass(frozen=True)
class TracedBatch:
    packing: Packing
    network: Network
    x: Tensor  # (B, T, E)
    padded: Run
    packed: Run

    @cached_property
    def trace(self) -> Trace:
        """Of the whole batch, packed; the runs cover only what is drawn."""
        return trace_plain(self.network.rnn, self.packing.pack_alike(self.x), self.network.hx)

    @property
    def passes(self) -> tuple[Pass, ...]:
        return self.trace._passes


def as_floats(batch: Batch) -> Batch:
    """The ids themselves as the network's one feature, which is a tutorial's mistake."""
    values = tuple(tuple(row.double().tolist()) for row in tensors(batch))
    return replace(batch, kind="numbers", values=values)
