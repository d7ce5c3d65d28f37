"""Padding in the statistics of a `BatchNorm`."""

import math
from collections.abc import Iterator

from seqviz.tools.audit.determinism import channel_statistics
from seqviz.tools.audit.findings import Finding
from seqviz.tools.audit.graph import ancestors
from seqviz.tools.audit.rounds import Round
from seqviz.tools.audit.totals import (
    has_padding,
)

BATCH_NORM_EPS = 1e-5  # torch's default


def padded_batch_norms(first: Round) -> Iterator[Finding]:
    """All runs share the batch's statistics, so this leak shows in no output."""
    comparison, recording = first.comparison, first.run.recording
    norms = [op for op in recording.operations if op.name == "batch_norm" and op.option("training")]
    ends = first.values([first.run.output, recording.backward.losses]) if norms else []
    used = ancestors([first.end(ends)])
    for operation in norms:
        alone = [v.tensor for v in comparison.inputs_alone(operation, ("input",)).values()]
        if not (alone and operation in used and has_padding(comparison, operation)):
            continue
        mean, variance = channel_statistics(operation.inputs["input",].tensor)
        own_mean, own_variance = channel_statistics(*alone)
        eps = operation.option("eps", BATCH_NORM_EPS)
        shifts = (
            (x - mean) / (variance + eps).sqrt() - (x - own_mean) / (own_variance + eps).sqrt()
            for x in (each.cpu().movedim(1, -1).double() for each in alone)
        )
        difference = max(float(each.abs().nan_to_num(math.inf).max()) for each in shifts)
        if difference > (first.judge.tolerance or comparison.rounding):
            yield first.finding(operation, comparison.samples, difference, kind="batch_norm")
