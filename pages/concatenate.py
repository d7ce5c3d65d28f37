"""What does "packing" mean for a language model?"""

from seqviz.lessons.concatenate import build
from seqviz.lessons.concatenate.scene import TITLE
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.prose import say
from seqviz.ui.shell import open_page

page = open_page(TITLE)
widgets.number("row_length", msg("Tokens in a row"), empty=msg("auto"), inline=True)
lesson = page.lesson(build)
page.play(lesson)

with controls.results():
    say(
        msg(
            "In Hugging Face, `DataCollatorWithFlattening` makes `input_ids`, `position_ids` and "
            "`labels`. It makes no mask, and gives `cu_seq_lens_q` only with "
            "`return_flash_attn_kwargs=True`. GPT-2 and Llama find the blocks from "
            "`position_ids`, but only with `use_cache=False` and no `attention_mask`; otherwise "
            "they read across, in silence."
        )
    )
    page.link_to("batching", msg("How many rows does my data set need?"))
    page.link_to("practice", msg("Practise this"), topic="row_labels")
page.finish(lesson)
