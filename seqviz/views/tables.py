"""Tables for download."""

from typing import TYPE_CHECKING

from seqviz.batch import Batch
from seqviz.lessons.batching import Comparison
from seqviz.lessons.network import Architecture
from seqviz.lessons.stepping import Stepping, step_through
from seqviz.messages import msg
from seqviz.views.scenes.epoch import MEASURES, NAMES

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_text(token: str) -> str:
    """A spreadsheet would run a cell such as =1+1; a leading apostrophe keeps it text."""
    return f"'{token}" if token.lstrip(" ").startswith(_FORMULA_STARTS) else token


def csv_bytes(frame: "pd.DataFrame") -> bytes:
    # The byte-order mark tells Excel that this is UTF-8.
    return frame.to_csv(index=False).encode("utf-8-sig")


def labelled_trace(stepping: Stepping, *, for_spreadsheet: bool = False) -> "pd.DataFrame":
    """The trace's table, with each row's token."""
    batch, frame = stepping.packing.batch, stepping.trace.to_frame()
    guard = as_text if for_spreadsheet and batch.tokens else str
    labels = [
        [guard(batch.label(b, t)[:200]) for t in range(n)] for b, n in enumerate(batch.lengths)
    ]
    places = zip(frame["sequence"].tolist(), frame["t"].tolist(), strict=True)
    frame.insert(4, "token", [labels[b][t] for b, t in places])
    return frame


def trace_csv(batch: Batch, architecture: Architecture) -> bytes:
    return csv_bytes(labelled_trace(step_through(batch, architecture), for_spreadsheet=True))


def comparison_table(comparison: Comparison, language: str) -> "pd.DataFrame":
    import pandas as pd

    def percent(share: float | None) -> float | None:
        return None if share is None else round(100 * share, 2)

    def name(measure: str, unit: str = "") -> str:
        return MEASURES[measure].text(language) + unit

    rows = [
        {
            msg("Strategy").text(language): NAMES[key].text(language),
            name("padding", " %"): percent(figures.padding_share),
            name("batches"): figures.batches,
            name("largest"): figures.largest_batch,
            name("again", " %"): percent(figures.meet_again),
        }
        for key, figures in comparison.figures.items()
    ]
    return pd.DataFrame(rows)
