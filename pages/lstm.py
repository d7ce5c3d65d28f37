"""What does the network do at each step of the packed data?"""

import streamlit as st

from seqviz.lessons.common.tokens import pass_name, quoted
from seqviz.lessons.lstm import build
from seqviz.lessons.lstm.charts import batch_heatmap, sequence_heatmap
from seqviz.lessons.lstm.equations import equations, worked
from seqviz.lessons.lstm.scene import title
from seqviz.lessons.lstm.table import labelled_trace, trace_csv
from seqviz.messages import msg, verbatim
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart, download
from seqviz.ui.prose import aside, printed, say
from seqviz.ui.shell import open_page
from seqviz.ui.state import language

TABLE_ROWS = 2_000

page = open_page(lambda settings: title(settings.cell.upper()))
settings = page.settings
with widgets.row():
    controls.cell()
    controls.layers(inline=True)
    controls.bidirectional()
    with controls.more():
        controls.sizes()
        controls.h0()

batch = page.batch
lesson = build(batch, settings)
traced = lesson.result
page.play(lesson)

with controls.results():
    aside(
        msg(
            "These numbers come from a plain loop over `batch_sizes` with the module's weights. "
            "Its largest difference from the output of `nn.{name}` is {difference:.1e}.",
            name=traced.name,
            difference=traced.difference,
        )
    )
    topics = {"equations": msg("Equations"), "heatmaps": msg("Heatmaps"), "table": msg("Table")}
    topic, tab = widgets.tabs("lstm", topics)
    b = min(settings.at_b, batch.size - 1)
    t = min(settings.at_t, batch.lengths[b] - 1)
    unit = min(settings.at_unit, settings.hidden - 1)
    row = min(settings.at_pass, len(traced.passes) - 1)
    done = traced.passes[row]

    with tab:
        if topic != "table":
            with widgets.row():
                widgets.number("at_b", msg("Sequence b"), most=batch.size - 1, inline=True)
                if topic == "equations":
                    widgets.number("at_t", msg("Step t"), most=batch.lengths[b] - 1, inline=True)
                widgets.number("at_unit", msg("Unit"), most=settings.hidden - 1, inline=True)
                if len(traced.passes) > 1:
                    names = [pass_name(each.layer, each.direction) for each in traced.passes]
                    widgets.select("at_pass", msg("Layer"), dict(enumerate(names)), row, width=190)

        if topic == "equations":
            say(
                msg(
                    "Reading {token}. Each product with W includes its bias, and ′ marks the new "
                    "state.",
                    token=quoted(batch, b, t),
                )
            )
            printed(worked(equations(traced, done, b, t, unit)))
        elif topic == "heatmaps":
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
                batch,
                settings.architecture,
            )
page.finish(lesson)
