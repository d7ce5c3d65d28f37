"""Plotly figures for a data set's lengths and for timings. They get aggregates only."""

import plotly.graph_objects as go

from seqviz.draw.charts import BLUE, GREY, PACKED, PADDED, RED, figure
from seqviz.lessons.batching.distribution import Distribution
from seqviz.lessons.batching.timing import Timing
from seqviz.messages import msg


def histogram(lengths: Distribution, cutoff: int, language: str) -> go.Figure:
    starts, width = lengths.edges[:-1], lengths.edges[1] - lengths.edges[0]
    bars: dict[str, object] = {
        "type": "bar",
        "x": [start + (width - 1) / 2 for start in starts],
        "y": lengths.counts,
        "width": width * 0.92,
        "marker": {"color": [BLUE if start <= cutoff else GREY for start in starts]},
        "customdata": [f"{start}–{start + width - 1}" if width > 1 else start for start in starts],
        "hovertemplate": "%{customdata}: %{y:,}<extra></extra>",
    }
    names: dict[float, list[str]] = {}
    for percent, length in lengths.percentiles.items():
        names.setdefault(length, []).append(f"p{percent}")
    upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    lines = [
        {**upright, "x0": x, "x1": x, "line": {"color": GREY, "dash": "dot", "width": 1}}
        for x in names
    ]
    if cutoff < lengths.edges[-1]:
        lines.append({**upright, "x0": cutoff + 0.5, "x1": cutoff + 0.5, "line": {"color": RED}})
    above = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    labels = [{**above, "x": x, "text": " ".join(each)} for x, each in names.items()]
    return figure(
        [bars], msg("length"), msg("sequences"), language, shapes=lines, annotations=labels
    )


def timing_chart(timing: Timing, language: str) -> go.Figure:
    passes = [msg("forward").text(language), msg("forward and backward").text(language)]
    timings = (timing.forward, timing.training)
    traces: list[dict[str, object]] = []
    for name, ink, spreads in (
        (PADDED, GREY, [timed.padded for timed in timings]),
        (PACKED, BLUE, [timed.packed for timed in timings]),
    ):
        above = [spread.high - spread.median for spread in spreads]
        below = [spread.median - spread.low for spread in spreads]
        traces.append(
            {
                "type": "bar",
                "name": name.text(language),
                "x": passes,
                "y": [spread.median for spread in spreads],
                "marker": {"color": ink},
                "error_y": {"type": "data", "array": above, "arrayminus": below},
                "texttemplate": "%{y:.1f}",
                "textposition": "auto",
                "insidetextanchor": "start",
            }
        )
    return figure(traces, "", msg("ms per batch"), language)
