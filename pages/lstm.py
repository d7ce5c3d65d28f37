"""What does the network do at each step, forward and backward?"""

from functools import partial

import streamlit as st

from seqviz.figures.features import features_scene
from seqviz.figures.tokens import pass_name
from seqviz.lessons.lstm import build
from seqviz.lessons.lstm.charts import batch_heatmap, sequence_heatmap
from seqviz.lessons.lstm.scene import title
from seqviz.lessons.lstm.table import labelled_trace, trace_csv
from seqviz.messages import msg, verbatim
from seqviz.networks.recurrent import DIGITS, SENTIMENT
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart, download
from seqviz.ui.prose import aside
from seqviz.ui.shell import open_page
from seqviz.ui.state import language

TABLE_ROWS = 2_000
MODULES = {DIGITS: "RNN", SENTIMENT: "LSTM"}

page = open_page(lambda settings: title(MODULES.get(settings.cell, settings.cell.upper())))
settings = page.settings
raw_ids = partial(widgets.toggle, "raw_ids", msg("Raw ids"))


def network_controls() -> None:
    with controls.more():
        if not settings.raw_ids:
            raw_ids()
        controls.layers()
        controls.sizes()
        controls.h0()


with (above := widgets.row()):
    controls.cell()
    controls.bidirectional()
    if settings.raw_ids:  # a mistake that is on must be in sight
        raw_ids()
    if controls.is_real():
        network_controls()

lesson = page.lesson(build)
traced, window = lesson.result, lesson.window
assert window is not None
if controls.stands_in(traced.network.architecture):
    with above:
        network_controls()
page.play(lesson)

with controls.results():
    topics = {
        "features": msg("From ids to vectors"),
        "heatmaps": msg("Heatmaps"),
        "table": msg("Table"),
    }
    # Released links name a tab of equations, which are now inside each cell.
    topic, tab = widgets.tabs("lstm", topics, former=["equations"])
    with tab:
        if topic == "features":
            page.figure(features_scene(traced.packing, traced.network, window))
        elif topic == "heatmaps":
            passes, size = traced.passes, traced.packing.batch.size
            hidden = traced.network.rnn.hidden_size
            b, unit = min(settings.at_b, size - 1), min(settings.at_unit, hidden - 1)
            row = min(settings.at_pass, len(passes) - 1)
            done = passes[row]
            with widgets.row():
                widgets.number("at_b", msg("Sequence b"), most=size - 1, inline=True)
                widgets.number("at_unit", msg("Unit"), most=hidden - 1, inline=True)
                if len(passes) > 1:
                    names = [pass_name(each.layer, each.direction) for each in passes]
                    widgets.select("at_pass", msg("Layer"), dict(enumerate(names)), row, width=190)
            for name in done.final:
                left, right = st.columns(2)
                with left:
                    figure = sequence_heatmap(traced, done, name, b, language())
                    chart(figure, msg("{name} of one sequence over time", name=verbatim(name)))
                with right:
                    figure = batch_heatmap(traced, done, name, unit, language())
                    chart(figure, msg("{name} of every sequence over time", name=verbatim(name)))
        else:
            frame = labelled_trace(traced)
            st.dataframe(frame.head(TABLE_ROWS), hide_index=True)
            if len(frame) > TABLE_ROWS:
                aside(msg("The first {n:,} of {total:,} rows.", n=TABLE_ROWS, total=len(frame)))
            download(
                "trace",
                msg("The whole trace as CSV"),
                "seqviz_trace.csv",
                trace_csv,
                page.batch,
                settings,
            )
page.finish(lesson)
