"""One run of the batch, held against the single runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seqviz.tools.audit.causes import Context, Evidence, kind_of
from seqviz.tools.audit.comparison import Comparison
from seqviz.tools.audit.findings import Finding
from seqviz.tools.audit.fixes import advice_for
from seqviz.tools.audit.graph import Operation, Owner, Slot, Value
from seqviz.tools.audit.outputs import tensors_in
from seqviz.tools.audit.runner import Run
from seqviz.tools.audit.verdict import Judge, Verdict


@dataclass(frozen=True)
class Round:
    """One run of the batch, with the leaks that were known before it patched."""

    run: Run
    comparison: Comparison
    verdict: Verdict
    judge: Judge
    context: Context

    def finding(
        self,
        operation: Operation,
        rows: Iterable[int],
        difference: float,
        kind: str | None = None,
        is_total: bool = False,
    ) -> Finding:
        seen = Evidence(self.comparison, self.context, operation, difference, is_total)
        is_estimate = kind is None and any(value.fold for value in operation.outputs)
        kind = kind or kind_of(seen)
        advice = advice_for(kind, seen)
        return Finding(operation, frozenset(rows), difference, kind, advice, is_estimate)

    def values(self, source: object) -> list[Value]:
        """What an output was made from: its tensors, or else all that left torch."""
        made = (self.run.recording.value_of(tensor) for tensor in tensors_in(source))
        return [value for value in made if value and value.producers] or self.run.recording.escaped

    def end(self, values: Sequence[Value]) -> Operation:
        """Stands for whatever turned `values` into the output."""
        inputs: dict[Slot, Value] = {("input", n): value for n, value in enumerate(values)}
        number = len(self.run.recording.operations)
        return Operation(number, "return", "return", 0, self.context.entry, Owner(), inputs, {})

    @property
    def worst(self) -> float:
        return max(self.verdict.differences.values(), default=0.0)
