"""Where a batch's tokens stand, so that sorting, padding and concatenation are one drawing."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Placement:
    """Token `t` of sequence `b` is in row `rows[b]` and column `starts[b] + t`."""

    lengths: Sequence[int]
    rows: Sequence[int]
    starts: Sequence[int]

    @classmethod
    def padded(cls, lengths: Sequence[int], side: str = "right") -> "Placement":
        longest = max(lengths)
        starts = [longest - length if side == "left" else 0 for length in lengths]
        return cls(lengths, range(len(lengths)), starts)

    def column(self, b: int, t: int) -> int:
        """In a padded grid. Past a sequence's end, `t` counts its padding, on either side."""
        return (self.starts[b] + t) % max(self.lengths)

    def token(self, b: int, column: int) -> int:
        """The inverse of `column`."""
        return (column - self.starts[b]) % max(self.lengths)

    def is_padding(self, b: int, column: int) -> bool:
        return not 0 <= column - self.starts[b] < self.lengths[b]
