"""What the caller asks of an audit, checked."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from numbers import Real
from pathlib import PurePath
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.memory import default_limit
from seqviz.tools.audit.report import Leak


@dataclass(frozen=True)
class Options:
    tolerance: float | None
    alone: Callable[..., Any] | None
    gradients: bool
    allow: tuple[str, ...]
    max_memory: int

    @classmethod
    def of(
        cls, tolerance: Any, alone: Any, gradients: Any, allow: Any, max_memory: Any
    ) -> "Options":
        if tolerance is not None and not (
            isinstance(tolerance, Real) and 0 <= float(tolerance) < math.inf
        ):
            raise InputError(msg("`tolerance` must be a number, 0 or more."))
        if not (alone is None or callable(alone)):
            raise InputError(msg("`alone` must be a collate function that does not pad."))
        if not isinstance(gradients, bool):
            raise InputError(msg("`gradients` must be `True` or `False`."))
        is_several = isinstance(allow, Iterable) and not isinstance(allow, str)
        patterns = tuple(allow) if is_several else (allow,)
        if not all(isinstance(pattern, str) for pattern in patterns):
            raise InputError(
                msg('`allow` takes patterns such as `"encoder.*.conv"` or `"model.py:18"`.')
            )
        if max_memory is not None and not (
            isinstance(max_memory, Real) and 1 <= float(max_memory) < math.inf
        ):
            raise InputError(msg("`max_memory` must be a number of bytes, such as `4e9`."))
        limit = default_limit() if max_memory is None else int(float(max_memory))
        tolerance = None if tolerance is None else float(tolerance)
        return cls(tolerance, alone, gradients, patterns, limit)


def names(pattern: str, leak: Leak) -> bool:
    """Whether a pattern of `allow` fits its module, one that holds it, or its file and line."""
    parts = leak.module.split(".") if leak.module else []
    modules = [".".join(parts[:n]) for n in range(1, len(parts) + 1)]
    modules += [f"{leak.model}.{module}" for module in modules]
    folders = PurePath(leak.file).parts
    places = [f"{PurePath(*folders[n:]).as_posix()}:{leak.line}" for n in range(len(folders))]
    return any(fnmatchcase(name, pattern) for name in (*modules, *places))
