"""A trace joined to the batch it came from, so that any token's gates can be looked up."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import Batch
from seqviz.core.recurrence import Pass
from seqviz.lessons.common.network import Architecture, build_network
from seqviz.lessons.common.packing import Packing, pack
from seqviz.tools.trace.run import State, Trace, trace


@dataclass(frozen=True)
class TracedBatch:
    packing: Packing
    rnn: nn.RNNBase
    trace: Trace
    difference: float  # the largest distance from the module's own output
    has_h0: bool

    @property
    def passes(self) -> tuple[Pass, ...]:
        return self.trace._passes

    @property
    def name(self) -> str:
        return self.rnn.mode.partition("_")[0]

    def state_before(self, done: Pass, name: str, b: int, t: int) -> Tensor:
        """`h` or `c` of sequence `b` as step `t` finds it."""
        previous = t + 1 if done.direction else t - 1
        if 0 <= previous < self.packing.batch.lengths[b]:
            return done.steps[previous][name][self.packing.rank[b]]
        return done.initial[name][self.packing.rank[b]]


def trace_module(
    packing: Packing, rnn: nn.RNNBase, features: PackedSequence, hx: State | None = None
) -> TracedBatch:
    traced = trace(rnn, features, hx)  # first, because it checks the shapes
    output, _ = rnn(features, hx)
    difference = float((output.data.detach() - traced.output.data).abs().max())
    return TracedBatch(packing, rnn, traced, difference, hx is not None)


def trace_batch(batch: Batch, architecture: Architecture) -> TracedBatch:
    packing, network = pack(batch), build_network(batch, architecture)
    features = packing.packed._replace(data=network.embed(packing.packed.data))
    return trace_module(packing, network.rnn, features, network.hx)
