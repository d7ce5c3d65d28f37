"""What goes wrong with a batch of unequal sequences, and how does packing mend it?"""

from seqviz.lessons.walkthrough import build
from seqviz.lessons.walkthrough.scene import TITLE
from seqviz.ui.shell import open_page
from seqviz.ui.sidebar import invite_typing

page = open_page(TITLE)
invite_typing()
lesson = page.lesson(build)
page.play(lesson)
page.finish(lesson)
