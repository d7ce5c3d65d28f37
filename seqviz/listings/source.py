"""The source of real functions, so that the code which is shown is the code that ran."""

import inspect
from collections.abc import Callable
from functools import cache

Function = Callable[..., object]


@cache
def source_of(*functions: Function) -> str:
    return "\n\n".join(map(inspect.getsource, functions))
