"""I cannot pack: how do I mask attention, a CNN, a mean or a loss?"""

from dataclasses import replace

from seqviz.batch import Batch
from seqviz.core import masking
from seqviz.draw.window import choose_window
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.masks.attention import attention_scene
from seqviz.lessons.masks.convolution import convolution_scene
from seqviz.lessons.masks.loss import loss_scene
from seqviz.lessons.masks.next_token import predict_next
from seqviz.lessons.masks.pooling import pooling_scene
from seqviz.lessons.masks.run import BY_HAND, Comparison, compare
from seqviz.lessons.masks.script import mask_script
from seqviz.listings.source import Function
from seqviz.messages import msg, verbatim
from seqviz.settings.table import Settings

MOST_TOKENS, MOST_STEPS = 48, 10  # each token has a whole row of the attention matrix
FIRST_ROWS = (0, 2)
CASE_NAMES = {
    "attention": msg("Attention"),
    "conv": verbatim("Conv1d"),
    "loss": msg("Loss"),
    "mean": msg("Mean"),
    "max": msg("Max"),
}
_SCENES = {"attention": attention_scene, "conv": convolution_scene}


def build(batch: Batch, settings: Settings) -> Lesson[Comparison]:
    architecture = replace(settings.plain_lstm, zero_pad=settings.zero_pad)
    result = compare(settings.case, batch, architecture, settings.stride)
    rows = settings.rows or FIRST_ROWS
    window = choose_window(
        batch.lengths, 1, rows, settings.steps, budget=MOST_TOKENS, most_steps=MOST_STEPS
    )
    lines, script = mask_script(result, window)
    by_hand: tuple[Function, ...] = (BY_HAND[settings.case],)
    if settings.case == "loss":
        scene = loss_scene(result, predict_next(result, window), window, lines)
        by_hand += (masking.next_token_losses,)
    else:
        scene = _SCENES.get(settings.case, pooling_scene)(result, window, lines)
    return Lesson(result, scene, script, window, by_hand)
