"""The error against the padding, and by sequence."""

from collections.abc import Sequence

import plotly.graph_objects as go

from seqviz.draw.charts import (
    MOST_STACKED,
    PACKED,
    PADDED,
    RED,
    figure,
    whole_ticks,
)
from seqviz.draw.shapes import colour
from seqviz.lessons.why_pack.run import Drift
from seqviz.messages import msg


def _line(
    x: Sequence[float], y: Sequence[float], name: str, ink: str, dash: str = "solid"
) -> dict[str, object]:
    line = {"color": ink, "dash": dash, "width": 2.5}
    return {"type": "scatter", "x": x, "y": y, "name": name, "line": line, "mode": "lines+markers"}


def drift_chart(result: Drift, b: int, curve: dict[int, float], language: str) -> go.Figure:
    counts, packed = list(curve), result.packed.errors[b]
    here = result.packing.batch.longest - result.packing.batch.lengths[b]
    mark = {
        "x": here,
        "y": curve[here],
        "text": msg("this batch").text(language),
        "ay": 32,
        "ax": 30,
    }
    traces = [
        _line(counts, list(curve.values()), PADDED.text(language), RED, "dash"),
        _line(counts, [packed] * len(counts), PACKED.text(language), colour(b)),
    ]
    x = msg("pad steps added to sequence {b}", b=b)
    return figure(traces, x, msg("error of `h_n`"), language, annotations=[mark])


def errors_chart(result: Drift, language: str) -> go.Figure:
    size, errors = result.packing.batch.size, result.padded.errors
    bars: dict[str, object] = {
        "type": "bar",
        "y": errors,
        "marker": {"color": [colour(b) for b in range(size)]},
        "texttemplate": "%{y:.3f}" if size <= MOST_STACKED else None,
        "textposition": "outside",
        "hovertemplate": "b=%{x}: %{y:.4f}<extra></extra>",
    }
    return figure(
        [bars],
        msg("sequence b"),
        msg("error after gathering") if result.gather else msg("error of `h_n`"),
        language,
        xaxis=whole_ticks(size),
        # Rounding noise must not fill the chart.
        yaxis={"range": [0, max(1.2 * max(errors), 0.01)]},
    )
