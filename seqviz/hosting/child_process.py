"""One reading in a process of its own, which is ended when it needs too much memory or time.

A few kilobytes of gzip or xlsx can stand for gigabytes, in more ways than a reader can check for.
The child runs this module, so it imports neither Streamlit nor torch.
"""

import os
import pickle
import subprocess
import sys
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.result import Reading

Result = TypeVar("Result")

_OUT_OF_MEMORY = 3  # the child's exit status
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def read_in_child(read: Callable[[], Result], seconds: float, megabytes: int) -> tuple[Result, int]:
    """What the picklable `read()` gives, with its size in bytes, or what it raises."""
    try:
        child = subprocess.run(
            [sys.executable, "-m", __name__, str(megabytes)],
            input=pickle.dumps(read),
            stdout=subprocess.PIPE,
            timeout=seconds,
            cwd=Path(__file__).parents[2],  # a host runs seqviz without installing it
            env=os.environ | _ONE_THREAD,
        )
    except subprocess.TimeoutExpired:
        raise too_slow(seconds) from None
    # Compiled code that gets no memory aborts, which is a signal.
    if child.returncode == _OUT_OF_MEMORY or child.returncode < 0:
        raise InputError(
            msg(
                "Reading this needs more than the {megabytes} MB of memory that this shared "
                "server has free. Use a part of it, or run seqviz on your own computer.",
                megabytes=megabytes,
            )
        )
    child.check_returncode()  # a fault of ours, whose traceback is in the server's log
    result: Result | InputError = pickle.loads(child.stdout)
    if isinstance(result, InputError):
        raise result
    return result, len(child.stdout)


def too_slow(seconds: float) -> InputError:
    return InputError(
        msg(
            "Reading this takes more than the {seconds:g} seconds that this shared server "
            "allows. Use a part of it, or run seqviz on your own computer.",
            seconds=seconds,
        )
    )


class _Joined(Sequence[str]):
    """Strings in one block of memory, which is far smaller and is given back whole."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._data, self._ends = bytearray(), array("I", [0])
        for text in texts:
            self._data += text.encode()
            self._ends.append(len(self._data))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[n] for n in chosen]
        return self._data[self._ends[chosen] : self._ends[chosen + 1]].decode()


def _compact(reading: object) -> object:
    if not isinstance(reading, Reading):
        return reading
    rows = reading.sequences
    return replace(
        reading,
        sequences=None if rows is None else replace(rows, texts=_Joined(rows.texts)),
        tags=_Joined(reading.tags),
    )


def _limit_memory(megabytes: int) -> None:
    """What the interpreter holds counts, and address space that it only reserved does not."""
    if sys.platform == "linux":
        import resource

        _, resident, shared, _, _, reserved, _ = map(
            int, Path("/proc/self/statm").read_text().split()
        )
        limit = megabytes * 10**6 + (reserved - resident + shared) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _lacked_memory(error: BaseException | None) -> bool:
    """Libraries and threads fail to start without it, which a reader may call a damaged file."""
    return error is not None and (
        isinstance(error, MemoryError | ImportError | SystemError)
        or "can't start new thread" in error.args
        or _lacked_memory(error.__context__)
    )


def _serve(megabytes: int) -> int:
    answer, sys.stdout = sys.stdout.buffer, sys.stderr  # some libraries print
    _limit_memory(megabytes)
    try:
        pickle.dump(_compact(pickle.load(sys.stdin.buffer)()), answer, pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        if _lacked_memory(error):
            return _OUT_OF_MEMORY
        if not isinstance(error, InputError):
            raise
        pickle.dump(error, answer)
    answer.flush()
    return 0


if __name__ == "__main__":
    from seqviz.hosting import child_process  # so that what is pickled is not of `__main__`

    sys.exit(child_process._serve(int(sys.argv[1])))
