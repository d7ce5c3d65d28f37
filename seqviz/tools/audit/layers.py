"""The error at each layer and position, for the picture."""

from collections.abc import Iterator, Mapping

from torch import Tensor

from seqviz.tools.audit.causes import kind_by_name
from seqviz.tools.audit.comparing import Comparison
from seqviz.tools.audit.lining_up import Match, errors, typical_size
from seqviz.tools.audit.recording import Operation, Recording
from seqviz.tools.audit.report import Layer, Leak
from seqviz.tools.audit.verdict import Verdict

MOST_LAYERS = 12
MOST_LEAKS = 5  # among them
_POOLING = ("mean", "max", "sum", "indexing")


def layers_of(
    comparison: Comparison, recording: Recording, verdict: Verdict, leaks: Mapping[int, Leak]
) -> list[Layer]:
    """The leaks, the pooling and the outer modules of a run in which nothing is healed."""
    operations = recording.operations
    rows: dict[Operation, tuple[str, int]] = {}  # a name, and which of its outputs
    leaking = [operations[number] for number in leaks if number < len(operations)][:MOST_LEAKS]
    for operation in leaking:
        outputs = range(len(operation.outputs))
        wrong = (n for n in outputs if comparison.wrong(comparison.output(operation, n)))
        rows[operation] = operation.owner.name or operation.name, next(wrong, 0)
    for level in _levels(comparison, recording):
        new = [
            each
            for each in level.items()
            if each[0] not in rows and each[1][0] not in {name for name, _ in rows.values()}
        ]
        room = min(MOST_LAYERS - 1 - len(rows), len(new))
        rows |= (new[n * len(new) // room] for n in range(room))

    layers = []
    for operation in sorted(rows, key=lambda each: each.number):
        name, n = rows[operation]
        match = comparison.output(operation, n) if operation.outputs else None
        if match and match.batch_axis is not None and len(match.alone) == len(comparison.samples):
            profile = _profile(comparison, operation.outputs[n].tensor, match)
            layers.append(Layer(name, *profile, leaks.get(operation.number), operation.place.line))
    whole = [pair for pair in verdict.compared if len(pair[1].alone) == len(comparison.samples)]
    for part, match in sorted(whole, key=lambda pair: not comparison.wrong(pair[1]))[:1]:
        assert part.found is not None
        if not any(
            part.source is operation.outputs[n].tensor
            for operation, (_, n) in rows.items()
            if operation.outputs
        ):
            layers.append(Layer(part.name, *_profile(comparison, part.found, match), None, 0))
    return layers


def _levels(
    comparison: Comparison, recording: Recording
) -> Iterator[dict[Operation, tuple[str, int]]]:
    """What may be a row, the most telling first."""
    yield {each: (each.name, 0) for each in recording.operations if _pools(comparison, each)}
    by_depth: dict[int, dict[Operation, tuple[str, int]]] = {}
    for name, value in recording.ends:
        maker = value.makers[-1] if value.makers else None
        if maker and value in maker.outputs and (maker.owner.name or "").startswith(name):
            level = by_depth.setdefault(name.count("."), {})
            level.setdefault(maker, (name, maker.outputs.index(value)))
    for depth in sorted(by_depth):
        # A module in a loop is shown by its last turn.
        yield dict(
            {name: (maker, (name, n)) for maker, (name, n) in by_depth[depth].items()}.values()
        )


def _pools(comparison: Comparison, operation: Operation) -> bool:
    given = operation.inputs.get((0,))
    if not given or not operation.outputs or kind_by_name(operation) not in _POOLING:
        return False
    if (
        not given.tensor.is_floating_point()
        or not 1 < operation.outputs[0].tensor.ndim < given.tensor.ndim
    ):
        return False
    if comparison.is_in_loop(operation):
        return False
    before, after = comparison.input(operation, (0,)), comparison.output(operation, 0)
    return bool(before and after and before.time_axis is not None and after.time_axis is None)


def _profile(
    comparison: Comparison, found: Tensor, match: Match
) -> tuple[dict[int, list[float]], bool]:
    """Rounding is given as 0."""
    by_sample, wrong, axis = {}, comparison.wrong(match), match.time_axis
    for b, alone in match.alone.items():
        steps = 1 if axis is None else alone.shape[axis]
        by_sample[b] = [0.0] * steps
        if b in wrong:
            error = errors(found[match.index(b)], alone)
            by_step = (error if axis is None else error.movedim(axis, 0)).reshape(steps, -1).amax(1)
            noise = comparison.rounding * typical_size([alone * 1.0])
            by_sample[b] = by_step.masked_fill(by_step <= noise, 0).tolist()
    return by_sample, axis is None
