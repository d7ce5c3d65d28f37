"""A hosted server's budget of memory: what a reading may use, and what visitors may leave here."""

import mmap
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast
from weakref import WeakKeyDictionary

from seqviz.batch import InputError
from seqviz.hosting.child_process import Result, read_in_child, too_slow
from seqviz.hosting.tuning import is_hosted, release_memory
from seqviz.messages import msg
from seqviz.reading.limits import MAX_PASTED_BYTES
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.texts import Uncounted, counted
from seqviz.subwords import TOKENIZERS

MB = 10**6
BUDGET = int(os.environ.get("SEQVIZ_MEMORY_MB", "580")) * MB  # Community Cloud promises 690
MOST_KEPT = BUDGET // 10
ALWAYS_KEPT = 100_000  # so that a few large files do not shut a class's small ones out
LEAST_FOR_READING = 70 * MB  # enough for any 1 MB of text; the interpreter takes 20
READING_SECONDS = 4
NO_ROOM = msg(
    "This shared server holds as much of its visitors' data as it can. Use a smaller part, give "
    "it again in a few minutes, or run seqviz on your own computer."
)

_kept: WeakKeyDictionary[object, int] = WeakKeyDictionary()
_lock = threading.Lock()


def keep(holder: object, size: int) -> bool:
    """Counts `size` bytes for as long as `holder` lives, if there is room for them."""
    with _lock:
        _kept.pop(holder, None)
        if is_hosted() and size > ALWAYS_KEPT and sum(_kept.values()) + size > MOST_KEPT:
            release_memory()  # visitors who have left may be waiting for a collection
            if sum(_kept.values()) + size > MOST_KEPT:
                return False
        _kept[holder] = size
        return True


def has_room_for(megabytes: int) -> bool:
    """Whether a job in this process may take so much. On one's own computer, it always may."""
    return not is_hosted() or _resident() + megabytes * MB <= BUDGET


def read_in_budget(read: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    """Call it in a `turn`, so that no other large job counts on the same free memory."""
    call = partial(read, *arguments, **options)
    if not is_hosted():
        return call()
    release_memory()
    allowed = max(BUDGET - _resident(), LEAST_FOR_READING)
    result, size = read_in_child(call, READING_SECONDS, allowed // MB)
    if not isinstance(result, Reading):
        return result
    reading = counted(result, _Deadline())
    if not keep(reading, size):
        raise InputError(NO_ROOM)
    return cast(Result, reading)


def for_budget(options: Options) -> Options:
    """The options of a reading for `read_in_budget`. Built again in the child, a tokenizer would
    take all the memory that a busy server has free, so the tokens are counted here."""
    is_later = is_hosted() and options.unit in TOKENIZERS
    return replace(options, unit=Uncounted(options.unit)) if is_later else options


class _Deadline:
    """Ends the counting of tokens when its time is up, but never within the first megabyte."""

    def __init__(self) -> None:
        self._end, self._characters = time.monotonic() + READING_SECONDS, 0

    def __call__(self, piece: str) -> None:
        self._characters += len(piece)
        if self._characters > MAX_PASTED_BYTES and time.monotonic() > self._end:
            raise too_slow(READING_SECONDS)


def _resident() -> int:
    if sys.platform != "linux":  # where a reading's memory has no cap either
        return 0
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
