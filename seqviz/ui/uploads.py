"""Where uploads are kept: each for its own visitor, within a budget, and only while they stay.

Streamlit would hold an upload in memory long after its visitor has gone. So the bytes move to a
nameless temporary file, and what was read from them can be dropped and read again.
"""

import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import Options, Reading, read_bytes

MAX_UPLOADS = 100
MAX_READING_BYTES = 60_000_000
GRACE_SECONDS = 30  # a dropped connection may come back


@dataclass
class _Upload:
    name: str
    file: IO[bytes]
    seen: float = field(default_factory=time.monotonic)
    result: tuple[Options, Reading | InputError] | None = None

    @property
    def nbytes(self) -> int:
        reading = self.result and self.result[1]
        return reading.nbytes if isinstance(reading, Reading) else 0


class Uploads:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, _Upload] = {}  # least recently used first

    def put(self, visitor: str, name: str, data: bytes) -> None:
        self.drop(visitor)
        with self._lock:
            if len(self._held) >= MAX_UPLOADS:
                raise InputError(msg("The server holds too many uploads. Try again in a minute."))
            file = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `drop`
            file.write(data)
            self._held[visitor] = _Upload(name, file)

    def drop(self, visitor: str) -> None:
        with self._lock:
            if upload := self._held.pop(visitor, None):
                upload.file.close()

    def name(self, visitor: str) -> str | None:
        upload = self._held.get(visitor)
        return upload.name if upload else None

    def remembered(self, visitor: str, options: Options) -> Reading | InputError | None:
        with self._lock:
            upload = self._held.pop(visitor, None)
            if upload is None:
                return None
            self._held[visitor] = upload
            return upload.result[1] if upload.result and upload.result[0] == options else None

    def read(
        self, visitor: str, options: Options, progress: Callable[[float], None] | None = None
    ) -> Reading | InputError:
        with self._lock:
            upload = self._held.get(visitor)
            if upload is None:
                return InputError(msg("The uploaded file is no longer here. Upload it again."))
            upload.result = None
            upload.file.seek(0)
            data = upload.file.read()
        result: Reading | InputError
        try:
            result = read_bytes(data, upload.name, options, progress)
        except InputError as error:
            result = type(error)(error.message)  # without the traceback, which holds the data
        with self._lock:
            upload.result = (options, result)
            for other in self._held.values():
                if other is not upload and self._total() > MAX_READING_BYTES:
                    other.result = None
        return result

    def sweep(self, is_here: Callable[[str], bool], now: float) -> bool:
        """Drop the uploads of visitors who have gone. Says whether there were any."""
        gone = []
        with self._lock:
            for visitor, upload in self._held.items():
                if is_here(visitor):
                    upload.seen = now
                elif now - upload.seen > GRACE_SECONDS:
                    gone.append(visitor)
        for visitor in gone:
            self.drop(visitor)
        return bool(gone)

    def _total(self) -> int:
        return sum(upload.nbytes for upload in self._held.values())
