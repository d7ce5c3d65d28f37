"""On which line of a model does the padding get in?"""

from seqviz.lessons.audit import MODEL_NAMES, build
from seqviz.lessons.audit.scene import TITLE
from seqviz.lessons.audit.script import THREE_LINES
from seqviz.messages import msg
from seqviz.tools.audit.report import RETRAIN
from seqviz.ui import controls, widgets
from seqviz.ui.prose import heading, say, source
from seqviz.ui.shell import open_page

page = open_page(TITLE)
widgets.segments("model", msg("Model"), MODEL_NAMES, restarts=True)
lesson = page.lesson(build)
page.play(lesson)

with controls.results():
    heading(msg("Audit your own model"))
    say(
        msg(
            "This app never runs your code. With seqviz installed and imported, these lines name "
            "each leak's file and line, its cause and a fix."
        )
    )
    source(THREE_LINES, key="three_lines")
    say(RETRAIN)
page.finish(lesson, title=msg("The comparison in plain PyTorch"))
