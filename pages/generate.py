"""Why pad on the left, and what are `position_ids` for?"""

from seqviz.lessons.generate import build
from seqviz.lessons.generate.scene import TITLE
from seqviz.messages import msg
from seqviz.ui import controls
from seqviz.ui.prose import say
from seqviz.ui.shell import open_page

page = open_page(TITLE)
lesson = page.lesson(build)
page.play(lesson)

with controls.results():
    say(
        msg(
            'With Hugging Face, set `tokenizer.padding_side = "left"` and pass the '
            "`attention_mask`. `model.generate` then works out `position_ids` for you; a plain "
            "`model(...)` call does not."
        )
    )
    page.link_to("practice", msg("Practise this"), topic="left_positions")
page.finish(lesson)
