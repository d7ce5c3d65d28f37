"""What goes wrong if I only pad?"""

import streamlit as st

from seqviz.figures.proof import proof_scene
from seqviz.lessons.why_pack import build, followed
from seqviz.lessons.why_pack.charts import drift_chart, errors_chart
from seqviz.lessons.why_pack.run import drift_curve
from seqviz.lessons.why_pack.scene import TITLE
from seqviz.messages import msg
from seqviz.networks.recurrent import DIGITS
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart
from seqviz.ui.prose import aside, say
from seqviz.ui.shell import open_page
from seqviz.ui.state import language

page = open_page(TITLE)
settings = page.settings
with widgets.row():
    controls.cell()
    controls.bidirectional()
    with (more := controls.more()):
        widgets.toggle("gather", msg("Gather at length − 1"))
        widgets.switch("padding_side", msg("Pad on the left"), off="right", on="left")
        widgets.number("follow", msg("Sequence to follow"), empty=msg("auto"))
        if settings.cell != DIGITS:
            controls.zero_pad()
        if controls.is_real():
            controls.layers()
            controls.sizes()

lesson = page.lesson(build)
result, b = lesson.result, followed(lesson.result, settings)
architecture = result.network.architecture
if controls.stands_in(architecture):
    with more:
        controls.layers()
        controls.sizes()
page.play(lesson)

with controls.results():
    has_padding = result.padding.pad_cells > 0
    if has_padding and architecture.zero_pad:
        say(msg("A zero input is still a step: the biases and the old state move the new one."))
    if has_padding and settings.bidirectional and settings.padding_side == "right":
        say(msg("The reverse pass reads the padding first, so gathering cannot undo its effect."))
    if has_padding and settings.padding_side == "left":
        say(msg("Left padding is read first, so the real tokens start from a changed state."))

    topics = {
        "drift": msg("How far does it drift?"),
        "learning": msg("How much does it matter?"),
    }
    topic, tab = widgets.tabs("why_pack", topics, former=["cells"])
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
            cells, pads = result.padding.cells, result.padding.pad_cells
            say(
                msg(
                    "Packing also computes fewer cells: {packed:,} for {padded:,}, or {saved:.0%} "
                    "fewer. "
                    "That need not mean less time: on a CPU, packed is often slower.",
                    packed=(cells - pads) * architecture.passes,
                    padded=cells * architecture.passes,
                    saved=pads / cells,
                )
            )
            page.link_to("batching", msg("Time it on your own data"))
        else:
            page.figure(proof_scene())
page.finish(lesson)
