"""`seqviz.measure`: how much of a loader's epoch is padding."""

from collections.abc import Iterable
from typing import Any

from seqviz.measuring.epoch import read_epoch
from seqviz.measuring.report import Measurement
from seqviz.tools.plan_batches.plan import whole_number


def measure(loader: Iterable[Any], *, batches: int | None = None) -> Measurement:
    """Go through a `DataLoader` once, or through its first `batches`, and count the padding.

    The result has `.padding`, the share of all cells, and `.lengths`. It prints how the lengths
    were found and what each strategy of `plan_batches` would save, and is a picture in a notebook.

    Raises `InputError` if the batches do not show their lengths.
    """
    most = None if batches is None else whole_number("batches", batches, least=1)
    return Measurement(read_epoch(loader, most))
