"""Many rows of text in one buffer. As Python strings or tokens they would take ten times more."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

from seqviz.reading.limits import check_count, lone_surrogate, nul_character

PIECE_BYTES = 2**17


class TextStore:
    def __init__(self) -> None:
        self._data = bytearray()
        self._offsets = array("I", [0])
        self.line_numbers = array("I")  # where each row came from, for error messages

    def __len__(self) -> int:
        return len(self.line_numbers)

    @property
    def nbytes(self) -> int:
        return len(self._data) + 8 * len(self)

    def append(self, text: str, line: int) -> None:
        # Escapes in JSON and Python can spell characters that no text has.
        if "\0" in text:
            raise nul_character(line)
        try:
            self._data += text.encode()
        except UnicodeEncodeError:
            raise lone_surrogate(line) from None
        self._offsets.append(len(self._data))
        self.line_numbers.append(line)
        check_count(len(self.line_numbers))

    def extend(self, texts: Sequence[str], lines: Sequence[int]) -> None:
        check_count(len(self) + len(texts))
        encoded = list(map(str.encode, texts))
        ends = accumulate(map(len, encoded), initial=len(self._data))
        self._offsets.extend(islice(ends, 1, None))
        self._data += b"".join(encoded)
        self.line_numbers.extend(lines)

    def continue_last(self, text: str) -> None:
        self._data += text.encode()
        self._offsets[-1] = len(self._data)

    def pieces(self, row: int) -> Iterator[str]:
        """The row in parts that end between tokens, so that a huge row is never split at once."""
        start, end = self._offsets[row], self._offsets[row + 1]
        while end - start > PIECE_BYTES:
            cut = self._cut_before(start, start + PIECE_BYTES)
            yield self._data[start:cut].decode()
            start = cut
        yield self._data[start:end].decode()

    def all_pieces(self) -> Iterator[tuple[int, str]]:
        """Every piece with the index of its row."""
        for row, (start, end) in enumerate(pairwise(self._offsets)):
            if end - start <= PIECE_BYTES:
                yield row, self._data[start:end].decode()
            else:
                yield from ((row, piece) for piece in self.pieces(row))

    def _cut_before(self, start: int, cut: int) -> int:
        for gap in b"\t \n,;":
            if (found := self._data.rfind(gap, start + 1, cut)) > 0:
                return found
        while self._data[cut] & 0xC0 == 0x80:  # inside a UTF-8 character
            cut -= 1
        return cut
