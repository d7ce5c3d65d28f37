"""Compares the parameters' gradients of the batch with those that its samples give alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.alignment import errors
from seqviz.tools.audit.backward import Gradients
from seqviz.tools.audit.graph import Operation, Value
from seqviz.tools.audit.precision import HALVES
from seqviz.tools.audit.search import Round
from seqviz.tools.audit.totals import (
    Weights,
    cells_counted,
    divisors,
    is_total,
    nearest_shares,
    normalised,
    shares_of,
)

# A gradient is a long sum that mostly cancels, so it rounds worse than an output.
GRADIENT_ROUNDING = 10
HALF_STEPS = 4  # of its own precision, for a gradient that is stored in half
LEAST_SHARE = 1e-2  # of the largest gradient: a key's bias has a true gradient of 0, and only noise


@dataclass(frozen=True)
class Mismatch:
    """Parameters whose gradient in the batch is not the expected one."""

    parameters: Sequence[Tensor]
    difference: float
    share: float  # the size of the error, over that of the right gradient
    scales: Weights  # by which each single run's backward pass counts in the batch's
    is_misweighted: bool = False  # it is made of the samples' own gradients, in other shares


def _unchecked() -> InputError:
    return InputError(
        msg(
            "The gradients cannot be compared. Return a loss that is a sum or a mean over the "
            "samples, or a tensor with a row for each, that depends on a trainable parameter."
        )
    )


def _add(total: Gradients, more: Gradients, scale: float = 1.0) -> None:
    for parameter, gradient in more.items() if scale else ():
        dense = gradient.to_dense()
        scaled = dense.to(torch.promote_types(dense.dtype, torch.float32)) * scale
        total[parameter] = total[parameter].add_(scaled) if parameter in total else scaled


def _mismatch(
    found: Gradients, expected: Gradients, rounding: float, scales: Weights
) -> Mismatch | None:
    def size(tensor: Tensor) -> float:
        return float(tensor.abs().nan_to_num(0, 0, 0).max()) if tensor.numel() else 0.0

    floor = LEAST_SHARE * max(map(size, expected.values()), default=0)
    wrong, worst, squared_error, squared_size = [], 0.0, 0.0, 0.0
    for parameter in {**found, **expected}:
        own = expected[parameter] if parameter in expected else torch.zeros_like(parameter)
        error = errors(found[parameter].to_dense() if parameter in found else own * 0, own)
        limit = GRADIENT_ROUNDING * rounding
        if parameter.dtype in HALVES:
            limit = max(limit, HALF_STEPS * torch.finfo(parameter.dtype).eps)
        if error.numel() and float(error.max()) > limit * (size(own) + floor):
            wrong.append(parameter)
            worst = max(worst, float(error.max()))
        squared_error += float(error.square().sum())
        squared_size += float(own.abs().nan_to_num(0, 0, 0).float().square().sum())
    share = math.sqrt(squared_error / squared_size) if squared_size else math.inf
    return Mismatch(wrong, worst, share, scales) if wrong else None


def _lasting(gradients: Gradients, first: Round) -> Gradients:
    """Without the tensors that one run made for itself, such as an input that asks for one."""
    runs = [each.recording.backward.leaves for each in (first.run, *first.judge.alone)]
    return {
        leaf: gradient
        for leaf, gradient in gradients.items()
        if isinstance(leaf, torch.nn.Parameter) or sum(leaf in leaves for leaves in runs) > 1
    }


def _require_finite(expected: Gradients) -> None:
    if not expected:
        raise _unchecked()
    if not all(gradient.isfinite().all() for gradient in expected.values()):
        raise InputError(
            msg("A gradient is NaN or infinite for a sample alone, so it cannot be compared.")
        )


@dataclass(frozen=True)
class _Seeded:
    """A tensor of the batch and of each single run, and the gradients that they start from."""

    found: Tensor
    seed: Tensor
    alone: Mapping[int, tuple[Tensor, Tensor]]


def mismatch_of_outputs(first: Round) -> Mismatch | None:
    """Runs the backward pass of the losses, and then that of the outputs with a row a sample."""
    with torch.enable_grad():
        parts = [part for part in first.judge.parts(first.run) if part.found is not None]
    parts = [part for part in parts if part.found is not None and part.found.requires_grad]
    matches = {part.name: match for part, match in first.verdict.compared}
    losses, rows, generator = list[_Seeded](), list[_Seeded](), torch.Generator().manual_seed(0)
    for part in parts:
        assert part.found is not None
        if match := matches.get(part.name):
            seed, alone = torch.zeros_like(part.found), {}
            for b, own in part.alone.items():
                alone[b] = own, torch.randn(own.shape, generator=generator).to(own)
                seed[match.index(b)] += alone[b][1].reshape(match.alone[b].shape)
            rows.append(_Seeded(part.found, seed, alone))
        elif value := first.run.recording.value_of(part.found):
            singles = (first.judge.alone[b].recording.value_of(t) for b, t in part.alone.items())
            losses += _linear_parts(first, value, dict(enumerate(filter(None, singles))))
    has_own_loss = any(part.name.endswith("['loss']") for part in parts)
    groups = [group for group in (losses, [] if has_own_loss else rows) if group]
    if not groups:
        raise _unchecked()
    return next(filter(None, (_mismatch_of(first, group) for group in groups)), None)


def _linear_parts(first: Round, value: Value, alone: Mapping[int, Value]) -> Iterator[_Seeded]:
    """The last totals that are weighted sums of the samples' own: the mean inside a perplexity."""
    comparison, count = first.comparison, len(first.comparison.samples)
    singles = {b: each.tensor for b, each in alone.items()}
    if not is_total(value.tensor, singles, count):
        raise _unchecked()
    producer = value.producers[-1] if value.producers else None
    counted = (
        [cells_counted(own) for own in comparison.counterparts(producer).values()]
        if producer
        else []
    )
    options = shares_of([counted, *first.judge.weights], count)
    _, gap, shares = nearest_shares(value.tensor, singles, options)
    if gap <= comparison.rounding:
        ones = torch.ones_like(value.tensor)
        yield _Seeded(value.tensor, ones, {b: (t, ones * shares[b]) for b, t in singles.items()})
    elif producer:
        for slot, given in producer.inputs.items():
            if given.tensor.requires_grad:
                yield from _linear_parts(first, given, comparison.inputs_alone(producer, slot))


def _mismatch_of(first: Round, group: Sequence[_Seeded]) -> Mismatch | None:
    expected: Gradients = {}
    for run in (first.run, *first.judge.alone):
        for operation in run.recording.operations:
            operation.gradients.clear()
    for b, run in enumerate(first.judge.alone):
        pairs = [each.alone[b] for each in group if b in each.alone]
        if pairs := [(t, seed) for t, seed in pairs if t.requires_grad and seed.any()]:
            _add(expected, run.recording.backward.run(*map(list, zip(*pairs, strict=True))))
    found = first.run.recording.backward.run([e.found for e in group], [e.seed for e in group])
    expected, scales = _lasting(expected, first), [1.0] * len(first.judge.alone)
    _require_finite(expected)
    return _mismatch(_lasting(found, first), expected, first.comparison.rounding, scales)


def is_a_step(first: Round) -> bool:
    """Whether the model ran a backward pass itself, as far as its parameters."""
    return bool(_lasting(first.run.recording.backward.gradients, first))


def mismatch_of_step(first: Round) -> Mismatch | None:
    """For a model that runs its own backward pass, once or for each micro-batch."""
    backward, rounding = first.run.recording.backward, first.comparison.rounding
    found = _lasting(backward.gradients, first)
    alone = [_lasting(run.recording.backward.gradients, first) for run in first.judge.alone]
    if len(backward.calls) > 1 and any(call.name == "grad" for call in backward.calls):
        raise _unchecked()  # how their results are added up is the model's own affair
    options, is_exact = _shares_of_step(first)
    mismatches = []
    for shares in options:
        expected: Gradients = {}
        for own, share in zip(alone, shares, strict=True):
            _add(expected, own, share)
        _require_finite(expected)
        if not (mismatch := _mismatch(found, expected, rounding, shares)):
            return None
        mismatches.append(mismatch)
    nearest = min(mismatches, key=lambda each: each.share)
    is_made_of_own = math.isfinite(nearest.difference) and _is_spanned(found, alone, rounding)
    if not is_exact and is_made_of_own and len(backward.calls) == 1:  # its loss was found sound
        return None
    if not is_exact and math.isfinite(nearest.difference):
        raise _unchecked()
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
        _add(nearest, own, share)
    return _mismatch(found, nearest, rounding, shares) is None
