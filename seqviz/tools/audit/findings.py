"""A leak as the search knows it, before it is put into a report."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from seqviz.tools.audit.advice import Advice
from seqviz.tools.audit.graph import Operation


@dataclass(frozen=True)
class Finding:
    operation: Operation
    rows: frozenset[int]  # indices into the references
    difference: float
    kind: str
    advice: Advice
    is_estimate: bool = False  # the difference is that of folded features

    @property
    def site(self) -> Hashable:
        operation = self.operation
        return operation.place.file, operation.place.line, operation.name, operation.owner.name


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One for each line and module, in the order in which they run."""
    by_site: dict[Hashable, Finding] = {}
    for new in findings:
        known = by_site.get(new.site, new)
        best = max(known, new, key=lambda each: (not each.is_estimate, each.difference))
        by_site[new.site] = replace(
            known,
            rows=known.rows | new.rows,
            difference=best.difference,
            is_estimate=best.is_estimate,
        )
    return sorted(by_site.values(), key=lambda each: each.operation.number)
