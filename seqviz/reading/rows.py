"""The sequences behind a reading. Each kind makes a row only when it is asked for."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, overload

from seqviz.reading.store import TextStore
from seqviz.reading.subwords import Subwords


class Rows(Sequence[list[Any]]):
    """A read-only list of lists."""

    def __init__(self, count: int, nbytes: int) -> None:
        self._count = count
        self.nbytes = nbytes

    def row(self, index: int, limit: int | None = None) -> list[Any]:
        """The first `limit` steps of a row."""
        raise NotImplementedError

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> list[Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[list[Any]]: ...
    def __getitem__(self, index: int | slice) -> list[Any]:
        chosen = range(self._count)[index]
        return self.row(chosen) if isinstance(chosen, int) else [self.row(n) for n in chosen]

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self.row, range(self._count))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple | Rows):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        rows = (self.row(index, 21) for index in range(min(self._count, 10)))
        shown = [repr(row) if len(row) <= 20 else f"{repr(row[:20])[:-1]}, ...]" for row in rows]
        if self._count > len(shown):
            shown.append(f"... {self._count - len(shown):,} more")
        return f"[{', '.join(shown)}]"


class ListRows(Rows):
    def __init__(self, rows: Sequence[Sequence[Any]], features: int | None = None) -> None:
        super().__init__(len(rows), sum(80 + 40 * len(row) * (features or 1) for row in rows))
        self._rows = rows

    def row(self, index: int, limit: int | None = None) -> list[Any]:
        return [list(s) if isinstance(s, list) else s for s in self._rows[index][:limit]]


class JsonRows(Rows):
    """Rows that came already split, each kept as a JSON array."""

    def __init__(self, store: TextStore, lengths: Sequence[int]) -> None:
        super().__init__(len(store), store.nbytes)
        self._store = store
        self._lengths = lengths  # less than the array's where it ends in padding

    def row(self, index: int, limit: int | None = None) -> list[Any]:
        return list(json.loads(self._store.text(index))[: self._lengths[index]][:limit])


class SplitRows(Rows):
    def __init__(self, store: TextStore, split: Callable[[str], Sequence[Any]]) -> None:
        super().__init__(len(store), store.nbytes)
        self._store = store
        self._split = split

    def row(self, index: int, limit: int | None = None) -> list[Any]:
        tokens: list[Any] = []
        for piece in self._store.pieces(index):
            tokens += self._split(piece)
            if limit is not None and len(tokens) >= limit:
                break
        return tokens[:limit]


class SubwordRows(Rows):
    def __init__(self, store: TextStore, tokenizer: Subwords) -> None:
        super().__init__(len(store), store.nbytes)
        self._store = store
        self.tokenizer = tokenizer

    def ids(self, index: int, limit: int | None = None) -> list[int]:
        return self.tokenizer.ids(self._store.pieces(index), limit)

    def row(self, index: int, limit: int | None = None) -> list[Any]:
        return self.tokenizer.tokens(self.ids(index, limit))
