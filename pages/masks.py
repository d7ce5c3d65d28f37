"""My model is a CNN or a Transformer, or I have a loss: what then?"""

from seqviz.lessons.masks import build
from seqviz.lessons.masks.scene import TITLE, jagged_figure, stride_rule
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.prose import say
from seqviz.ui.shell import open_page

CASES = {
    "mean": msg("Mean pooling"),
    "max": msg("Max pooling"),
    "conv": msg("Two Conv1d layers"),
    "attention": msg("Attention"),
    "loss": msg("Loss"),
}

page = open_page(TITLE)
settings = page.settings
with widgets.row():
    widgets.segments("case", msg("Layer"), CASES)
    if settings.case == "conv":
        widgets.number("stride", "stride", inline=True)
    with controls.more():
        controls.zero_pad()
        controls.sizes()

lesson = build(page.batch, settings)
result, window = lesson.result, lesson.window
assert window is not None
page.play(lesson)

with controls.results():
    if settings.case == "conv":
        say(stride_rule(result))
    elif settings.case == "attention":
        say(
            msg(
                "Mind the polarity. `attention_mask` in Hugging Face and a boolean `attn_mask` in "
                "`scaled_dot_product_attention` mark what to keep; `key_padding_mask` in "
                "`nn.MultiheadAttention` marks what to ignore."
            )
        )
    if fold := widgets.fold(
        "jagged", msg("How does this differ from cu_seqlens and jagged tensors?")
    ):
        with fold:
            page.figure(jagged_figure(result.packing, window))
page.finish(lesson)
