"""One line in a terminal that says what a long audit is doing."""

import sys
import time

from seqviz.messages import Message, msg

QUIET_SECONDS = 2.0  # an audit that ends sooner shows nothing
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted and sys.stderr is not None and sys.stderr.isatty()
        self._start, self._shown = time.monotonic(), ""
        self._stage = msg("starting")

    def begin(self, stage: Message) -> None:
        self._stage = stage
        self.tick()

    def tick(self) -> None:
        seconds = time.monotonic() - self._start
        if self._is_wanted and seconds >= QUIET_SECONDS:
            self._show(f"audit, {seconds:.0f} s: {self._stage}")

    def clear(self) -> None:
        self._show("")

    def _show(self, line: str) -> None:
        if line != self._shown:
            self._shown = line
            print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
