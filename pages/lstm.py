"""What does the network do at each step of the packed data?"""

import streamlit as st

from seqviz.lessons.stepping import step_through
from seqviz.messages import msg, verbatim
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart, download
from seqviz.ui.prose import aside, printed, say
from seqviz.ui.shell import open_page
from seqviz.ui.state import language
from seqviz.views.charts import batch_heatmap, sequence_heatmap
from seqviz.views.equations import equations, worked
from seqviz.views.programs import recurrent_program
from seqviz.views.scenes.recurrent import copies, pass_name, recurrent_scene, title
from seqviz.views.scenes.tokens import quoted
from seqviz.views.tables import labelled_trace, trace_csv

TABLE_ROWS = 2_000

visit = open_page(lambda settings: title(settings.cell.upper()))
settings = visit.settings
with widgets.row():
    controls.cell()
    controls.layers(inline=True)
    controls.bidirectional()
    with controls.more():
        controls.sizes()
        controls.h0()

batch = visit.batch
stepping = step_through(batch, settings.architecture)
program = recurrent_program(batch, settings.architecture)
visit.play(recurrent_scene(stepping, visit.window(copies(stepping)), program.lines))

with controls.results():
    aside(
        msg(
            "These numbers come from a plain loop over `batch_sizes` with the module's weights. "
            "Its largest difference from the output of `nn.{name}` is {difference:.1e}.",
            name=stepping.name,
            difference=stepping.difference,
        )
    )
    topics = {"equations": msg("Equations"), "heatmaps": msg("Heatmaps"), "table": msg("Table")}
    topic, tab = widgets.tabs("lstm", topics)
    b = min(settings.at_b, batch.size - 1)
    t = min(settings.at_t, batch.lengths[b] - 1)
    unit = min(settings.at_unit, settings.hidden - 1)
    row = min(settings.at_pass, len(stepping.passes) - 1)
    done = stepping.passes[row]

    with tab:
        if topic != "table":
            with widgets.row():
                widgets.number("at_b", msg("Sequence b"), most=batch.size - 1, inline=True)
                if topic == "equations":
                    widgets.number("at_t", msg("Step t"), most=batch.lengths[b] - 1, inline=True)
                widgets.number("at_unit", msg("Unit"), most=settings.hidden - 1, inline=True)
                if len(stepping.passes) > 1:
                    names = [pass_name(each.layer, each.direction) for each in stepping.passes]
                    widgets.select("at_pass", msg("Layer"), dict(enumerate(names)), row, width=190)

        if topic == "equations":
            say(
                msg(
                    "Reading {token}. Each product with W includes its bias, and ′ marks the new "
                    "state.",
                    token=quoted(batch, b, t),
                )
            )
            printed(worked(equations(stepping, done, b, t, unit)))
        elif topic == "heatmaps":
            for name in done.final:
                left, right = st.columns(2)
                with left:
                    figure = sequence_heatmap(stepping, done, name, b, language())
                    chart(figure, msg("{name} of one sequence over time", name=verbatim(name)))
                with right:
                    figure = batch_heatmap(stepping, done, name, unit, language())
                    chart(figure, msg("{name} of every sequence over time", name=verbatim(name)))
        else:
            frame = labelled_trace(stepping)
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
visit.finish(program.script)
