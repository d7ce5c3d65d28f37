"""The sentences that open and close a report."""

import math
from collections.abc import Iterator, Sequence
from textwrap import shorten

import torch

from seqviz.messages import Message, joined, msg
from seqviz.tools.audit.gradients import Mismatch
from seqviz.tools.audit.placing import Placing
from seqviz.tools.audit.precision import ROUNDING
from seqviz.tools.audit.report import RETRAIN, Leak, amount
from seqviz.tools.audit.session import Session
from seqviz.tools.audit.verdict import Verdict

LONGEST_TEXT = 200


def summary_of(
    session: Session, verdict: Verdict, leaks: Sequence[Leak], mismatch: Mismatch | None
) -> Message:
    n = len(session.feed.samples)
    harmed = len({session.references[b].sample for b in verdict.differences})
    if not leaks:
        return msg("Each of the {n} samples gets the same output in the batch as alone.", n=n)
    for part, match in verdict.compared:
        if b := next(([b] for b in part.texts if match.gaps.get(b)), None):
            return msg(
                "Batching changes the output of {harmed} of {n} samples. Sample {b} gets {found} "
                "in the batch, and {alone} alone.",
                harmed=harmed,
                n=n,
                b=session.references[b[0]].sample,
                found=_quoted(part.source),
                alone=_quoted(part.texts[b[0]]),
            )
    if verdict.differences:
        return msg(
            "Batching changes the output of {harmed} of {n} samples, by up to {amount}.",
            harmed=harmed,
            n=n,
            amount=amount(max(verdict.differences.values())),
        )
    if mismatch and mismatch.difference == math.inf:
        return msg("A gradient is NaN in the batch, and finite for each of its {n} samples.", n=n)
    if mismatch:
        return msg(
            "The gradient of the batch is {share:.1%} off what its {n} samples give alone.",
            share=mismatch.share,
            n=n,
        )
    if any(leak.kind != "batch_norm" for leak in leaks):
        return msg("A loss or a metric of the batch is not what its {n} samples give alone.", n=n)
    return msg("Padding gets into the statistics that all {n} samples are normalised by.", n=n)


def _quoted(text: str) -> str:
    return repr(text if len(text) <= LONGEST_TEXT else shorten(text, LONGEST_TEXT, placeholder="…"))


def notes_of(
    session: Session, placing: Placing, skipped: Sequence[str], leaks: Sequence[Leak]
) -> Iterator[Message]:
    if share := placing.padding_share:
        yield msg(
            "{share:.0%} of this batch was padding. With less, as in a bucketed batch, a leak "
            "looks smaller.",
            share=share,
        )
    if len(session.references) > len(session.feed.samples):
        yield msg(
            "The samples were packed. Each of their {n} sequences was run alone.",
            n=len(session.references),
        )
    if skipped:
        yield msg("Not compared: {names}.", names=", ".join(skipped))
    if session.conditions.as_eval:
        yield msg(
            "In training mode the model is random or uses checkpoints, so it was audited as in "
            "`eval()`."
        )
    if not all(leak.allowed for leak in leaks):
        yield RETRAIN


def checked_of(
    session: Session,
    placing: Placing,
    rounding: float,
    has_gradients: bool,
    uncut: Sequence[str],
) -> Message:
    """The report's last line."""
    done = [msg("outputs and gradients") if has_gradients else msg("outputs")]
    done.append(_precision(session, rounding))
    if placing.lengths:
        lengths = {"low": min(placing.lengths), "high": max(placing.lengths)}
        done.append(msg("lengths {low} to {high} in a width of {n}", **lengths, n=placing.shape[1]))
    left = [] if has_gradients else [msg("gradients")]
    left += [msg("padding within `{name}`", name=name) for name in uncut]
    left.append(msg("other widths"))
    return msg(
        "Checked: {done}. Not checked: {left}.", done=joined(done, ", "), left=joined(left, ", ")
    )


def _precision(session: Session, rounding: float) -> Message:
    def name(dtype: torch.dtype) -> str:
        return str(dtype).removeprefix("torch.")

    used = max((d for d, limit in ROUNDING.items() if limit <= rounding), key=ROUNDING.__getitem__)
    widening = session.conditions.widening
    if ROUNDING[used] > ROUNDING[torch.float32]:
        return msg(
            "in {type}, which hides a leak below {share:.0%}", type=name(used), share=rounding
        )
    if widening and widening.replaced:
        own = " and ".join(sorted(map(name, widening.replaced)))
        return msg("in {type} (widened from {own})", type=name(used), own=own)
    return msg("in {type}", type=name(used))
