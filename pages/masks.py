"""My model is a CNN or a Transformer, or I have a loss: what then?"""

from seqviz.lessons.masking import compare
from seqviz.lessons.network import Architecture
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.prose import say
from seqviz.ui.shell import open_page
from seqviz.views.mask_programs import mask_program
from seqviz.views.scenes.masks import COPIES, TITLE, jagged_figure, masks_scene, stride_rule

CASES = {
    "mean": msg("Mean pooling"),
    "max": msg("Max pooling"),
    "conv": msg("Two Conv1d layers"),
    "attention": msg("Attention"),
    "loss": msg("Loss"),
}

visit = open_page(TITLE)
settings = visit.settings
with widgets.row():
    widgets.segments("case", msg("Layer"), CASES)
    if settings.case == "conv":
        widgets.number("stride", "stride", inline=True)
    with controls.more():
        controls.zero_pad()
        controls.sizes()

architecture = Architecture(
    embedding=settings.embedding,
    hidden=settings.hidden,
    zero_pad=settings.zero_pad,
    seed=settings.seed,
)
result = compare(settings.case, visit.batch, architecture, settings.stride)
program = mask_program(result)
window = visit.window(COPIES)
visit.play(masks_scene(result, window, program.lines))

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
            visit.figure(jagged_figure(result.packing, window))
visit.finish(program.script)
