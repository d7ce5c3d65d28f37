"""What goes wrong if I only pad?"""

import streamlit as st

from seqviz.lessons.why_pack import build, followed, training
from seqviz.lessons.why_pack.charts import drift_chart, errors_chart, training_chart
from seqviz.lessons.why_pack.run import drift_curve
from seqviz.lessons.why_pack.scene import TITLE
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart
from seqviz.ui.prose import aside, say
from seqviz.ui.shell import open_page
from seqviz.ui.state import language, tr
from seqviz.ui.work import on_request

page = open_page(TITLE)
settings = page.settings
with widgets.row():
    controls.zero_pad()
    widgets.toggle("gather", msg("Gather at length − 1"))
    controls.bidirectional()
    widgets.switch("padding_side", msg("Pad on the left"), off="right", on="left")
    with controls.more():
        widgets.number("follow", msg("Sequence to follow"), empty=msg("the shortest"))
        controls.cell()
        controls.layers()
        controls.sizes()

lesson = build(page.batch, settings)
result, b = lesson.result, followed(page.batch, settings)
architecture = result.network.architecture
page.play(lesson)

with controls.results():
    has_padding = result.padding.pad_cells > 0
    if has_padding and settings.zero_pad:
        say(msg("A zero input is still a step: the biases and the old state move the new one."))
    if has_padding and settings.bidirectional and settings.padding_side == "right":
        say(msg("The reverse pass reads the padding first, so gathering cannot undo its effect."))
    if has_padding and settings.padding_side == "left":
        say(msg("Left padding is read first, so the real tokens start from a changed state."))

    topics = {
        "drift": msg("How far does it drift?"),
        "cells": msg("Cells computed"),
        "learning": msg("Does it matter for learning?"),
    }
    topic, tab = widgets.tabs("why_pack", topics)
    with tab:
        if topic == "drift":
            aside(
                msg(
                    "Error: the largest difference, over the hidden units, "
                    "from the same sequence run alone."
                )
            )
            left, right = st.columns(2)
            with left:
                curve = drift_chart(result, b, drift_curve(result, b), language())
                chart(curve, msg("The error against the number of pad steps"))
            with right:
                chart(errors_chart(result, language()), msg("The error of each sequence"))
        elif topic == "cells":
            cells, pads = result.padding.cells, result.padding.pad_cells
            with widgets.row():
                st.metric(tr(msg("Padded")), f"{cells * architecture.passes:,}")
                st.metric(tr(msg("Packed")), f"{(cells - pads) * architecture.passes:,}")
                st.metric(tr(msg("Saved")), f"{pads / cells:.0%}")
            say(
                msg(
                    "A cell is one token through one layer in one direction. Fewer cells need "
                    "not mean less time: on a CPU, packed is often slower."
                )
            )
            page.link_to("batching", msg("Time it on your own data"))
        else:
            say(
                msg(
                    "Two tiny LSTMs start from the same weights and see the same batches. Each "
                    "must name the last token of a random sequence of length 1 to {longest}, "
                    "from `h_n`. Only one of them packs.",
                    longest=training.LONGEST,
                )
            )
            trained = on_request(
                msg("Train both"), settings.seed, lambda bar: training.train(settings.seed, bar)
            )
            if trained:
                chart(training_chart(trained, language()), msg("Accuracy by training step"))
                for place in (2, -1):
                    say(
                        msg(
                            "After {steps} steps: packed {packed:.0%}, padded {padded:.0%}.",
                            steps=trained.steps[place],
                            packed=trained.packed[place],
                            padded=trained.padded[place],
                        )
                    )
                aside(msg("This is one toy task and one seed. It does not predict your model."))
page.finish(lesson)
