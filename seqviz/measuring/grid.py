"""A padded tensor, seen as rows of steps."""

from collections.abc import Iterator
from dataclasses import dataclass

from torch import Tensor

from seqviz.measuring.parts import Parts, is_dense, key_of
from seqviz.messages import Message, msg
from seqviz.reading.names import ASIDE, role, says

PADDED_AXES = range(2, 6)


@dataclass(frozen=True)
class Grid:
    name: str
    batch_axis: int
    time_axis: int
    is_left: bool

    @property
    def described(self) -> Message:
        return msg(
            "`{name}` (batch on axis {batch}, time on axis {time}, {side})",
            name=self.name,
            batch=self.batch_axis,
            time=self.time_axis,
            side=msg("padded on the left") if self.is_left else msg("padded on the right"),
        )

    def cells(self, parts: Parts) -> Tensor | None:
        """(B, T, F), turned so that the padding is on the right."""
        tensor = parts.get(self.name)
        if tensor is None or not is_dense(tensor, PADDED_AXES):
            return None
        if tensor.ndim <= max(self.batch_axis, self.time_axis):
            return None
        rows: Tensor = tensor.movedim((self.batch_axis, self.time_axis), (0, 1))
        rows = rows.reshape(*rows.shape[:2], -1)
        return rows.flip(1) if self.is_left else rows


def grids_of(parts: Parts) -> Iterator[Grid]:
    """Each way to see the tensor that holds the sequences, the usual way first."""
    names = [name for name, part in parts.items() if is_dense(part, PADDED_AXES)]
    names = [name for name in names if _role(name) not in ("lengths", *ASIDE)] or [
        name for name in names if _role(name) == "other"
    ]
    if names:
        name = max(names, key=lambda name: _role(name) == "sequence")
        # Features may stand before time. Ids have none, so an axis there holds other sequences.
        last = parts[name].ndim - 1 if parts[name].is_floating_point() else 1
        for is_left in (False, True):
            for axes in dict.fromkeys([(0, 1), (1, 0), (0, last), (0, max(1, last - 1))]):
                yield Grid(name, *axes, is_left)


def _role(name: str) -> str | None:
    """In a table, a column called `audio` holds paths. In a batch, it holds the samples."""
    key = key_of(name)
    return "sequence" if role(key) == "other" and says(key, "audio|wav") else role(key)


def equal(cells: Tensor, filler: Tensor) -> Tensor:
    """For each step, whether all its numbers equal the filler's. NaN pads too."""
    same = cells == filler
    if cells.is_floating_point() and filler.isnan().any():
        same |= cells.isnan() & filler.isnan()
    return same.all(dim=-1)
