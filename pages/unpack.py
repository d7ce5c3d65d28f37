"""How do I get my rows, and the right last state, back?"""

from seqviz.lessons.unpack import build
from seqviz.lessons.unpack.scene import (
    TITLE,
    h_n_figure,
)
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.prose import printed, say, source
from seqviz.ui.shell import open_page

page = open_page(TITLE)
settings = page.settings
with widgets.row():
    widgets.toggle("batch_first", "batch_first")
    widgets.number("fill", "padding_value", inline=True)
    widgets.number("total_length", "total_length", empty="None", inline=True)
    with (more := controls.more()):
        controls.cell()
        controls.bidirectional()
        if controls.is_real():
            controls.h0()
            controls.layers()
            controls.sizes()

lesson = page.lesson(build)
result, window = lesson.result, lesson.window
assert window is not None
if controls.stands_in(result.architecture):
    with more:
        controls.h0()
        controls.layers()
        controls.sizes()
page.play(lesson)

with controls.results():
    topics: dict[str, widgets.Label] = {
        "h_n": msg("A map of h_n"),
        "list": "unpack_sequence",
    }
    topic, tab = widgets.tabs(
        "unpack", topics, former=["round_trip"]
    )  # now the picture's last steps
    with tab:
        if topic == "h_n":
            page.figure(h_n_figure(result, window))
        else:
            say(msg("`unpack_sequence` gives a list again, in the original order and unpadded."))
            source("[piece.shape for piece in unpack_sequence(output)]")
            printed([piece.shape for piece in result.pieces()])
page.finish(lesson)
