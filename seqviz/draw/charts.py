"""What every Plotly figure shares."""

from collections.abc import Sequence

import plotly.graph_objects as go

from seqviz.draw.shapes import NEGATIVE, POSITIVE
from seqviz.messages import Message, msg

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
    # Plotly takes pandas from `sys.modules`, and fails if another thread is still importing it.
    import pandas  # noqa: F401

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
