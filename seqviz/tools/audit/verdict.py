"""Compares what the model returned for the batch with what it returned for each sample alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from seqviz.tools.audit.alignment import Match, Order, distance, line_up, typical_size
from seqviz.tools.audit.comparison import Baseline
from seqviz.tools.audit.outputs import Part, parts_of
from seqviz.tools.audit.runner import Run
from seqviz.tools.audit.totals import Weights, distance_of_total, is_total


@dataclass
class Verdict:
    compared: list[tuple[Part, Match]] = field(default_factory=list)
    wrong: list[tuple[Part, list[int]]] = field(default_factory=list)
    misordered: list[tuple[Part, list[int]]] = field(default_factory=list)
    agreeing_totals: list[Part] = field(default_factory=list)
    doubtful_totals: list[Part] = field(default_factory=list)  # for backtracking to settle
    skipped: list[Part] = field(default_factory=list)
    differences: dict[int, float] = field(default_factory=dict)  # of the samples that are harmed

    @property
    def is_clean(self) -> bool:
        return not (self.differences or self.doubtful_totals)


@dataclass(frozen=True)
class Judge:
    baseline: Baseline
    alone: Sequence[Run]
    order: Order  # in which the rows must come back
    tolerance: float | None
    weights: Sequence[Weights]  # that a mean over the samples may have

    def parts(self, run: Run) -> Iterator[Part]:
        rows = {b: row for row, b in enumerate(self.order)}
        yield from parts_of(run.output, dict(enumerate(own.output for own in self.alone)), rows)
        losses = [each.recording.backward.losses for each in (run, *self.alone)]
        if all(len(each) == 1 for each in losses):  # a training step need not return its loss
            yield from parts_of(
                losses[0][0], dict(enumerate(e[0] for e in losses[1:])), rows, "loss"
            )

    def __call__(self, run: Run) -> Verdict:
        verdict, count = Verdict(), len(self.alone)
        parts = list(self.parts(run))
        # A model that returns its sorting indices may leave the rows sorted.
        others = [part for part in parts if not _is_permutation(part, count)]
        orders = self.baseline.orders if len(others) < len(parts) else (self.order,)
        for part in others:
            if part.found is None or _is_all_nan(part.found, part.alone):
                verdict.skipped.append(part)
            elif is_total(part.found, part.alone, count):
                if not all(map(part.found.equal, part.alone.values())):  # a constant says nothing
                    is_off = self.is_off(*distance_of_total(part.found, part.alone, self.weights))
                    (verdict.doubtful_totals if is_off else verdict.agreeing_totals).append(part)
            elif match := self._match(part, orders):
                self._weigh(verdict, part, match)
            else:
                verdict.skipped.append(part)
        return verdict

    def _match(self, part: Part, orders: Sequence[Order]) -> Match | None:
        assert part.found is not None
        placing, rounding = self.baseline.placing, self.baseline.rounding
        return line_up(part.found, part.alone, placing, orders, rounding, is_output=True)

    def _weigh(self, verdict: Verdict, part: Part, match: Match) -> None:
        verdict.compared.append((part, match))
        if harmed := self._harmed(match):
            for b in harmed:
                verdict.differences[b] = max(verdict.differences.get(b, 0), match.differences[b])
            if still := self._harmed(self._match(part, self.baseline.orders) or match):
                verdict.wrong.append((part, still))
            else:
                verdict.misordered.append((part, harmed))

    def _harmed(self, match: Match) -> list[int]:
        return [b for b, gap in match.gaps.items() if self.is_off(match.differences[b], gap)]

    def is_off(self, difference: float, gap: float) -> bool:
        if self.tolerance is None:
            return gap > self.baseline.rounding
        return difference > self.tolerance


def _is_all_nan(found: Tensor, alone: dict[int, Tensor]) -> bool:
    tensors = (found, *alone.values())
    return all(
        each.numel() and each.flatten()[0].isnan() and each.isnan().all() for each in tensors
    )


def _is_permutation(part: Part, count: int) -> bool:
    if part.found is None or part.found.is_floating_point() or part.found.shape != (count,):
        return False
    is_first = all(each.flatten().tolist() == [0] for each in part.alone.values())
    return is_first and sorted(part.found.tolist()) == list(range(count))


def is_repeated(first: Run, second: Run, rounding: float) -> bool:
    """Whether two runs on the same samples returned the same."""
    for part in parts_of(first.output, {0: second.output}, {}):
        if part.found is not None and (again := part.alone[0]).numel():
            if part.found.shape != again.shape:
                return False
            if distance(part.found, again, typical_size([again]))[1] > rounding:
                return False
    return True
