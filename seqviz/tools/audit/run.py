"""The audit from start to end."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import torch

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.tools.audit import cross_checks, wording
from seqviz.tools.audit.causes import Context
from seqviz.tools.audit.comparison import Baseline, Comparison
from seqviz.tools.audit.findings import Finding
from seqviz.tools.audit.investigation import Result, investigate, require_all_compared
from seqviz.tools.audit.memory import Budget
from seqviz.tools.audit.model_state import KeptRandomState
from seqviz.tools.audit.options import Options, names
from seqviz.tools.audit.placing import placing_of
from seqviz.tools.audit.precision import rounding_of
from seqviz.tools.audit.progress import Progress
from seqviz.tools.audit.recording import Conditions
from seqviz.tools.audit.references import frozen
from seqviz.tools.audit.report import Layer, Leak, Report
from seqviz.tools.audit.rounds import Round
from seqviz.tools.audit.runner import Feed, Runner
from seqviz.tools.audit.samples import samples_of
from seqviz.tools.audit.session import Session, record
from seqviz.tools.audit.totals import divisors
from seqviz.tools.audit.verdict import Judge

FAINTEST_SHARE = 0.1  # of a difference in the output: the least that is followed through layers


@torch.no_grad()
def run_audit(
    model: Callable[..., Any],
    samples: Iterable[Any],
    collate_fn: Callable[..., Any] | None = None,
    tolerance: float | None = None,
    *,
    alone: Callable[..., Any] | None = None,
    gradients: bool = False,
    allow: str | Iterable[str] = (),
    max_memory: float | None = None,
    shows_progress: bool = False,
) -> Report:
    if not callable(model) or not (collate_fn is None or callable(collate_fn)):
        raise InputError(msg("`model` and `collate_fn` must be modules or functions."))
    options = Options.of(tolerance, alone, gradients, allow, max_memory)
    random_state, progress = KeptRandomState(), Progress(shows_progress)
    runner = None
    try:
        picked = samples_of(samples, collate_fn)
        if alone and picked.collate is None:
            raise InputError(msg("`alone` stands in for `collate_fn`, so pass that too."))
        runner, feed = Runner(model, progress, picked.device), Feed(picked.items, picked.collate)
        feed = (None if alone else frozen(feed)) or feed
        report = _audit(runner, feed, options)
        return replace(report, notes=[*_origin(picked.indices), *report.notes])
    finally:
        random_state.restore()
        progress.clear()
        if runner:
            runner.release()


def _origin(indices: Sequence[int] | None) -> list[Message]:
    listed = ", ".join(map(str, indices or ()))
    return [msg("The samples are items {listed} of the data set.", listed=listed)] * bool(indices)


def _audit(runner: Runner, feed: Feed, options: Options) -> Report:
    conditions = Conditions(Budget(options.max_memory), options.gradients)
    try:
        session = record(runner, feed, options.alone, conditions)
    except InputError:
        raise
    except Exception:  # a kernel may take nothing but half precision
        if not conditions.is_widened:
            raise
        session = record(runner, feed, options.alone, replace(conditions, widening=None))
    first = _first_round(session, options.tolerance)
    if not first.verdict.differences and cross_checks.fails_in_half(session, first):
        session = record(runner, feed, options.alone, replace(session.conditions, widening=None))
        first = _first_round(session, options.tolerance)
    result = investigate(session, first, options.gradients)
    leaks = [_leak(session, finding, options.allow) for finding in result.findings]
    uncut = []
    if all(leak.allowed for leak in leaks):  # "ok" is a promise
        require_all_compared(result, options.gradients)
        uncut = cross_checks.require_true_references(session, first, options.alone is not None)
    return _report(session, first, result, leaks, uncut)


def _first_round(session: Session, tolerance: float | None) -> Round:
    batch, alone = session.batch, session.alone
    operations = [run.recording.operations for run in alone]
    placing = placing_of(batch, alone)
    rounding = rounding_of(batch.recording.operations, session.conditions.is_widened)
    cross_checks.require_repeatable(session, rounding)
    session.runner.progress.begin(msg("comparing"))
    baseline = Baseline.of(batch.recording.operations, operations, placing, rounding)
    order = tuple(range(len(alone))) if batch.given is None else placing.order
    # A mean is over tokens, over all but each sequence's first, or over what the model counts.
    weights = [placing.lengths, [n - 1 for n in placing.lengths], *divisors(operations)]
    judge = Judge(baseline, alone, order, tolerance, weights)
    verdict = judge(batch)
    if tolerance is not None:  # a tighter one must be followed through the layers too
        gaps = [m.gaps.get(b, 0) for _, m in verdict.compared for b in verdict.differences]
        faintest = max(gaps, default=0) * FAINTEST_SHARE or math.inf
        baseline = replace(baseline, rounding=min(rounding, faintest))
    if verdict.differences and not verdict.doubtful_totals:
        unpadded = {b for b, length in enumerate(placing.lengths) if length == placing.shape[1]}
        baseline = replace(baseline, unharmed=frozenset(unpadded - verdict.differences.keys()))
    context = Context(session.runner.entry, batch.given, session.runner.config)
    return Round(batch, Comparison(baseline), verdict, judge, context)


def _leak(session: Session, finding: Finding, allow: Sequence[str]) -> Leak:
    operation, rows = finding.operation, {session.references[b].sample for b in finding.rows}
    leak = Leak(
        operation.name,
        operation.place.file,
        operation.place.line,
        operation.owner.name,
        sorted(rows),
        finding.difference,
        finding.kind,
        operation.owner.root,
        finding.advice,
    )
    return replace(leak, allowed=any(names(pattern, leak) for pattern in allow))


def _report(
    session: Session, first: Round, result: Result, leaks: list[Leak], uncut: Sequence[str]
) -> Report:
    placing, rounding = first.comparison.placing, first.judge.baseline.rounding
    by_key = {each.operation.key: leak for each, leak in zip(result.findings, leaks, strict=True)}
    layers = [
        Layer(row.name, row.errors, row.is_pooled, row.key and by_key.get(row.key), row.line)
        for row in result.layers
    ]
    return Report(
        leaks,
        wording.summary_of(session, result.verdict, leaks, result.mismatch),
        list(wording.notes_of(session, placing, [part.name for part in result.skipped], leaks)),
        layers,
        placing,
        wording.checked_of(session, placing, rounding, result.has_gradients, uncut),
    )
