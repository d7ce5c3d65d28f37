"""Uploads and large readings: each for its own visitor, within a budget, and only while they stay.

Streamlit would hold an upload in memory long after its visitor has gone. So the bytes move to a
nameless temporary file, and a reading can be dropped to make room and read again when needed.
"""

import tempfile
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import IO

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import Reading

MAX_UPLOADS = 100
MAX_READING_BYTES = 40_000_000
GRACE_SECONDS = 30  # a dropped connection may come back

Result = Reading | InputError


@dataclass
class _Held:
    file: IO[bytes] | None = None
    inputs: Hashable = None
    result: Result | None = None
    seen: float = field(default_factory=time.monotonic)

    @property
    def nbytes(self) -> int:
        return self.result.nbytes if isinstance(self.result, Reading) else 0


class LargeInputs:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._held: dict[str, _Held] = {}  # least recently used first

    def put_upload(self, visitor: str, data: bytes) -> None:
        with self._lock:
            self.drop(visitor)
            if sum(held.file is not None for held in self._held.values()) >= MAX_UPLOADS:
                raise InputError(msg("The server holds too many uploads. Try again in a minute."))
            file = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `drop`
            file.write(data)
            self._held[visitor] = _Held(file)

    def upload(self, visitor: str) -> bytes:
        with self._lock:
            file = self._held.get(visitor, _Held()).file
            if file is None:
                raise InputError(msg("The uploaded file is no longer here. Upload it again."))
            file.seek(0)
            return file.read()

    def recall(self, visitor: str, inputs: Hashable) -> Result | None:
        """What was last read for this visitor, if it was from `inputs`."""
        with self._lock:
            held = self._held[visitor] = self._held.pop(visitor, _Held())
            if held.inputs != inputs:
                held.result = None
            return held.result

    def keep(self, visitor: str, inputs: Hashable, result: Result) -> None:
        with self._lock:
            own = self._held.setdefault(visitor, _Held())
            own.inputs, own.result = inputs, None
            self.make_room(result.nbytes if isinstance(result, Reading) else 0)
            own.result = result

    def make_room(self, nbytes: int) -> None:
        """Drop the oldest readings until one more of this size fits, or none is left."""
        with self._lock:
            excess = nbytes + sum(held.nbytes for held in self._held.values()) - MAX_READING_BYTES
            for held in self._held.values():
                if excess > 0:
                    excess -= held.nbytes
                    held.result = None

    def drop(self, visitor: str) -> None:
        with self._lock:
            if file := self._held.pop(visitor, _Held()).file:
                file.close()

    def sweep(self, is_here: Callable[[str], bool], now: float) -> bool:
        """Drop what belongs to visitors who have gone. Says whether there were any."""
        with self._lock:
            before = len(self._held)
            for visitor, held in list(self._held.items()):
                if is_here(visitor):
                    held.seen = now
                elif now - held.seen > GRACE_SECONDS:
                    self.drop(visitor)
            return len(self._held) < before
