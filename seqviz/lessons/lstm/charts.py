"""Heatmaps of the states, for looking things up."""

from html import escape

import plotly.graph_objects as go
import torch
from torch.nn.utils.rnn import pad_packed_sequence

from seqviz.core.recurrence import Pass
from seqviz.draw.charts import MOST_TICKS, SIGNED, figure, whole_ticks
from seqviz.lessons.lstm.run import TracedBatch
from seqviz.messages import msg


def _heatmap(z: torch.Tensor, name: str, row: str) -> dict[str, object]:
    limit = max(float(z.nan_to_num().abs().max()), 1e-6)
    return {
        "type": "heatmap",
        "z": z.numpy(),
        "zmin": -limit,
        "zmax": limit,
        "colorscale": SIGNED,
        "colorbar": {"title": {"text": name}, "thickness": 10},
        "xgap": int(z.shape[1] <= MOST_TICKS),
        "ygap": int(z.shape[0] <= MOST_TICKS),
        "hoverongaps": False,
        "hovertemplate": f"t=%{{x}}, {row}=%{{y}}: %{{z:.3f}}<extra></extra>",
    }


def _rows(traced: TracedBatch, done: Pass, name: str) -> torch.Tensor:
    packed = traced.trace.output._replace(
        data=torch.cat([step.values[name] for step in done.steps])
    )
    return pad_packed_sequence(packed, batch_first=True, padding_value=torch.nan)[0]


def sequence_heatmap(
    traced: TracedBatch, done: Pass, name: str, b: int, language: str
) -> go.Figure:
    """Every unit of one sequence, over its tokens."""
    batch = traced.packing.batch
    length = batch.lengths[b]
    z = _rows(traced, done, name)[b, :length].T
    across: dict[str, object] = {}
    if length <= MOST_TICKS:
        # Plotly reads tags in text, and would merge repeated tokens on a category axis.
        names = [escape(batch.label(b, t)[:14], quote=False) for t in range(length)]
        across = {"tickvals": list(range(length)), "ticktext": names}
    return figure(
        [_heatmap(z.float(), name, msg("unit").text(language))],
        msg("tokens of sequence {b}", b=b),
        msg("unit"),
        language,
        height=250,
        xaxis=across,
        yaxis={"autorange": "reversed", "showgrid": False, **whole_ticks(len(z))},
    )


def batch_heatmap(
    traced: TracedBatch, done: Pass, name: str, unit: int, language: str
) -> go.Figure:
    """One unit of every sequence; a row ends where its sequence does."""
    z = _rows(traced, done, name)[..., unit]
    return figure(
        [_heatmap(z.float(), name, "b")],
        msg("time step t, for unit {unit}", unit=unit),
        msg("sequence b"),
        language,
        height=250,
        xaxis=whole_ticks(z.shape[1]),
        yaxis={"autorange": "reversed", "showgrid": False, **whole_ticks(len(z))},
    )
