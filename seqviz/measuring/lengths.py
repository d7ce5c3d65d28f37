"""Finds the one way to read an epoch's lengths that holds for every batch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, permutations

from seqviz.batch import InputError
from seqviz.measuring.by_values import FillerSearch
from seqviz.measuring.grid import PADDED_AXES, grids_of
from seqviz.measuring.parts import Parts, is_dense
from seqviz.measuring.stated import Rows, Way, companion_ways, declared_ways
from seqviz.messages import Message, msg
from seqviz.reading.limits import excerpt
from seqviz.reading.names import listed

MOST_LISTED, MOST_COMPARED = 8, 32  # tensors of a batch
CROSS_CHECKED = 8  # batches whose values are compared with the lengths that they state


@dataclass(frozen=True)
class Lengths:
    way: Way
    batches: list[Rows]
    warnings: tuple[Message, ...] = ()


class LengthSearch:
    """Every way is tried on every batch, and is given up at the first that it does not fit."""

    def __init__(self, first: Parts) -> None:
        self._declared: dict[Way, list[Rows]] = {way: [] for way in declared_ways(first)}
        self._companions: dict[Way, list[Rows]] = {way: [] for way in companion_ways(first)}
        self._fillers = FillerSearch({grid: [] for grid in grids_of(first)})
        self._early_fillers = FillerSearch({grid: [] for grid in grids_of(first)})
        self._count = 0
        self._contents = _contents(first)
        self._unlike: dict[tuple[str, str], None] = {}  # pairs of tensors that differ in width

    def add(self, parts: Parts) -> None:
        for ways in (self._declared, self._companions):
            for way in list(ways):
                if rows := way.read(parts):
                    ways[way].append(rows)
                else:
                    del ways[way]
        latest = (batches[-1] for batches in self._declared.values())
        if any(rows.is_telling and rows.lengths.sum() < rows.cells for rows in latest):
            self._companions, self._fillers = {}, FillerSearch()  # no guess is needed
        self._fillers.add(parts)
        self._count += 1
        if self._count <= CROSS_CHECKED:
            self._early_fillers.add(parts)
        self._unlike |= dict.fromkeys(_unlike_pairs(parts))
        if not (self._declared or self._companions or self._fillers.ends):
            raise self._refusal()

    def result(self, sizes: list[int]) -> Lengths:
        """`sizes` are the batches' numbers of samples, where those are known."""
        found = self._best(sizes)
        if others := [other for name, other in self._unlike if name == found.way.name]:
            note = msg("Any padding in `{names}` is not counted.", names=listed(others))
            return replace(found, warnings=(*found.warnings, note))
        return found

    def _best(self, sizes: list[int]) -> Lengths:
        # The mask of a sorted batch reads both ways round, and only the count of samples tells.
        declared = sorted(
            self._declared.items(), key=lambda way: [len(rows.lengths) for rows in way[1]] != sizes
        )
        stated = (
            Lengths(way, batches)
            for way, batches in (*declared, *self._companions.items())
            if any(rows.is_telling for rows in batches)
        )
        best, guessed = next(stated, None), self._fillers.result(sizes)
        if best is None:
            if guessed is None:
                raise self._refusal()
            return Lengths(*guessed)
        if guessed and not _has_padding(best.batches) and _has_padding(guessed[1]):
            warning = msg(
                "That leaves no padding, but the values look padded. If they are, the batch "
                "hides it from the model too: see `seqviz.show(batch)`."
            )
            return replace(best, warnings=(warning,))
        if self._values_show_more_padding(best):
            warning = msg(
                "The values look more padded than that. If the mask was made with the wrong pad "
                "id, the model reads padding too: see `seqviz.show(batch)`."
            )
            return replace(best, warnings=(warning,))
        return best

    def _values_show_more_padding(self, found: Lengths) -> bool:
        stated = found.batches[:CROSS_CHECKED]
        guessed = self._early_fillers.result([len(rows.lengths) for rows in stated])
        if guessed is None:
            return False
        # One cell a row may be an end token that equals the filler.
        pairs = zip(stated, guessed[1], strict=True)
        return any(a.cells == b.cells and (a.lengths > b.lengths + 1).any() for a, b in pairs)

    def _refusal(self) -> InputError:
        return InputError(
            msg(
                "The lengths cannot be told from these batches: no mask, vector of lengths or pad "
                "value holds for all of them. The first has {contents}. If they are padded, let "
                "the `collate_fn` return a dict with an `attention_mask` of shape (B, T).",
                contents=self._contents,
            )
        )


def _has_padding(batches: list[Rows]) -> bool:
    return any(rows.lengths.sum() < rows.cells for rows in batches)


def _unlike_pairs(parts: Parts) -> Iterator[tuple[str, str]]:
    """A mask lacks its tensor's features, and may be turned, so sizes are compared as sets."""
    sizes = {name: {1, *part.shape} for name, part in parts.items() if is_dense(part, PADDED_AXES)}
    for one, other in permutations(islice(sizes, MOST_COMPARED), 2):
        if not (sizes[one] <= sizes[other] or sizes[other] <= sizes[one]):
            yield one, other


def _contents(parts: Parts) -> Message:
    if not any(is_dense(part, PADDED_AXES) for part in parts.values()):
        return msg("no tensor with a batch axis and a time axis")
    shapes = [
        f"{name}: {tuple(part.shape)}" for name, part in parts.items() if is_dense(part, range(9))
    ]
    return msg("`{shapes}`", shapes=excerpt(", ".join(shapes[:MOST_LISTED]), 400))
