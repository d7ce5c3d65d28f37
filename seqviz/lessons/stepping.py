"""A trace joined to the batch it came from, so that any token's gates can be looked up."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import Batch
from seqviz.lessons.network import Architecture, State, build
from seqviz.lessons.packing import Packing, pack
from seqviz.lessons.recurrence import Pass, Trace, trace


@dataclass(frozen=True)
class Stepping:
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
            return done.values[name][self.packing.index(b, previous)]
        return done.initial[name][self.packing.rank[b]]


def step_module(
    packing: Packing, rnn: nn.RNNBase, features: PackedSequence, hx: State | None = None
) -> Stepping:
    traced = trace(rnn, features, hx)  # first, because it checks the shapes
    output, _ = rnn(features, hx)
    difference = float((output.data.detach() - traced.output.data).abs().max())
    return Stepping(packing, rnn, traced, difference, hx is not None)


def step_through(batch: Batch, architecture: Architecture) -> Stepping:
    packing, network = pack(batch), build(batch, architecture)
    features = packing.packed._replace(data=network.embed(packing.packed.data))
    return step_module(packing, network.rnn, features, network.hx)
