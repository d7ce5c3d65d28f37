"""Compares what the model returned for the batch with what it returned for each sample alone."""

from dataclasses import dataclass, field
from typing import Any

from torch import Tensor

from seqviz.tools.audit.comparing import Comparison
from seqviz.tools.audit.lining_up import Match, Order, distance, typical_size
from seqviz.tools.audit.outputs import Part, parts_of
from seqviz.tools.audit.totals import Weights, distance_of_total, is_total


@dataclass
class Verdict:
    compared: list[tuple[Part, Match]] = field(default_factory=list)
    wrong: list[tuple[Part, list[int]]] = field(default_factory=list)
    misordered: list[tuple[Part, list[int]]] = field(default_factory=list)
    agreeing_totals: list[Part] = field(default_factory=list)
    doubtful_totals: list[Part] = field(default_factory=list)  # for the walk to settle
    skipped: list[str] = field(default_factory=list)
    differences: dict[int, float] = field(default_factory=dict)  # of the samples that are harmed

    @property
    def is_clean(self) -> bool:
        return not (self.differences or self.doubtful_totals)


@dataclass(frozen=True)
class Judge:
    comparison: Comparison
    alone: dict[int, Any]  # what the model returned, by sample
    order: Order  # in which the rows must come back
    tolerance: float | None

    @property
    def weights(self) -> list[Weights]:
        """A mean is over tokens, or over all but each sequence's first."""
        lengths = self.comparison.placing.lengths
        return [lengths, [n - 1 for n in lengths]]

    def __call__(self, output: Any) -> Verdict:
        verdict, count = Verdict(), len(self.alone)
        parts = list(parts_of(output, self.alone, {b: row for row, b in enumerate(self.order)}))
        # A model that returns its sorting indices may leave the rows sorted.
        indices = [part for part in parts if _is_permutation(part, count)]
        orders = self.comparison.any_order if indices else (self.order,)
        for part in (part for part in parts if not any(part is each for each in indices)):
            if part.found is None or _says_nothing(part.found, part.alone, count):
                verdict.skipped.append(part.name)
            elif is_total(part.found, part.alone, count):
                apart = distance_of_total(part.found, part.alone, self.weights)
                is_off = self._is_off(*apart)
                (verdict.doubtful_totals if is_off else verdict.agreeing_totals).append(part)
            elif match := self.comparison.match(part.found, part.alone, orders):
                self._weigh(verdict, part, match)
            else:
                verdict.skipped.append(part.name)
        return verdict

    def _weigh(self, verdict: Verdict, part: Part, match: Match) -> None:
        assert part.found is not None
        harmed = self._harmed(match)
        if not harmed and all(each.isnan().all() for each in part.alone.values()):
            verdict.skipped.append(part.name)
            return
        verdict.compared.append((part, match))
        if harmed:
            for b in harmed:
                verdict.differences[b] = max(verdict.differences.get(b, 0), match.differences[b])
            in_any_order = self.comparison.match(part.found, part.alone, self.comparison.any_order)
            if still := self._harmed(in_any_order or match):
                verdict.wrong.append((part, still))
            else:
                verdict.misordered.append((part, harmed))

    def _harmed(self, match: Match) -> list[int]:
        return [b for b, gap in match.gaps.items() if self._is_off(match.differences[b], gap)]

    def _is_off(self, difference: float, gap: float) -> bool:
        if self.tolerance is None:
            return gap > self.comparison.rounding
        return difference > self.tolerance


def _says_nothing(found: Tensor, alone: dict[int, Tensor], count: int) -> bool:
    """A total that is NaN, or a constant."""
    is_constant = all(map(found.equal, alone.values()))
    return is_total(found, alone, count) and (
        is_constant
        or (bool(found.isnan().all()) and all(each.isnan().all() for each in alone.values()))
    )


def _is_permutation(part: Part, count: int) -> bool:
    if part.found is None or part.found.is_floating_point() or part.found.shape != (count,):
        return False
    is_first = all(each.flatten().tolist() == [0] for each in part.alone.values())
    return is_first and sorted(part.found.tolist()) == list(range(count))


def is_repeated(first: Any, second: Any, rounding: float) -> bool:
    """Whether two runs on the same samples returned the same."""
    for part in parts_of(first, {0: second}, {}):
        if part.found is not None and (again := part.alone[0]).numel():
            if part.found.shape != again.shape:
                return False
            if distance(part.found, again, typical_size([again.real * 1.0]))[1] > rounding:
                return False
    return True
