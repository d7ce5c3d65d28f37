"""Results drawn as scenes, Plotly figures and runnable code."""
