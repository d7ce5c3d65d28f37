"""One call of a learner's function: what it returned, raised, printed and changed, and where."""

import io
import linecache
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

# Far more than three nested loops need. Unlike a time limit, it gives the same mark on any machine.
MOST_LINES = 500_000
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(torch.__file__).parent),
    str(Path(__file__).parent),
    "<frozen ",
)


@dataclass(frozen=True)
class Line:
    file: str
    number: int

    @property
    def code(self) -> str:
        """Empty where Python kept no source, as at its own prompt."""
        return linecache.getline(self.file, self.number).strip()


class Endless(BaseException):
    """Not an `Exception`, which the loop itself might catch."""


@dataclass
class Call:
    returned: object = None
    error: BaseException | None = None
    printed: str = ""
    last_line: Line | None = None  # the one that returned or raised
    forbidden: str = ""  # the operator that it should not have run
    forbidden_line: Line | None = None


def call(
    function: Callable[..., object],
    arguments: Sequence[object],
    forbidden: Sequence[str] = (),
    after_line: Callable[[Line], None] | None = None,
) -> Call:
    made, printed = Call(), io.StringIO()
    watch = _OperatorWatch(made, forbidden) if forbidden else nullcontext()
    try:
        with redirect_stdout(printed), watch, _following_lines(made, after_line):
            made.returned = function(*arguments)
    except (Exception, SystemExit, Endless) as error:
        made.error = error
        made.last_line = _first_own(reversed(list(walk_tb(error.__traceback__))))
    made.printed = printed.getvalue()
    return made


def is_same(one: object, other: object) -> bool:
    """Of two arguments."""
    if isinstance(one, torch.Tensor) and isinstance(other, torch.Tensor):
        return one.dtype == other.dtype and torch.equal(one, other)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(is_same, one, other))
    return type(one) is type(other) and one == other


def _is_own(frame: FrameType) -> bool:
    return not frame.f_code.co_filename.startswith(_LIBRARIES)


def _first_own(frames: Iterator[tuple[FrameType, int]]) -> Line | None:
    own = (Line(frame.f_code.co_filename, number) for frame, number in frames if _is_own(frame))
    return next(own, None)


class _OperatorWatch(TorchFunctionMode):
    """It sees an operator under whatever name it was imported, and in this thread only."""

    def __init__(self, made: Call, forbidden: Sequence[str]) -> None:
        super().__init__()
        self._made, self._forbidden = made, forbidden

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "").partition(".")[0].lstrip("_")
        if name in self._forbidden and not self._made.forbidden:
            self._made.forbidden = name
            self._made.forbidden_line = _first_own(walk_stack(sys._getframe()))
        return func(*args, **(kwargs or {}))


@contextmanager
def _following_lines(made: Call, after_line: Callable[[Line], None] | None) -> Iterator[None]:
    if sys.gettrace():  # a debugger is at work, and Python has room for one tracer
        yield
        return
    count = 0

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal count
        if event == "call":
            return trace if _is_own(frame) else None
        if after_line and made.last_line:
            after_line(made.last_line)
        made.last_line = Line(frame.f_code.co_filename, frame.f_lineno)
        count += 1
        if count > MOST_LINES:
            raise Endless
        return trace

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
