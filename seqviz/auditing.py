"""`seqviz.audit`, and its report as a notebook shows it."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from seqviz.draw.export import to_fragment
from seqviz.lessons.audit.scene import report_scene
from seqviz.tools.audit import report
from seqviz.tools.audit.run import run_audit


class Report(report.Report):
    def _repr_html_(self) -> str:
        picture = to_fragment(report_scene(self).as_json("en")) if self.layers else ""
        return f'{picture}<pre style="white-space: pre-wrap">{escape(str(self))}</pre>'


def audit(
    model: Callable[..., Any],
    samples: Iterable[Any],
    *,
    collate_fn: Callable[..., Any] | None = None,
    tolerance: float | None = None,
) -> Report:
    """Find each line where padding, or another row, changes what `model` gives a sample.

    `samples` are a few data set items of unequal length. What `collate_fn` makes of them goes to
    `model` as `**batch`, `*batch` or one argument. Without it, `model` gets the list and pads it.
    `tolerance` is the largest difference in an output to let pass; by default, only rounding.
    """
    return Report(**vars(run_audit(model, samples, collate_fn, tolerance)))
