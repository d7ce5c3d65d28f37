"""`seqviz.audit`, and its report as a notebook or a web page shows it."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from seqviz.draw.export import to_fragment
from seqviz.lessons.audit.scene import report_scene
from seqviz.tools.audit import report
from seqviz.tools.audit.run import run_audit

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>seqviz audit</title>
<style>
:root {{ color-scheme: light dark }}
body {{ max-width: 1080px; margin: 0 auto; padding: 16px; font-family: system-ui, sans-serif }}
</style>
</head>
<body><main><h1>seqviz audit</h1>{body}</main></body>
</html>
"""


class Report(report.Report):
    def to_html(self) -> str:
        """The picture and the text, as one page that needs no server and no network."""
        return _PAGE.format(body=self._repr_html_())

    def _repr_html_(self) -> str:
        picture = to_fragment(report_scene(self).as_json("en")) if self.layers else ""
        style = "white-space: pre-wrap; overflow-wrap: anywhere"
        return f'{picture}<pre style="{style}">{escape(str(self))}</pre>'


def audit(
    model: Callable[..., Any],
    samples: Iterable[Any],
    *,
    collate_fn: Callable[..., Any] | None = None,
    tolerance: float | None = None,
    alone: Callable[..., Any] | None = None,
    gradients: bool = False,
    allow: str | Iterable[str] = (),
    max_memory: float | None = None,
) -> Report:
    """Find each line where padding, or another row, changes what `model` gives a sample.

    `samples` are a few data set items of unequal length, or a `DataLoader`. What `collate_fn` makes
    of them goes to `model` as `**batch`, `*batch` or one argument. Without it, `model` gets the
    list and pads it.

    `tolerance` is the largest difference in an output to let pass; by default, only rounding.
    `alone` is the collate for a list of one sample, where `collate_fn` would pad even that.
    `gradients` also compares the parameters' gradients.
    `allow` has patterns of module names or `file:line`, whose leaks do not fail `.ok`.
    `max_memory` bounds the activations that are kept, in bytes; by default, half of what is free.
    """
    found = run_audit(
        model,
        samples,
        collate_fn,
        tolerance,
        alone=alone,
        gradients=gradients,
        allow=allow,
        max_memory=max_memory,
        shows_progress=True,
    )
    return Report(**vars(found))
