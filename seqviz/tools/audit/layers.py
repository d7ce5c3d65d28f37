"""The error at each layer and position, for the picture."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torch import Tensor

from seqviz.tools.audit.alignment import Match, errors, typical_size
from seqviz.tools.audit.comparison import Comparison
from seqviz.tools.audit.graph import Key, Operation
from seqviz.tools.audit.recording import Recording
from seqviz.tools.audit.verdict import Verdict

MOST_LAYERS = 12
MOST_LEAKS = 5  # among them
_POOLING = ("mean", "max", "sum", "indexing")


class Profile(NamedTuple):
    """A row of the picture, before it is known which leak it shows."""

    name: str
    errors: dict[int, list[float]]
    is_pooled: bool
    key: Key | None  # of its operation
    line: int


def layers_of(
    comparison: Comparison, recording: Recording, verdict: Verdict, leaks: Sequence[Key]
) -> list[Profile]:
    """The leaks, the pooling and the outer modules of a run in which nothing is patched."""
    by_key = {operation.key: operation for operation in recording.operations}
    rows: dict[Operation, tuple[str, int]] = {}  # a name, and which of its outputs
    leaking = [by_key[key] for key in leaks if key in by_key][:MOST_LEAKS]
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
            profile = _errors(comparison, operation.outputs[n].tensor, match)
            layers.append(Profile(name, *profile, operation.key, operation.place.line))
    whole = [pair for pair in verdict.compared if len(pair[1].alone) == len(comparison.samples)]
    for part, match in sorted(whole, key=lambda pair: not comparison.wrong(pair[1]))[:1]:
        assert part.found is not None
        if not any(
            part.source is operation.outputs[n].tensor
            for operation, (_, n) in rows.items()
            if operation.outputs
        ):
            layers.append(Profile(part.name, *_errors(comparison, part.found, match), None, 0))
    return layers


def _levels(
    comparison: Comparison, recording: Recording
) -> Iterator[dict[Operation, tuple[str, int]]]:
    """What may be a row, the most telling first."""
    yield {each: (each.name, 0) for each in recording.operations if _pools(comparison, each)}
    by_depth: dict[int, dict[Operation, tuple[str, int]]] = {}
    for name, value in recording.ends:
        producer = value.producers[-1] if value.producers else None
        if producer and value in producer.outputs and (producer.owner.name or "").startswith(name):
            level = by_depth.setdefault(name.count("."), {})
            level.setdefault(producer, (name, producer.outputs.index(value)))
    for depth in sorted(by_depth):
        # A module in a loop is shown by its last call.
        yield dict(
            {
                name: (producer, (name, n)) for producer, (name, n) in by_depth[depth].items()
            }.values()
        )


def _pools(comparison: Comparison, operation: Operation) -> bool:
    given = operation.inputs.get(("input",))
    if not given or not operation.outputs or operation.family not in _POOLING:
        return False
    if (
        not given.tensor.is_floating_point()
        or not 1 < operation.outputs[0].tensor.ndim < given.tensor.ndim
    ):
        return False
    if comparison.is_in_loop(operation):
        return False
    before, after = comparison.input(operation, ("input",)), comparison.output(operation, 0)
    return bool(before and after and before.time_axis is not None and after.time_axis is None)


def _errors(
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
            noise = comparison.rounding * typical_size([alone])
            by_sample[b] = by_step.masked_fill(by_step <= noise, 0).tolist()
    return by_sample, axis is None
