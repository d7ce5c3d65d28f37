"""Every gate and state, with its token."""

from typing import TYPE_CHECKING

from seqviz.batch import Batch
from seqviz.draw.tables import as_text, csv_bytes
from seqviz.lessons.lstm import build
from seqviz.lessons.lstm.run import TracedBatch
from seqviz.settings.table import Settings

if TYPE_CHECKING:
    import pandas as pd


def labelled_trace(traced: TracedBatch, *, for_spreadsheet: bool = False) -> "pd.DataFrame":
    """The trace's table, with each row's token."""
    batch, frame = traced.packing.batch, traced.trace.to_frame()
    guard = as_text if for_spreadsheet and batch.tokens else str
    labels = [
        [guard(batch.label(b, t)[:200]) for t in range(n)] for b, n in enumerate(batch.lengths)
    ]
    places = zip(frame["sequence"].tolist(), frame["t"].tolist(), strict=True)
    frame.insert(4, "token", [labels[b][t] for b, t in places])
    return frame


def trace_csv(batch: Batch, settings: Settings) -> bytes:
    return csv_bytes(labelled_trace(build(batch, settings).result, for_spreadsheet=True))
