"""A batch that stays in its tensors: a real one has millions of numbers, and few are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from torch import Tensor

from seqviz.batch import Batch, Value, check_numbers


@dataclass(frozen=True, eq=False)
class _Steps(Sequence[Value]):
    tensor: Tensor

    def __len__(self) -> int:
        return len(self.tensor)

    def __getitem__(self, index: Any) -> Any:
        step = self.tensor[index].double()
        return tuple(step.tolist()) if step.ndim else step.item()


@dataclass(frozen=True)
class TensorBatch(Batch):
    rows: tuple[Tensor, ...] = ()

    @staticmethod
    def takes(rows: Sequence[object]) -> bool:
        """Frames of one width, or floats. Ids are few enough for a plain `Batch`."""
        tensors = [row for row in rows if isinstance(row, Tensor)]
        frames = {row.shape[1:] for row in tensors}
        if len(tensors) < len(rows) or len(frames) > 1 or (0,) in frames:
            return False
        return all(row.ndim == 2 or row.is_floating_point() for row in tensors)

    @classmethod
    def of_tensors(cls, rows: Sequence[Tensor], pad_id: float) -> "TensorBatch":
        for b, row in enumerate(rows):
            check_numbers(_bounds(row), b)
        values = cast(Any, tuple(map(_Steps, rows)))
        kind: Any = "frames" if rows[0].ndim == 2 else "numbers"
        return cls(kind, values, pad_id=pad_id, rows=tuple(rows))

    @cached_property
    def largest_feature(self) -> float:
        return max(abs(bound) for row in self.rows for bound in _bounds(row))


def _bounds(row: Tensor) -> list[float]:
    return [float(row.min()), float(row.max())] if row.numel() else []
