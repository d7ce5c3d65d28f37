"""The gradients that a model leaves when it runs the backward pass itself, once or in turns."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch

from seqviz.tools.audit.backward import Gradients
from seqviz.tools.audit.gradients import (
    Mismatch,
    add_to,
    mismatch_between,
    not_comparable,
    of_parameters,
    require_finite,
)
from seqviz.tools.audit.graph import Operation
from seqviz.tools.audit.rounds import Round
from seqviz.tools.audit.totals import (
    Weights,
    divisors,
    is_total,
    nearest_shares,
    normalised,
    shares_of,
)


def is_a_step(first: Round) -> bool:
    """Whether the model ran a backward pass itself, as far as its parameters."""
    return bool(of_parameters(first.run.recording.backward.gradients, first))


def mismatch_of_step(first: Round) -> Mismatch | None:
    """For a model that runs its own backward pass, once or for each micro-batch."""
    backward, rounding = first.run.recording.backward, first.comparison.rounding
    found = of_parameters(backward.gradients, first)
    alone = [of_parameters(run.recording.backward.gradients, first) for run in first.judge.alone]
    if len(backward.calls) > 1 and any(call.name == "grad" for call in backward.calls):
        raise not_comparable()  # how their results are added up is the model's own affair
    options, is_exact = _shares_of_step(first)
    mismatches = []
    for shares in options:
        expected: Gradients = {}
        for own, share in zip(alone, shares, strict=True):
            add_to(expected, own, share)
        require_finite(expected)
        if not (mismatch := mismatch_between(found, expected, rounding, shares)):
            return None
        mismatches.append(mismatch)
    nearest = min(mismatches, key=lambda each: each.share)
    is_made_of_own = math.isfinite(nearest.difference) and _is_spanned(found, alone, rounding)
    if not is_exact and is_made_of_own and len(backward.calls) == 1:  # its loss was found sound
        return None
    if not is_exact and math.isfinite(nearest.difference):
        raise not_comparable()
    return replace(nearest, is_misweighted=is_made_of_own and len(backward.calls) > 1)


def _shares_of_step(first: Round) -> tuple[list[Weights], bool]:
    """How the samples' gradients may add up, and whether no other way would be sound."""
    recordings = [run.recording for run in first.judge.alone]
    count, losses = len(recordings), first.run.recording.backward.losses
    if (passes := len(first.run.recording.backward.calls)) > 1:
        calls = [each.backward.calls for each in recordings]
        # If a single sample takes as many, they are of several losses, and not of micro-batches.
        return _accumulated_shares(calls), any(len(own) < passes for own in calls)
    options = shares_of(first.judge.weights, count)
    alone = {
        b: each.backward.losses[0] for b, each in enumerate(recordings) if each.backward.losses
    }
    if len(losses) != 1 or not is_total(losses[0], alone, count):
        return options, False
    _, gap, shares = nearest_shares(losses[0], alone, options)
    return ([shares], True) if gap <= first.comparison.rounding else (options, False)


def _accumulated_shares(calls: Sequence[Sequence[Operation]]) -> list[Weights]:
    """Over micro-batches, a loss that is a mean by tokens alone must stay one.

    The plain mean is no longer sound then: it is what micro-batches of one sample give by mistake.
    """
    found = divisors([_single_numbers_before(own) for own in calls])
    varying = [each for each in found if len(set(each)) > 1]
    # A loop that divides by a fixed number of micro-batches divides a single sample by it too.
    fixed = math.prod(each[0] for each in found if len(set(each)) == 1)
    means = [normalised(each) for each in varying or [[1.0] * len(calls)]]
    options = [*means, *([share * fixed for share in each] for each in means if fixed != 1)]
    return options if varying else [*options, [1.0] * len(calls)]


def _single_numbers_before(calls: Sequence[Operation]) -> list[Operation]:
    found, waiting = dict[Operation, None](), list(calls)
    while waiting:
        for value in waiting.pop().inputs.values():
            if value.tensor.numel() == 1 and value.producers and value.producers[-1] not in found:
                found[value.producers[-1]] = None
                waiting.append(value.producers[-1])
    return list(found)


def _is_spanned(found: Gradients, alone: Sequence[Gradients], rounding: float) -> bool:
    """Whether some weighted sum of the samples' gradients gives it."""

    def product(one: Gradients, other: Gradients) -> float:
        pairs = ((one[p].to_dense().cpu(), other[p].to_dense().cpu()) for p in one if p in other)
        return sum(float((x.double() * y.double()).sum()) for x, y in pairs)

    gram = torch.tensor([[product(x, y) for y in alone] for x in alone], dtype=torch.float64)
    along = torch.tensor([product(x, found) for x in alone], dtype=torch.float64)
    shares, nearest = (torch.linalg.pinv(gram) @ along).tolist(), Gradients()
    for own, share in zip(alone, shares, strict=True):
        add_to(nearest, own, share)
    return mismatch_between(found, nearest, rounding, shares) is None
