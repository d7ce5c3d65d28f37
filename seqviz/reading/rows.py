"""The sequences behind a reading. A row is made only when it is asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from seqviz.reading.subwords import Subwords


@dataclass(frozen=True, eq=False, repr=False)
class Rows(Sequence[list[Any]]):
    """A read-only list of lists."""

    size: int
    nbytes: int
    steps: Callable[[int], Iterable[Any]]  # of one row; ids, where there is a tokenizer
    tokenizer: Subwords | None = None

    def row(self, index: int, limit: int | None = None) -> list[Any]:
        steps = list(islice(self.steps(index), limit))
        return self.tokenizer.tokens(steps) if self.tokenizer else steps

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int | slice) -> list[Any]:
        chosen = range(self.size)[index]
        return self.row(chosen) if isinstance(chosen, int) else [self.row(n) for n in chosen]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple | Rows):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        rows = (self.row(index, 21) for index in range(min(self.size, 10)))
        shown = [repr(row) if len(row) <= 20 else f"{repr(row[:20])[:-1]}, ...]" for row in rows]
        if self.size > len(shown):
            shown.append(f"... {self.size - len(shown):,} more")
        return f"[{', '.join(shown)}]"
