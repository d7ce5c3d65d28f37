"""What happens to my sequences, start to finish?"""

from seqviz.lessons.walkthrough import build
from seqviz.lessons.walkthrough.scene import TITLE
from seqviz.ui import controls
from seqviz.ui.shell import open_page

page = open_page(TITLE)
picture = controls.picture()
with controls.more():
    controls.sizes()

with picture:
    lesson = build(page.batch, page.settings)
    page.play(lesson)
page.finish(lesson)
