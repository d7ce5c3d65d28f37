"""`batch_sizes` as bars."""

import plotly.graph_objects as go

from seqviz.draw.charts import BLUE, MOST_STACKED, MOST_TICKS, figure, whole_ticks
from seqviz.draw.shapes import colour
from seqviz.messages import msg
from seqviz.tensors.packing import Packing


def batch_sizes_chart(packing: Packing, language: str) -> go.Figure:
    """A few sequences are stacked in their own colours; many are one bar per step."""
    batch, sizes = packing.batch, packing.batch_sizes
    totals: dict[str, object] = {
        "type": "bar",
        "y": sizes,
        "marker": {"color": BLUE},
        "showlegend": False,
        "hovertemplate": "batch_sizes[%{x}] = %{y}<extra></extra>",
    }
    traces = [totals]
    if batch.size <= MOST_STACKED and batch.longest <= MOST_TICKS:
        totals |= {"marker": {"color": "rgba(0,0,0,0)"}, "text": sizes, "textposition": "outside"}
        traces += [
            {
                "type": "bar",
                "y": [0.94] * batch.lengths[b],
                "base": row,
                "name": f"b={b}",
                "marker": {"color": colour(b)},
                "hoverinfo": "skip",
            }
            for row, b in enumerate(packing.order)
        ]
    return figure(
        traces,
        msg("time step t"),
        "batch_sizes[t]",
        language,
        barmode="overlay",
        xaxis=whole_ticks(len(sizes)),
        yaxis={"range": [0, batch.size * 1.18], **whole_ticks(batch.size)},
    )
