"""Further runs that guard a verdict against what the recorded ones cannot show."""

from dataclasses import replace
from functools import partial

import torch

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.alignment import errors
from seqviz.tools.audit.hidden_padding import (
    is_masked_at_one_width,
    no_reference,
    padded_inputs,
    pads_itself,
    trimmed,
)
from seqviz.tools.audit.outputs import parts_of
from seqviz.tools.audit.placing import lengths_differ
from seqviz.tools.audit.rounds import Round
from seqviz.tools.audit.runner import Feed, Run
from seqviz.tools.audit.session import Session
from seqviz.tools.audit.totals import divisors
from seqviz.tools.audit.verdict import Verdict, is_repeated

# In half precision, rounding alone is measured by each sample's distance from float32.
NOTICEABLE_SHARE = 0.2  # of the largest value: below it, that is not worth measuring
TIMES_THE_ROUNDING = 10


def _may_run_plainly(session: Session) -> bool:
    has_backward = bool(session.batch.recording.backward.calls)
    return not (session.conditions.determinism.has_acted or has_backward)


def require_repeatable(session: Session, rounding: float) -> None:
    """One sample is enough to show a clock or a generator of the model's own."""
    b = session.shortest
    pairs = [(session.references[b].feed, session.alone[b])]
    pairs += [(session.feed, session.batch)] if session.draws_at_random else []
    session.runner.progress.begin(msg("checking that runs repeat"))
    for feed, before in pairs:
        with session.runner.temporarily():
            if not is_repeated(before, session.run(feed), rounding):
                raise InputError(
                    msg(
                        "Two runs on the same batch give different outputs, so nothing can be "
                        "compared. Turn off what is random in the model or in `collate_fn`."
                    )
                )


def fused_verdict(session: Session, first: Round) -> Verdict | None:
    """The verdict on unrecorded runs, if they differ: recording turns fused kernels off."""
    if (
        not session.runner.has_fused_modules
        or not _may_run_plainly(session)
        or session.conditions.is_widened
    ):
        return None
    plain = session.run(session.feed, is_plain=True)
    if is_repeated(session.batch, plain, first.comparison.rounding):
        return None
    alone = [session.run(each.feed, is_plain=True) for each in session.references]
    return replace(first.judge, alone=alone)(plain)


def fails_in_half(session: Session, first: Round) -> bool:
    """Whether a model that is sound in float32 leaks in its own precision, as by an overflow."""
    if not session.conditions.is_widened:
        return False
    conditions = replace(session.conditions, widening=None)

    def outputs(feed: Feed) -> dict[str, torch.Tensor]:
        with session.runner.temporarily():
            run = session.runner.run(feed, conditions, is_plain=_may_run_plainly(session))
            parts = parts_of(run.output, {}, {})
            return {
                p.name: p.found
                for p in parts
                if p.found is not None and p.found.is_floating_point()
            }

    session.runner.progress.begin(msg("running the batch in its own precision"))
    batch, verdict = outputs(session.feed), first.verdict
    for part in (*verdict.agreeing_totals, *verdict.doubtful_totals):
        if part.name in batch and not batch[part.name].isfinite().all():
            alone = (outputs(each.feed).get(part.name) for each in session.references)
            if all(each is not None and each.isfinite().all() for each in alone):
                return True
    for part, match in verdict.compared:
        if (
            part.found is None
            or part.name not in batch
            or batch[part.name].shape != part.found.shape
        ):
            continue
        for b, exact in match.alone.items():
            found = batch[part.name][match.index(b)]
            if _largest(errors(found, exact)) <= NOTICEABLE_SHARE * _largest(
                exact.nan_to_num(0, 0, 0)
            ):
                continue
            own = outputs(session.references[b].feed).get(part.name)
            if own is not None and own.numel() == exact.numel():
                own = own.reshape_as(exact)
                if _largest(errors(found, own)) > TIMES_THE_ROUNDING * _largest(errors(own, exact)):
                    return True
    return False


def _largest(tensor: torch.Tensor) -> float:
    return float(tensor.abs().max()) if tensor.numel() else 0.0


def require_true_references(session: Session, first: Round, is_trusted: bool) -> list[str]:
    """Before a verdict of "ok". Gives the inputs that may still hold padding, and cannot be cut."""
    if not lengths_differ(session.batch, session.alone):
        raise no_reference()
    if session.feed.collate is None:
        if pads_itself(session.alone):
            raise no_reference()
        return []
    if not is_trusted and is_masked_at_one_width(session.alone):
        raise no_reference()
    uncut = []
    for padded in [] if is_trusted else padded_inputs(session.alone):
        session.runner.progress.begin(msg("looking for padding in the samples alone"))
        with session.runner.temporarily():
            alone: list[Run] = []
            try:
                for b, reference in enumerate(session.references):
                    alone.append(session.run(reference.feed.then(partial(trimmed, padded, b))))
            except Exception:  # the model needs this width, so it may be a width of features
                if padded.is_a_sequence:
                    raise no_reference() from None
                uncut.append(str(padded.key))
                continue
            weights = [*first.judge.weights, list(map(len, padded.spans))]
            weights += divisors([run.recording.operations for run in alone])
            before = first.verdict
            after = replace(first.judge, alone=alone, weights=weights)(first.run)
            is_same = after.differences.keys() <= before.differences.keys()
            is_same &= len(after.skipped) <= len(before.skipped)
            if not is_same or len(after.doubtful_totals) > len(before.doubtful_totals):
                raise no_reference()
    return uncut
