"""A printed `PackedSequence` back into its sequences, in their original order."""

from itertools import accumulate, pairwise

from seqviz.batch import InputError
from seqviz.messages import Message, msg, verbatim
from seqviz.reading.limits import check_count
from seqviz.reading.printed.steps import read_lists
from seqviz.reading.printed.values import Packed, is_elided, is_integers
from seqviz.reading.result import Reading


def read_packed(packed: Packed) -> Reading:
    sizes, data = _batch_sizes(packed), packed.fields.get("data")
    sorted_lengths: list[int] = []
    for t in reversed(range(len(sizes))):
        sorted_lengths += [t + 1] * (sizes[t] - len(sorted_lengths))
    places, remarks = _sorted_places(packed, sizes[0])
    if not isinstance(data, list) or is_elided(data):
        remarks.append(msg("`data` is not shown in full, so only the lengths are known."))
        reading = Reading.of([sorted_lengths[place] for place in places], None)
    elif len(data) != sum(sizes):
        raise InputError(
            msg(
                "On line {line}, `batch_sizes` adds up to {total}, but `data` has {found} steps.",
                line=packed.line,
                total=sum(sizes),
                found=len(data),
            )
        )
    else:
        starts = list(accumulate(sizes, initial=0))
        rows = [[data[starts[t] + place] for t in range(sorted_lengths[place])] for place in places]
        reading = read_lists(rows, packed.line)
    return reading.explained(verbatim("PackedSequence", code=True), remarks=remarks)


def _batch_sizes(packed: Packed) -> list[int]:
    sizes = packed.fields.get("batch_sizes", [])
    if is_elided(sizes):
        raise InputError(
            msg(
                "The `...` on line {line} hides part of `batch_sizes`. "
                "Paste the lengths, from `print(pad_packed_sequence(packed)[1].tolist())`.",
                line=getattr(sizes, "line", packed.line),
            )
        )
    if not (is_integers(sizes) and sizes and sizes[-1] > 0) or any(
        a < b for a, b in pairwise(sizes)
    ):
        raise InputError(
            msg(
                "The `PackedSequence` on line {line} needs `batch_sizes`: "
                "whole numbers above 0 that never rise.",
                line=packed.line,
            )
        )
    check_count(sizes[0])
    return list(sizes)


def _sorted_places(packed: Packed, count: int) -> tuple[list[int], list[Message]]:
    """For each original row, its row after sorting."""
    rows = list(range(count))
    for name in ("unsorted_indices", "sorted_indices"):
        indices = packed.fields.get(name)
        if indices is None or is_elided(indices):
            continue
        if not is_integers(indices) or sorted(indices) != rows:
            raise InputError(
                msg(
                    "On line {line}, `{name}` must hold each of 0 to {last} once.",
                    line=packed.line,
                    name=name,
                    last=count - 1,
                )
            )
        return (
            indices if name == "unsorted_indices" else sorted(rows, key=indices.__getitem__)
        ), []
    if packed.fields.get("sorted_indices") is None:
        return rows, []
    return rows, [msg("`...` hides the original order, so the longest sequence comes first.")]
