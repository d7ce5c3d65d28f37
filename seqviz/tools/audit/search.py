"""Finds the leaks in rounds: go back to the first, patch it, and run the batch again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from seqviz.messages import msg
from seqviz.tools.audit.backtracking import Backtracking, Total, suspects
from seqviz.tools.audit.batch_norms import padded_batch_norms
from seqviz.tools.audit.comparison import Comparison
from seqviz.tools.audit.findings import Finding, merged
from seqviz.tools.audit.graph import ancestors
from seqviz.tools.audit.layers import Profile, layers_of
from seqviz.tools.audit.outputs import Part
from seqviz.tools.audit.patching import Patcher, Patches, unfolded
from seqviz.tools.audit.rounds import Round
from seqviz.tools.audit.session import Session
from seqviz.tools.audit.totals import (
    cells_counted,
    counts_other_labels,
    is_total,
    nearest_shares,
    shares_of,
)

MAX_ROUNDS = 64


@dataclass(frozen=True)
class Examination:
    findings: list[Finding]
    patches: Patches
    unsettled: list[Part]  # totals that can be shown neither sound nor wrong


@dataclass(frozen=True)
class Outcome:
    findings: list[Finding]
    unsettled: list[Part]
    layers: list[Profile]
    is_complete: bool  # with the findings patched, nothing else differs


def search(session: Session, first: Round) -> Outcome:
    """If it has to run the batch again, it frees the first run."""
    findings, patches, current = list(padded_batch_norms(first)), Patches(), first
    examination = _examine(current)
    findings += examination.findings
    layers, pictured = _layers(first, findings), len(merged(findings))
    for number in range(1, MAX_ROUNDS):
        # After a wrong token, generation goes on from other text, and all the rest differs.
        is_derailed = any(finding.kind == "generation" for finding in findings)
        if is_derailed or examination.patches.certain <= patches.certain:
            break
        patches |= examination.patches
        current.run.recording.release()
        baseline = first.comparison.baseline
        exact = unfolded(session, baseline, patches.stacks)
        session.runner.progress.begin(msg("looking for leak {n}", n=number + 1))
        patcher = Patcher(patches, comparison := Comparison(baseline), exact)
        run = session.run(session.feed, patcher)
        current = replace(first, run=run, comparison=Comparison(baseline), verdict=first.judge(run))
        examination = _examine(current)
        findings += [*_patched(replace(current, comparison=comparison), patcher, findings)]
        findings += examination.findings
        patches |= Patches(frozenset(operation.key for operation in patcher.patched))
    findings += _sorts(current)
    is_complete = not current.verdict.wrong
    if len(merged(findings)) > pictured:
        if current is not first:
            current.run.recording.release()
            session.runner.progress.begin(msg("drawing the layers"))
            run, comparison = session.run(session.feed), Comparison(first.comparison.baseline)
            current = replace(first, run=run, comparison=comparison, verdict=first.judge(run))
        layers = _layers(current, findings)
    findings = [each for each in findings if each.kind == "generation"] or findings
    return Outcome(merged(findings), examination.unsettled, layers, is_complete)


def _layers(unpatched: Round, findings: Sequence[Finding]) -> list[Profile]:
    keys = [finding.operation.key for finding in merged(findings)]
    return layers_of(unpatched.comparison, unpatched.run.recording, unpatched.verdict, keys)


def _patched(current: Round, patcher: Patcher, known: Sequence[Finding]) -> Iterator[Finding]:
    """The later layers that leaked too, and the exact size of what was known from folded values."""
    by_key = {finding.operation.key: finding for finding in known}
    lines = {finding.operation.code for finding in known}
    for operation, differences in patcher.patched.items():
        worst = max(differences.values(), default=0)
        if finding := by_key.get(operation.key):
            if finding.is_estimate and worst:
                yield replace(finding, difference=worst, is_estimate=False)
        elif differences and operation.code in lines:
            yield replace(current.finding(operation, differences, worst), is_estimate=False)


def _examine(current: Round) -> Examination:
    comparison, trail = current.comparison, Backtracking(current.comparison)
    for part, harmed in current.verdict.wrong:
        _go_back(current, trail, part, harmed)
    doubtful = current.verdict.doubtful_totals
    unsettled = [part for part in doubtful if _settle(current, trail, part) == Total.UNKNOWN]

    # A later source may be innocent: its input's padding can change with an earlier fix.
    # So may one that holds no sample's own values, such as a table of positions.
    own = [s for s in trail.sources if comparison.wrong_outputs(s) or comparison.is_in_loop(s)]
    sources = own or list(trail.sources)
    earliest = [source for source in sources if ancestors([source]).isdisjoint(sources)]
    findings, certain = [], set()
    for source in earliest:
        rows = trail.sources[source]
        path = (each for each in trail.path(source) if not comparison.is_in_loop(each))
        patchable = next((each for each in path if comparison.wrong_outputs(each)), None)
        matches = comparison.wrong_outputs(patchable) if patchable else []
        difference = max((m.differences.get(b, 0) for m in matches for b in rows), default=0)
        findings.append(current.finding(source, rows, difference or current.worst))
        certain |= {patchable.key} if patchable else set()
    for source, difference in trail.total_sources.items():
        findings.append(current.finding(source, comparison.samples, difference, is_total=True))
    findings += _miscounted_losses(current)
    lines = {source.code for source in earliest if source.key in certain}
    likely = frozenset(each.key for each in trail.reader if each.code in lines)
    return Examination(findings, Patches(frozenset(certain), likely), unsettled)


def _miscounted_losses(current: Round) -> Iterator[Finding]:
    """Those whose value happens to be near a sound one."""
    comparison, totals = current.comparison, current.verdict.agreeing_totals
    if current.judge.tolerance is not None or not totals:
        return
    ends = [value for part in totals for value in current.values(part.source)]
    for operation in ancestors([current.end(ends)]):
        if counts_other_labels(comparison, operation):
            own = comparison.counterparts(operation)
            alone = {b: each.outputs[0].tensor for b, each in own.items()}
            mean, *_, total = shares_of([list(map(cells_counted, own.values()))], len(own))
            shares = total if operation.option("reduction") == "sum" else mean
            difference = nearest_shares(operation.outputs[0].tensor, alone, [shares])[0]
            yield current.finding(operation, comparison.samples, difference, is_total=True)


def _go_back(current: Round, trail: Backtracking, part: Part, harmed: list[int]) -> None:
    values = current.values(part.source)
    is_one_tensor = isinstance(part.source, Tensor) and values is not current.run.recording.escaped
    start = values[0].producers[-1] if is_one_tensor else current.end(values)
    for b in harmed:
        trail.from_sample(start, b)


def _settle(current: Round, trail: Backtracking, part: Part) -> Total:
    comparison, weights = current.comparison, current.judge.weights
    values, samples = current.values(part.source), current.comparison.samples
    if values is not current.run.recording.escaped:
        return trail.from_total(values[0], part.alone, weights)
    found = []  # of the values that left torch, those that say something about this one
    for value in (value for value in values if value.producers):
        counterparts = comparison.counterparts(value.producers[-1]).items()
        alone = {b: own.outputs[0].tensor for b, own in counterparts if own.outputs}
        if is_total(value.tensor, alone, len(samples)):
            known = trail.from_total(value, alone, weights)
            is_same = part.found is not None and value.tensor.tolist() == part.found.tolist()
            found += [known] if is_same or known == Total.LEAKS else []
            continue
        end = current.end([value])
        for b in (b for b in samples if suspects(comparison, end, b)):
            trail.from_sample(end, b)
            found.append(Total.LEAKS)
    return max(found, default=Total.UNKNOWN)


def _sorts(current: Round) -> list[Finding]:
    """Where rows that are right, but in the wrong order, first left their places."""
    baseline = replace(current.comparison.baseline, orders=(current.judge.order,))
    trail = Backtracking(Comparison(baseline))
    for part, harmed in current.verdict.misordered:
        _go_back(current, trail, part, harmed)
    first = min(trail.sources, key=lambda each: each.number, default=None)
    rows = set[int]().union(*trail.sources.values())
    return [current.finding(first, rows, current.worst, kind="order")] if first else []
