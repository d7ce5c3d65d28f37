"""One network reads one batch twice, padded and packed. The results are the module's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch
from torch import Tensor, nn

from seqviz.core.recurrence import Pass, Values, run_rnn
from seqviz.draw.placement import Placement
from seqviz.draw.window import Bounds, Window, choose_window
from seqviz.figures.tokens import cell_cost
from seqviz.figures.unrolled.gradients import (
    MAX_GRAPH_STEPS,
    Backward,
    Place,
    backward,
    shares,
)
from seqviz.figures.unrolled.inside import inside_values
from seqviz.networks.recurrent import differs, hidden_of
from seqviz.tensors.packing import Packing, pack_rows
from seqviz.tools.trace.run import State

MAX_DRAWN_STATES = 660  # 8 sequences of 20 through two layers in both directions
MAX_WINDOW_STATES = 240
MAX_SHARE_WORK = 4_000_000  # drawn states × steps × features


@dataclass(frozen=True, eq=False)
class Run:
    """Whatever goes by `Place` covers the window only."""

    packing: Packing
    rnn: nn.RNNBase
    is_packed: bool
    placement: Placement
    result: Tensor  # h_n, or with `is_gathered` its top layer taken from the output
    alone: Tensor  # h_n of each sequence run by itself
    states: dict[Place, list[float]]
    insides: dict[Place, dict[str, float]]  # of one unit
    shares: dict[Place, list[float]]  # by column; none for a batch that is too long
    backward: Backward | None
    is_gathered: bool = False
    harmed: frozenset[Place] = field(default_factory=frozenset)  # changed by padding
    head: nn.Linear | None = None  # the reviewer's

    @property
    def is_digits(self) -> bool:
        return self.packing.batch.kind == "digits"

    @property
    def directions(self) -> int:
        return 2 if self.rnn.bidirectional else 1

    @property
    def passes(self) -> int:
        return len(self.result)

    @property
    def errors(self) -> list[float]:
        """Per sequence, how far the top layer's result is from that of the run alone."""
        return list(map(max, zip(*self.gaps[-self.directions :], strict=True)))

    @cached_property
    def gaps(self) -> list[list[float]]:
        """By row of h_n, then sequence: the largest difference from the run alone."""
        return (self.result - self.alone).abs().amax(dim=2).tolist()

    @cached_property
    def largest(self) -> float:
        return float(torch.cat([self.result, self.alone]).nan_to_num().abs().max()) or 1

    @cached_property
    def is_wrong(self) -> list[list[bool]]:
        """By row of h_n, then sequence."""
        return differs(self.result, self.alone).any(dim=2).tolist()

    @property
    def wrong_rows(self) -> list[int]:
        top = zip(*self.is_wrong[-self.directions :], strict=True)
        return [b for b, flags in enumerate(top) if any(flags)]

    def positive(self, states: Tensor) -> list[float]:
        """How positive the reviewer finds a text that has led to each of `states`."""
        assert self.head
        return self.head(states).sigmoid().flatten().tolist()  # type: ignore[no-any-return]

    @cached_property
    def positive_so_far(self) -> dict[Place, float]:
        found = self.positive(torch.tensor(list(self.states.values()))) if self.states else []
        return dict(zip(self.states, found, strict=True))

    @cached_property
    def opinions(self) -> list[tuple[float, float]]:
        """By sequence: how positive it is in this batch, and alone."""
        return list(zip(self.positive(self.result[-1]), self.positive(self.alone[-1]), strict=True))

    @property
    def turned_rows(self) -> list[int]:
        """Those that are positive in this batch and negative alone, or the other way round."""
        return [
            b for b, (found, alone) in enumerate(self.opinions) if (found > 0.5) != (alone > 0.5)
        ]

    def padding_gradient(self, b: int) -> float:
        """The share of a sequence's gradient that goes to its padding."""
        assert self.backward
        columns = range(self.packing.batch.longest)
        return sum(self.backward.share(b, t) for t in columns if self.placement.is_padding(b, t))

    def key(self, place: Place) -> str:
        return f"{'d' * self.is_digits}{'p' if self.is_packed else 'q'}{'.'.join(map(str, place))}"


def network_window(
    packing: Packing,
    rnn: nn.RNNBase,
    rows: Bounds | None,
    steps: Bounds | None,
    around: int | None = None,
    most: int = 320,
) -> Window:
    passes, batch = rnn.num_layers * (1 + rnn.bidirectional), packing.batch
    work = min(batch.longest * passes, MAX_GRAPH_STEPS) * (rnn.input_size + rnn.hidden_size)
    budget = min(MAX_DRAWN_STATES, max(30 * passes, MAX_SHARE_WORK // work)) // passes
    window = choose_window(batch.lengths, 1, budget=min(budget, most))
    if window.is_needed:  # a part need not be as large as a batch that can be seen whole
        budget = min(budget, most // 2, MAX_WINDOW_STATES // passes) // cell_cost(batch)
        window = choose_window(batch.lengths, 1, rows, steps, around=around, budget=budget)
    return window


def run_both_ways(
    packing: Packing,
    rnn: nn.RNNBase,
    x: Tensor,
    window: Window,
    *,
    hx: State | None = None,
    side: str = "right",
    gather: bool = False,
    unit: int = 0,
    head: nn.Linear | None = None,
    with_shares: bool = True,
    with_backward: bool = False,
) -> tuple[Run, Run]:
    """The padded run and the packed run. `x` is (B, T, E), padded on the right."""
    lengths, longest = packing.padding.lengths, x.shape[1]
    initial = _initial(rnn, x, hx)

    def h_n(inputs: object, rows: slice = slice(None)) -> tuple[Tensor, Tensor]:
        given = tuple(state[:, rows].contiguous() for state in initial.values())
        output, state = rnn(inputs, given if len(given) == 2 else given[0])
        return output, hidden_of(state)

    each_alone = [
        h_n(x[b : b + 1, :n], slice(b, b + 1))[1] for b, n in enumerate(packing.batch.lengths)
    ]
    alone = torch.cat(each_alone, dim=1)

    def run(is_packed: bool, placement: Placement, grid: Tensor, result: Tensor) -> Run:
        rows = slice(window.rows.start, window.rows.stop)
        counts = lengths[rows] if is_packed else torch.full((len(window.rows),), longest)
        start = {name: state[:, rows] for name, state in initial.items()}
        packed = pack_rows(grid[rows], counts)
        assert packed.sorted_indices is not None
        order = [window.rows[row] for row in packed.sorted_indices.tolist()]
        states, insides = _cells(rnn, run_rnn(rnn, packed, start)[2], order, window, unit)
        arguments = (rnn, grid[rows], counts, start, window)
        has_graph = longest * len(alone) <= MAX_GRAPH_STEPS
        is_digits = packing.batch.kind == "digits"  # they speak for themselves
        needs_shares = has_graph and with_shares and not is_digits
        made_of = shares(*arguments, list(states)) if needs_shares else {}
        flow = backward(*arguments) if has_graph and with_backward else None
        found = (result, alone, states, insides, made_of, flow)
        return Run(packing, rnn, is_packed, placement, *found, head=head)

    placement = Placement.padded(packing.batch.lengths, side)
    in_order = Placement(placement.lengths, packing.rank, [0] * len(x))
    packed = run(True, in_order, x, h_n(pack_rows(x, lengths))[1])

    grid = torch.stack([row.roll(n, 0) for row, n in zip(x, placement.starts, strict=True)])
    output, result = h_n(grid)
    if gather:
        result = _gathered(output, result, placement)
    padded = run(False, placement, grid, result)
    return replace(padded, is_gathered=gather, harmed=_harmed(padded, packed)), packed


def _initial(rnn: nn.RNNBase, x: Tensor, hx: State | None) -> Values:
    widths = {"h": rnn.proj_size or rnn.hidden_size}
    widths |= {"c": rnn.hidden_size} if rnn.mode == "LSTM" else {}
    if hx is not None:
        return dict(zip(widths, hx if isinstance(hx, tuple) else [hx], strict=True))
    passes = rnn.num_layers * (1 + rnn.bidirectional)
    return {name: x.new_zeros(passes, len(x), width) for name, width in widths.items()}


def _gathered(output: Tensor, h_n: Tensor, placement: Placement) -> Tensor:
    """A forward pass is read at the last real token, and a reverse pass at the first."""
    rows, first = torch.arange(len(output)), torch.tensor(placement.starts)
    ends = (first + torch.tensor(placement.lengths) - 1, first)
    halves = output.split(h_n.shape[2], dim=2)
    top = torch.stack([half[rows, end] for half, end in zip(halves, ends, strict=False)])
    return torch.cat([h_n[: -len(top)], top])


def _cells(
    rnn: nn.RNNBase, passes: list[Pass], order: list[int], window: Window, unit: int
) -> tuple[dict[Place, list[float]], dict[Place, dict[str, float]]]:
    states: dict[Place, list[float]] = {}
    insides: dict[Place, dict[str, float]] = {}
    for p, done in enumerate(passes):
        steps = done.steps[window.steps.start : window.steps.stop]
        places = [
            (p, b, t)
            for t, step in zip(window.steps, steps, strict=False)
            for b in order[: len(step.x)]
        ]
        if places:
            h = torch.cat([step.values["h"] for step in steps]).tolist()
            states |= dict(zip(places, h, strict=True))
            insides |= dict(zip(places, inside_values(rnn, done.weights, steps, unit), strict=True))
    return states, insides


def _harmed(padded: Run, packed: Run) -> frozenset[Place]:
    """The steps on padding, and those whose state is not what the packed run has there."""
    placement, states = padded.placement, packed.states
    when_packed: Mapping[Place, list[float] | None] = {
        (p, b, t): states.get((p, b, placement.token(b, t))) for p, b, t in padded.states
    }
    tolerance = 0 if padded.is_digits else 1e-4
    return frozenset(
        (p, b, t)
        for (p, b, t), right in when_packed.items()
        if placement.is_padding(b, t)
        or (
            placement.starts[b]
            > 0  # its packed state is outside the window, and padding came first
            if right is None
            else any(
                abs(x - y) > tolerance for x, y in zip(padded.states[p, b, t], right, strict=True)
            )
        )
    )
