"""Plotly figures for the lessons on packing and recurrence."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go
import torch
from torch.nn.utils.rnn import pad_packed_sequence

from seqviz.lessons.drift import Drift
from seqviz.lessons.packing import Packing
from seqviz.lessons.recurrence import Pass
from seqviz.lessons.stepping import Stepping
from seqviz.lessons.training import TOKENS, Training
from seqviz.messages import Message, msg
from seqviz.views.shapes import NEGATIVE, POSITIVE, colour

GREY, RED, BLUE = "#8a919c", "#e5304a", "#3f7fe0"
SIGNED = [(0, NEGATIVE), (0.5, "rgba(160,160,160,0.16)"), (1, POSITIVE)]
MOST_STACKED = 8
MOST_TICKS = 40
PADDED, PACKED = msg("padded"), msg("packed")


def figure(
    traces: Sequence[dict[str, object]],
    x: Message | str,
    y: Message | str,
    language: str,
    height: int = 290,
    **layout: dict[str, object] | object,
) -> go.Figure:
    merged: dict[str, object] = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "template": {},  # Streamlit brings the theme; Plotly's own is slow to copy
        **layout,
    }
    for axis, name in (("xaxis", x), ("yaxis", y)):
        title = name if isinstance(name, str) else name.text(language)
        extra = layout.get(axis, {})
        assert isinstance(extra, dict)
        merged[axis] = {"title": {"text": title}, "fixedrange": True, "automargin": True, **extra}
    return go.Figure(list(traces), merged)


def whole_ticks(count: int) -> dict[str, object]:
    return {"dtick": 1} if count <= 20 else {}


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


def _rows(stepping: Stepping, done: Pass, name: str) -> torch.Tensor:
    packed = stepping.trace.output._replace(data=done.values[name])
    return pad_packed_sequence(packed, batch_first=True, padding_value=torch.nan)[0]


def sequence_heatmap(stepping: Stepping, done: Pass, name: str, b: int, language: str) -> go.Figure:
    """Every unit of one sequence, over its tokens."""
    batch = stepping.packing.batch
    length = batch.lengths[b]
    z = _rows(stepping, done, name)[b, :length].T
    across: dict[str, object] = {}
    if length <= MOST_TICKS:
        # Plotly reads tags in text, and would merge repeated tokens on a category axis.
        names = [escape(batch.label(b, t)[:14], quote=False) for t in range(length)]
        across = {"tickvals": list(range(length)), "ticktext": names}
    return figure(
        [_heatmap(z, name, msg("unit").text(language))],
        msg("tokens of sequence {b}", b=b),
        msg("unit"),
        language,
        height=250,
        xaxis=across,
        yaxis={"autorange": "reversed", "showgrid": False, **whole_ticks(len(z))},
    )


def batch_heatmap(stepping: Stepping, done: Pass, name: str, unit: int, language: str) -> go.Figure:
    """One unit of every sequence; a row ends where its sequence does."""
    z = _rows(stepping, done, name)[..., unit]
    return figure(
        [_heatmap(z, name, "b")],
        msg("time step t, for unit {unit}", unit=unit),
        msg("sequence b"),
        language,
        height=250,
        xaxis=whole_ticks(z.shape[1]),
        yaxis={"autorange": "reversed", "showgrid": False, **whole_ticks(len(z))},
    )


def _line(
    x: Sequence[float], y: Sequence[float], name: str, ink: str, dash: str = "solid"
) -> dict[str, object]:
    line = {"color": ink, "dash": dash, "width": 2.5}
    return {"type": "scatter", "x": x, "y": y, "name": name, "line": line, "mode": "lines+markers"}


def drift_chart(result: Drift, b: int, curve: dict[int, float], language: str) -> go.Figure:
    counts, packed = list(curve), result.errors(result.packed)[b]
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
    size, errors = result.packing.batch.size, result.errors(result.padded)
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


def training_chart(result: Training, language: str) -> go.Figure:
    ends = [result.steps[0], result.steps[-1]]
    traces = [
        _line(result.steps, result.padded, PADDED.text(language), RED, "dash"),
        _line(result.steps, result.packed, PACKED.text(language), BLUE),
        _line(ends, [1 / TOKENS] * 2, msg("guessing").text(language), GREY, "dot"),
    ]
    axis = {"tickformat": ".0%", "range": [0, 1.05]}
    return figure(traces, msg("training step"), msg("held-out accuracy"), language, yaxis=axis)
