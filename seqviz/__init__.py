"""See how PyTorch pads, packs and unpacks sequences.

The names in `__all__` are the whole public API; every submodule is private. They load on first
use, so `import seqviz` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqviz.auditing import audit
    from seqviz.batch import InputError
    from seqviz.exercises.task import exercise
    from seqviz.measuring import measure
    from seqviz.notebook import show
    from seqviz.reading import read
    from seqviz.tools.check.call import check
    from seqviz.tools.plan_batches.plan import plan_batches
    from seqviz.tools.trace.run import trace

__all__ = [
    "InputError",
    "audit",
    "check",
    "exercise",
    "measure",
    "plan_batches",
    "read",
    "show",
    "trace",
]

_HOMES = {
    "InputError": "batch",
    "audit": "auditing",
    "check": "tools.check.call",
    "exercise": "exercises.task",
    "measure": "measuring",
    "plan_batches": "tools.plan_batches.plan",
    "read": "reading",
    "show": "notebook",
    "trace": "tools.trace.run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'seqviz' has no attribute {name!r}")
    return getattr(import_module(f"seqviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
