"""The audit from start to end."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.tools.audit.comparing import Comparison
from seqviz.tools.audit.keeping import KeptRandomState
from seqviz.tools.audit.layers import layers_of
from seqviz.tools.audit.outputs import parts_of
from seqviz.tools.audit.placing import Placing, find_placing
from seqviz.tools.audit.report import RETRAIN, Report, summary_of
from seqviz.tools.audit.running import Run, Runner
from seqviz.tools.audit.searching import Search
from seqviz.tools.audit.verdict import Judge, Verdict, is_repeated

MAX_SAMPLES = 64
MAX_ROUNDS = 64
FIRST_OPERATIONS = 200  # among which a function pads its samples


@torch.no_grad()
def run_audit(
    model: Callable[..., Any],
    samples: Iterable[Any],
    collate_fn: Callable[..., Any] | None = None,
    tolerance: float | None = None,
) -> Report:
    _check_arguments(model, collate_fn, tolerance)
    items, random_state, runs = _listed(samples), KeptRandomState(), list[Run]()
    runner = Runner(model, collate_fn)
    try:
        _record(runner, items, runs)
        if random_state.was_drawn_from() and runner.was_training:  # layer drop, masking, noise
            runner.forces_eval = True
            runner.steadying.statistics.clear()
            _record(runner, items, runs)
        return _compare(runner, items, runs, tolerance)
    finally:
        random_state.restore()
        for run in runs:
            run.recording.forget()


def _check_arguments(model: Any, collate_fn: Any, tolerance: Any) -> None:
    if not callable(model) or not (collate_fn is None or callable(collate_fn)):
        raise InputError(msg("`model` and `collate_fn` must be modules or functions."))
    if tolerance is not None and not (
        isinstance(tolerance, Real) and 0 <= float(tolerance) < math.inf
    ):
        raise InputError(msg("`tolerance` must be a number, 0 or more."))


def _listed(samples: Any) -> list[Any]:
    is_listable = hasattr(samples, "__iter__") or hasattr(samples, "__getitem__")
    if not is_listable or isinstance(samples, str | Mapping | DataLoader):
        raise InputError(
            msg(
                "`samples` must be a list of data set items, such as "
                "`[dataset[i] for i in range(4)]`, and not a {kind}.",
                kind=type(samples).__name__,
            )
        )
    items = [item for _, item in zip(range(MAX_SAMPLES + 1), samples, strict=False)]
    if not 2 <= len(items) <= MAX_SAMPLES:
        raise InputError(
            msg("Give the audit 2 to {most} samples of unequal length.", most=MAX_SAMPLES)
        )
    return items


def _record(runner: Runner, samples: list[Any], runs: list[Run]) -> None:
    """Fills `runs` with the batch, then each sample alone."""
    while runs:
        runs.pop().recording.forget()
    runs.append(runner.run(samples))
    for b, sample in enumerate(samples):
        try:
            runs.append(runner.run([sample], runs[-1].recording.used))
        except Exception as error:
            error.add_note(str(msg("The batch ran. This came from sample {b} alone.", b=b)))
            raise


def _inputs(batch: Run, alone: Sequence[Run]) -> Iterator[tuple[Tensor, dict[int, Tensor]]]:
    """Tensors that may hold the padded samples, each beside the lone runs'."""
    parts = parts_of(batch.given, dict(enumerate(run.given for run in alone)), {})
    if given := [(p.found, p.alone) for p in parts if p.found is not None and p.found.ndim > 1]:
        yield from given
        return
    by_key = [{each.key: each for each in run.recording.operations} for run in alone]
    for operation in batch.recording.operations[:FIRST_OPERATIONS]:
        twins = [each[operation.key] for each in by_key if operation.key in each]
        if len(twins) == len(alone) and all(each.outputs for each in (operation, *twins)):
            yield operation.outputs[0].tensor, dict(enumerate(t.outputs[0].tensor for t in twins))


def _placing(batch: Run, alone: Sequence[Run]) -> Placing:
    inputs = list(_inputs(batch, alone))
    if placing := next(filter(None, (find_placing(*each) for each in inputs)), None):
        return placing
    shapes = {
        tuple(value.tensor.shape for each in run.recording.operations for value in each.outputs)
        for run in alone
    }
    is_fixed = all(len({each.shape for each in lone.values()}) == 1 for _, lone in inputs)
    if is_fixed and ((batch.given is not None and inputs) or len(shapes) == 1):
        raise InputError(
            msg(
                "Alone, all the samples reach the model at one length, so there is no padding to "
                "compare. Give samples of unequal length, and pad to the longest of the batch, "
                "not to a fixed width."
            )
        )
    return Placing.in_order(len(alone))


def _compare(
    runner: Runner, samples: list[Any], runs: list[Run], tolerance: float | None
) -> Report:
    batch, *alone = runs
    placing = _placing(batch, alone)
    comparison = Comparison(batch.recording, [run.recording for run in alone], placing)
    order = tuple(comparison.samples) if batch.given is None else placing.order
    judge = Judge(comparison, dict(enumerate(run.output for run in alone)), order, tolerance)
    recorded = judge(batch.output)
    verdict = _as_used(runner, samples, batch, judge) or recorded
    if tolerance is not None:  # a tighter one must be followed through the layers too
        gaps = [
            match.gaps.get(b, 0) for _, match in recorded.compared for b in recorded.differences
        ]
        comparison.rounding = min(comparison.rounding, max(gaps, default=0) / 10 or math.inf)
        comparison.forget()

    search = Search(judge, runner.entry)
    search.find_batch_norms(batch)
    used, shown = alone[-1].recording.used - batch.recording.used, recorded

    def run_again(is_healed: bool) -> Verdict:
        runs[0].recording.forget()
        comparison.forget()
        runs[0] = runner.run(samples, used, search.heal if is_healed else None)
        return judge(runs[0].output)

    for _ in range(0 if verdict.is_clean else MAX_ROUNDS):
        if not search.examine(runs[0], shown):
            break
        shown = run_again(is_healed=True)
    if verdict.differences and not search.leaks:
        search.blame_the_unseen(runs[0], verdict)
    if runs[0] is not batch:
        shown = run_again(is_healed=False)

    leaks = list(search.leaks.values())
    skipped = [*verdict.skipped, *sorted(search.unsettled)]
    settled = len(verdict.doubtful_totals) > len(search.unsettled)
    if not (leaks or verdict.compared or verdict.agreeing_totals or settled):
        raise InputError(
            msg(
                "No output could be lined up with the samples, so nothing was compared. Return a "
                "tensor with a row for each sample, or a loss, that is not NaN."
            )
        )
    summary = summary_of(verdict.differences, len(samples), leaks)
    layers = layers_of(comparison, runs[0].recording, shown, search.leaks)
    notes = list(_notes(placing, skipped, runner, bool(leaks)))
    return Report(leaks, summary, notes, layers, placing)


def _as_used(runner: Runner, samples: list[Any], batch: Run, judge: Judge) -> Verdict | None:
    """The verdict on unrecorded runs, if they differ: recording turns fused kernels off."""
    rounding, plain = judge.comparison.rounding, not runner.steadying.has_acted
    again = runner.run(samples, plain=plain)
    again.recording.forget()
    if is_repeated(batch.output, again.output, rounding):
        return None
    if not plain or not is_repeated(again.output, runner.run(samples, plain=True).output, rounding):
        raise InputError(
            msg(
                "Two runs on the same batch give different outputs, so nothing can be compared. "
                "Turn off what is random in the model or in `collate_fn`."
            )
        )
    alone = {b: runner.run([sample], plain=True).output for b, sample in enumerate(samples)}
    return replace(judge, alone=alone)(again.output)


def _notes(
    placing: Placing, skipped: list[str], runner: Runner, has_leaks: bool
) -> Iterator[Message]:
    if share := placing.padding_share:
        yield msg(
            "{share:.0%} of this batch was padding. With less, as in a bucketed batch, a leak "
            "looks smaller.",
            share=share,
        )
    if skipped:
        yield msg("Not compared: {names}.", names=", ".join(skipped))
    if runner.forces_eval:
        yield msg("The model is random in training mode, so it was audited as in `eval()`.")
    if has_leaks:
        yield RETRAIN
