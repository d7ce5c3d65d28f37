"""What a trainer will do with a plan's batches.

A batch sampler is never told, so this reads it off the call stack. `make test-trainers` holds it
to the real libraries.
"""

import sys
from collections.abc import Iterator
from types import FrameType

# These take `len()` once, and end every later epoch after that many steps.
_COUNT_ONCE = ("lightning.pytorch.", "pytorch_lightning.", "transformers.trainer.")


def is_counted_once() -> bool:
    """Whether the caller runs under a trainer that needs every epoch as long as the first."""
    modules = (f"{frame.f_globals.get('__name__')}." for frame in _callers())
    return any(module.startswith(_COUNT_ONCE) for module in modules)


def processes_sharing(plan: object) -> int:
    """Among how many processes the caller deals out what `plan` gives it, as accelerate does."""
    for frame in _callers():
        if frame.f_globals.get("__name__") == "accelerate.data_loader":
            shard = frame.f_locals.get("self")
            if getattr(shard, "batch_sampler", None) is plan:
                return int(getattr(shard, "num_processes", 1))
    return 1


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        yield frame
        frame = frame.f_back
