"""Finds the leaks in turn: walk back to the first, heal it, and run the batch again."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from torch import Tensor

from seqviz.tools.audit.causes import kind_of
from seqviz.tools.audit.healing import healed_outputs, wrong_outputs
from seqviz.tools.audit.outputs import Part, tensors_in
from seqviz.tools.audit.recording import Operation, Owner, Place, Value
from seqviz.tools.audit.report import Leak
from seqviz.tools.audit.running import Run
from seqviz.tools.audit.steadying import channel_statistics
from seqviz.tools.audit.totals import has_padding, is_total
from seqviz.tools.audit.verdict import Judge, Verdict
from seqviz.tools.audit.walking import Walk


def _site(operation: Operation) -> Hashable:
    return operation.place.file, operation.place.line, operation.name, operation.owner.name


def _ancestors(operations: Iterable[Operation]) -> set[Operation]:
    found: set[Operation] = set()
    waiting = list(operations)
    while waiting:
        makers = {maker for value in waiting.pop().inputs.values() for maker in value.makers}
        waiting += makers - found
        found |= makers
    return found


class Search:
    def __init__(self, judge: Judge, entry: Place) -> None:
        self._judge, self._comparison, self._entry = judge, judge.comparison, entry
        self._found: dict[Hashable, tuple[int, Leak]] = {}
        self._to_heal: set[Hashable] = set()
        self._alike: set[Hashable] = set()  # on the line of a leak, in a later layer of a stack
        self.unsettled: set[str] = set()  # totals that were put together outside torch

    @property
    def leaks(self) -> dict[int, Leak]:
        """By the number of their operation."""
        return dict(sorted(self._found.values(), key=lambda pair: pair[0]))

    def examine(self, run: Run, verdict: Verdict) -> bool:
        """Whether there is something new to heal, and so a reason to run again."""
        walk, before = Walk(self._comparison), len(self._to_heal)
        for part, harmed in verdict.wrong:
            self._walk_back(walk, run, part, harmed)
        for part in verdict.doubtful_totals:
            self._settle(walk, run, part)
        worst = max(verdict.differences.values(), default=0.0)
        # A later root may be innocent: its input's padding can change with an earlier fix.
        # So may one that holds no sample's own values, such as a table of positions.
        own = [
            r
            for r in walk.roots
            if wrong_outputs(self._comparison, r) or self._comparison.is_in_loop(r)
        ]
        roots = own or list(walk.roots)
        first = [root for root in roots if _ancestors([root]).isdisjoint(roots)]
        for root in first:
            path = [each for each in walk.path(root) if not self._comparison.is_in_loop(each)]
            healable = next((each for each in path if wrong_outputs(self._comparison, each)), None)
            self._add(root, walk.roots[root], self._difference(healable, walk.roots[root], worst))
            self._to_heal |= {healable.key} if healable else set()
        lines = {(root.place, root.name) for root in first if root.key in self._to_heal}
        self._alike |= {each.key for each in walk.reader if (each.place, each.name) in lines}
        for root, difference in walk.totals.items():
            self._add(root, self._comparison.samples, difference, is_total=True)
        if len(self._to_heal) > before:
            return True
        self._find_sorts(run, verdict, worst)
        return False

    def heal(self, operation: Operation) -> dict[int, Tensor]:
        if operation.key in self._alike - self._to_heal:
            walk, matches = Walk(self._comparison), wrong_outputs(self._comparison, operation)
            harmed = {b for match in matches.values() for b in self._comparison.wrong(match)}
            if harmed and not any(walk.suspects(operation, b) for b in harmed):
                self._add(operation, harmed, self._difference(operation, harmed, 0))
                self._to_heal.add(operation.key)
        return healed_outputs(self._comparison, operation) if operation.key in self._to_heal else {}

    def find_batch_norms(self, run: Run) -> None:
        """All runs share the batch's statistics, so this leak shows in no output."""
        used = _ancestors([self._return(run, self._values(run, run.output))])
        for operation in run.recording.operations:
            if operation.name != "batch_norm" or not operation.option(5, "training"):
                continue
            lone = [v.tensor for v in self._comparison.lone_inputs(operation, (0,)).values()]
            if lone and operation in used and has_padding(self._comparison, operation):
                mean, variance = channel_statistics(operation.inputs[0,].tensor)
                own_mean, own_variance = channel_statistics(*lone)
                eps = operation.option(7, "eps", 1e-5)
                cells = [x.movedim(1, -1).double() for x in lone]
                shifts = (
                    (x - mean) / (variance + eps).sqrt()
                    - (x - own_mean) / (own_variance + eps).sqrt()
                    for x in cells
                )
                difference = max(float(each.abs().max()) for each in shifts)
                if difference > (self._judge.tolerance or self._comparison.rounding):
                    self._add(operation, self._comparison.samples, difference, kind="batch_norm")

    def blame_the_unseen(self, run: Run, verdict: Verdict) -> None:
        rows, worst = verdict.differences, max(verdict.differences.values(), default=0.0)
        self._add(self._return(run, []), rows, worst, kind="script")

    def _find_sorts(self, run: Run, verdict: Verdict, worst: float) -> None:
        self._comparison.orders = (self._judge.order,)
        walk = Walk(self._comparison)
        for part, harmed in verdict.misordered:
            self._walk_back(walk, run, part, harmed)
        if root := min(walk.roots, key=lambda each: each.number, default=None):
            self._add(root, set().union(*walk.roots.values()), worst, kind="order")
        self._comparison.orders = self._comparison.any_order

    def _values(self, run: Run, source: object) -> list[Value]:
        made = (run.recording.value_of(tensor) for tensor in tensors_in(source))
        return [value for value in made if value and value.makers] or run.recording.escaped

    def _return(self, run: Run, values: list[Value]) -> Operation:
        """Stands for whatever turned `values` into the output."""
        inputs = {(n,): value for n, value in enumerate(values)}
        number = len(run.recording.operations)
        return Operation(number, "return", "return", 0, self._entry, Owner(), inputs, {})  # type: ignore[arg-type]

    def _walk_back(self, walk: Walk, run: Run, part: Part, harmed: list[int]) -> None:
        values = self._values(run, part.source)
        is_one_tensor = isinstance(part.source, Tensor) and values is not run.recording.escaped
        start = values[0].makers[-1] if is_one_tensor else self._return(run, values)
        for b in harmed:
            walk.from_sample(start, b)

    def _settle(self, walk: Walk, run: Run, part: Part) -> None:
        values, samples = self._values(run, part.source), self._comparison.samples
        if values is not run.recording.escaped:
            walk.from_total(values[0], part.alone, self._judge.weights)
            return
        is_settled = False
        for value in (value for value in values if value.makers):
            twins = self._comparison.twins(value.makers[-1]).items()
            lone = {b: twin.outputs[0].tensor for b, twin in twins if twin.outputs}
            if is_total(value.tensor, lone, len(samples)):
                is_sound = walk.from_total(value, lone, self._judge.weights)
                is_same = part.found is not None and value.tensor.tolist() == part.found.tolist()
                is_settled |= is_same or not is_sound
                continue
            end = self._return(run, [value])
            for b in (b for b in samples if walk.suspects(end, b)):
                walk.from_sample(end, b)
                is_settled = True
        self.unsettled |= set() if is_settled else {part.name}

    def _difference(
        self, operation: Operation | None, rows: Iterable[int], or_else: float
    ) -> float:
        matches = wrong_outputs(self._comparison, operation).values() if operation else ()
        return max((m.differences.get(b, 0) for m in matches for b in rows), default=0) or or_else

    def _add(
        self,
        operation: Operation,
        rows: Iterable[int],
        difference: float,
        is_total: bool = False,
        kind: str | None = None,
    ) -> None:
        if known := self._found.get(_site(operation)):
            number, leak = known
            rows, difference = {*rows, *leak.rows}, max(difference, leak.difference)
            leak = replace(leak, rows=sorted(rows), difference=difference)
        else:
            kind = kind or kind_of(self._comparison, operation, difference, is_total)
            number, (file, line, _), owner = operation.number, operation.place, operation.owner
            leak = Leak(
                operation.name, file, line, owner.name, sorted(rows), difference, kind, owner.root
            )
        self._found[_site(operation)] = number, leak
