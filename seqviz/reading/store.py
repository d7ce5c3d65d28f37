"""Many rows of text in one buffer. As Python strings or tokens they would take ten times more."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from seqviz.reading.limits import MAX_SEQUENCES, check_count

PIECE_BYTES = 2**17


class TextStore:
    def __init__(self) -> None:
        self._data = bytearray()
        self._edges = array("I", [0])
        self.line_numbers = array("I")  # where each row came from, for error messages

    def __len__(self) -> int:
        return len(self.line_numbers)

    @property
    def nbytes(self) -> int:
        return len(self._data) + 8 * len(self)

    def append(self, text: str, line: int) -> None:
        self._data += text.encode()
        self._edges.append(len(self._data))
        self.line_numbers.append(line)
        if len(self.line_numbers) > MAX_SEQUENCES:
            check_count(len(self))

    def extend(self, texts: Sequence[str], lines: Sequence[int]) -> None:
        check_count(len(self) + len(texts))
        encoded = list(map(str.encode, texts))
        self._edges.extend(islice(accumulate(map(len, encoded), initial=len(self._data)), 1, None))
        self._data += b"".join(encoded)
        self.line_numbers.extend(lines)

    def continue_last(self, text: str) -> None:
        self._data += text.encode()
        self._edges[-1] = len(self._data)

    def strip_last(self) -> None:
        while len(self._data) > self._edges[-2] and self._data[-1] in b" \t":
            self._data.pop()
        self._edges[-1] = len(self._data)

    def text(self, row: int) -> str:
        return self._data[self._edges[row] : self._edges[row + 1]].decode()

    def pieces(self, row: int) -> Iterator[str]:
        """The row in parts that end between tokens, so that a huge row is never split at once."""
        start, end = self._edges[row], self._edges[row + 1]
        while end - start > PIECE_BYTES:
            cut = self._cut_before(start, start + PIECE_BYTES)
            yield self._data[start:cut].decode()
            start = cut
        yield self._data[start:end].decode()

    def all_pieces(self) -> Iterator[tuple[int, str]]:
        """Every piece with the index of its row."""
        data, start = self._data, 0
        for row, end in enumerate(islice(self._edges, 1, None)):
            if end - start <= PIECE_BYTES:
                yield row, data[start:end].decode()
            else:
                yield from ((row, piece) for piece in self.pieces(row))
            start = end

    def share_before(self, row: int) -> float:
        return self._edges[row] / max(len(self._data), 1)

    def sample(self, rows: int = 500, chars: int = 2_000) -> list[str]:
        """The beginnings of rows from all over the store."""
        step = max(1, len(self) // rows)
        return [next(self.pieces(row))[:chars] for row in range(0, len(self), step)]

    def _cut_before(self, start: int, cut: int) -> int:
        for gap in b"\t \n,;":
            if (found := self._data.rfind(gap, start + 1, cut)) > 0:
                return found
        while self._data[cut] & 0xC0 == 0x80:  # inside a UTF-8 character
            cut -= 1
        return cut
