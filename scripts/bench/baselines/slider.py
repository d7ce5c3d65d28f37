"""TracedBatch the usual Streamlit way: a slider reruns the script, which redraws three charts."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

rows, steps = int(st.query_params["rows"]), int(st.query_params["steps"])
t = st.slider("t", 0, steps - 1)
for number, column in enumerate(st.columns(3)):
    z = np.random.default_rng(number).integers(1, 99, (rows, steps)) * (np.arange(steps) <= t)
    figure = go.Figure(go.Heatmap(z=z, texttemplate="%{z}"), {"title": {"text": f"step {t}"}})
    column.plotly_chart(figure, key=f"chart{number}")
