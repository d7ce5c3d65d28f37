"""One line, in a terminal or a notebook, that counts the batches."""

import sys
import time

from seqviz.messages import msg

QUIET_SECONDS = 1.0  # before the first line, and between two


class Progress:
    def __init__(self, total: int | None) -> None:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._is_watched = is_terminal or "ipykernel" in sys.modules
        self._total, self._last, self._width = total, time.monotonic(), 0

    def count(self, done: int) -> None:
        if self._is_watched and time.monotonic() - self._last >= QUIET_SECONDS:
            line = msg("measure: batch {n:,}", n=done)
            if self._total is not None:
                line = msg("measure: batch {n:,} of {total:,}", n=done, total=self._total)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            self._last, self._width = time.monotonic(), len(str(line))

    def clear(self) -> None:
        if self._width:
            print("\r" + " " * self._width, end="\r", file=sys.stderr, flush=True)
