"""From the first comparison to the findings, and to whether their absence proves anything."""

import math
from dataclasses import dataclass, replace

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.cross_checks import fused_verdict
from seqviz.tools.audit.findings import Finding, merged
from seqviz.tools.audit.gradient_sources import findings_of
from seqviz.tools.audit.gradients import Mismatch, mismatch_of_outputs
from seqviz.tools.audit.layers import Profile
from seqviz.tools.audit.outputs import Part
from seqviz.tools.audit.rounds import Round
from seqviz.tools.audit.search import search
from seqviz.tools.audit.session import Session
from seqviz.tools.audit.training_step import is_a_step, mismatch_of_step
from seqviz.tools.audit.trials import with_tried_fixes
from seqviz.tools.audit.verdict import Verdict


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    findings: list[Finding]
    layers: list[Profile]
    skipped: list[Part]  # outputs that were not compared
    is_complete: bool  # with the findings patched, nothing else differs
    has_gradients: bool  # they were compared
    mismatch: Mismatch | None


def investigate(session: Session, first: Round, gradients: bool) -> Result:
    fused, is_step = fused_verdict(session, first), is_a_step(first)
    verdict = fused or first.verdict
    outcome = search(session, replace(first, verdict=fused) if fused and fused.is_clean else first)
    findings, mismatch = outcome.findings, None
    if verdict.differences and not findings:
        worst = max(verdict.differences.values())
        findings = [first.finding(first.end([]), verdict.differences, worst, kind="script")]

    # After a leak in the forward pass, the gradients are wrong as a matter of course.
    is_forward_sound = not verdict.differences and all(f.kind == "batch_norm" for f in findings)
    has_gradients = is_forward_sound and (gradients or is_step)
    if has_gradients:
        session.runner.progress.begin(msg("comparing the gradients"))
        _require_faithful_backward(session)
        with session.runner.as_recorded(session.conditions):
            mismatch = mismatch_of_step(first) if is_step else mismatch_of_outputs(first)
        findings = merged([*findings, *(findings_of(first, mismatch) if mismatch else ())])
    if not findings and any(map(_is_lost, outcome.unsettled)):
        findings = [first.finding(first.end([]), first.comparison.samples, math.inf, "outside")]
    if keywords := first.context.keywords:
        findings = with_tried_fixes(session, first.judge.baseline, findings, keywords)
    skipped = [*verdict.skipped, *outcome.unsettled]
    return Result(
        verdict, findings, outcome.layers, skipped, outcome.is_complete, has_gradients, mismatch
    )


def _require_faithful_backward(session: Session) -> None:
    """A checkpoint runs its operations again, and then the recording has no say in them."""
    is_changed = session.conditions.determinism.has_acted or session.conditions.is_widened
    if session.batch.recording.has_checkpoints and is_changed:
        raise InputError(
            msg(
                "Gradients cannot be compared through checkpoints in half precision, or with "
                "`BatchNorm` in training. Turn `torch.utils.checkpoint` off for the audit."
            )
        )


def _is_lost(total: Part) -> bool:
    """No way of combining finite values gives NaN."""
    is_finite_alone = all(each.isfinite().all() for each in total.alone.values())
    return is_finite_alone and total.found is not None and not total.found.isfinite().all()


def require_all_compared(result: Result, gradients: bool) -> None:
    verdict = result.verdict
    uncompared = [part.name for part in result.skipped if part.holds_numbers]
    parts = len(verdict.compared) + len(verdict.agreeing_totals) + len(verdict.doubtful_totals)
    settled = parts + len(verdict.skipped) - len(result.skipped)
    if not (settled or result.findings or result.has_gradients):
        raise InputError(
            msg(
                "No output could be lined up with the samples, so nothing was compared. Return a "
                "tensor with a row for each sample, or a loss, that is not NaN."
            )
        )
    if uncompared:
        raise InputError(
            msg(
                "The audit cannot compare {names}: it is NaN, or has no row for each sample and "
                "is not made of their own values in a way that can be seen. The other outputs "
                "show no leak. To audit only those, give it a function that returns them.",
                names=", ".join(uncompared),
            )
        )
    if not result.is_complete or (gradients and not result.has_gradients):
        raise InputError(
            msg(
                "The leaks that `allow` names hide what comes after them, so the audit cannot "
                "tell whether there are others."
            )
        )
