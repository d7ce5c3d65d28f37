"""Compares the parameters' gradients of the batch with those that its samples give alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.alignment import errors
from seqviz.tools.audit.backward import Gradients
from seqviz.tools.audit.graph import Value
from seqviz.tools.audit.precision import HALVES
from seqviz.tools.audit.rounds import Round
from seqviz.tools.audit.totals import (
    Weights,
    cells_counted,
    is_total,
    limit_of,
    nearest_shares,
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


def not_comparable() -> InputError:
    return InputError(
        msg(
            "The gradients cannot be compared. Return a loss that is a sum or a mean over the "
            "samples, or a tensor with a row for each, that depends on a trainable parameter."
        )
    )


def add_to(total: Gradients, more: Gradients, scale: float = 1.0) -> None:
    for parameter, gradient in more.items() if scale else ():
        dense = gradient.to_dense()
        scaled = dense.to(torch.promote_types(dense.dtype, torch.float32)) * scale
        total[parameter] = total[parameter].add_(scaled) if parameter in total else scaled


def mismatch_between(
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


def of_parameters(gradients: Gradients, first: Round) -> Gradients:
    """Without the tensors that one run made for itself, such as an input that asks for one."""
    runs = [each.recording.backward.leaves for each in (first.run, *first.judge.alone)]
    return {
        leaf: gradient
        for leaf, gradient in gradients.items()
        if isinstance(leaf, torch.nn.Parameter) or sum(leaf in leaves for leaves in runs) > 1
    }


def require_finite(expected: Gradients) -> None:
    if not expected:
        raise not_comparable()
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
        raise not_comparable()
    return next(filter(None, (_mismatch_of(first, group) for group in groups)), None)


def _linear_parts(first: Round, value: Value, alone: Mapping[int, Value]) -> Iterator[_Seeded]:
    """The last totals that are weighted sums of the samples' own: the mean inside a perplexity."""
    comparison, count = first.comparison, len(first.comparison.samples)
    singles = {b: each.tensor for b, each in alone.items()}
    if not is_total(value.tensor, singles, count):
        raise not_comparable()
    producer = value.producers[-1] if value.producers else None
    counted = (
        [cells_counted(own) for own in comparison.counterparts(producer).values()]
        if producer
        else []
    )
    options = shares_of([counted, *first.judge.weights], count)
    _, gap, shares = nearest_shares(value.tensor, singles, options)
    if gap <= limit_of(comparison, producer):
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
            add_to(expected, run.recording.backward.run(*map(list, zip(*pairs, strict=True))))
    found = first.run.recording.backward.run([e.found for e in group], [e.seed for e in group])
    expected, scales = of_parameters(expected, first), [1.0] * len(first.judge.alone)
    require_finite(expected)
    return mismatch_between(
        of_parameters(found, first), expected, first.comparison.rounding, scales
    )
