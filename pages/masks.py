"""My model is a CNN or a Transformer, or I have a loss: what then?"""

from seqviz.lessons.masks import CASE_NAMES, build
from seqviz.lessons.masks.convolution import stride_rule
from seqviz.lessons.masks.run import Comparison
from seqviz.lessons.masks.wording import TITLE
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.prose import say
from seqviz.ui.shell import open_page

TOPICS = {"attention": "choose_mask", "loss": "ignored_labels"}

page = open_page(TITLE)
settings = page.settings
with widgets.row():
    widgets.segments("case", msg("Layer"), CASE_NAMES)
    if settings.case == "conv":
        widgets.number("stride", "stride", inline=True)
    with controls.more():
        controls.zero_pad()
        controls.sizes()

lesson = page.lesson(build)
page.play(lesson)

with controls.results():
    if settings.case == "conv":
        assert isinstance(lesson.result, Comparison)
        say(stride_rule(lesson.result))
    elif settings.case == "attention":
        say(
            msg(
                "Mind the polarity. `attention_mask` in Hugging Face and a boolean `attn_mask` in "
                "`scaled_dot_product_attention` mark what to keep; `key_padding_mask` in "
                "`nn.MultiheadAttention` marks what to ignore. Left padding under a causal mask "
                "also leaves rows with nothing to read."
            )
        )
    page.link_to("practice", msg("Practise this"), topic=TOPICS.get(settings.case, "spot_bug"))
page.finish(lesson)
