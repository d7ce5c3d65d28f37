"""See how PyTorch pads, packs and unpacks sequences.

The names in `__all__` are the whole public API; every submodule is private. They load on first
use, so `import seqviz` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqviz.batch import InputError
    from seqviz.lessons.checking import check
    from seqviz.lessons.planning import plan_batches
    from seqviz.lessons.recurrence import trace
    from seqviz.reading import read
    from seqviz.views.figure import show

__all__ = ["InputError", "check", "plan_batches", "read", "show", "trace"]

_HOMES = {
    "InputError": "batch",
    "check": "lessons.checking",
    "plan_batches": "lessons.planning",
    "read": "reading",
    "show": "views.figure",
    "trace": "lessons.recurrence",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'seqviz' has no attribute {name!r}")
    return getattr(import_module(f"seqviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
