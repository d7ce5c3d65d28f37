"""I cannot pack: how do I mask attention, a CNN, a mean or a loss?"""

from dataclasses import replace

from seqviz.batch import Batch
from seqviz.draw.window import choose_window
from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.settings import Settings
from seqviz.lessons.masks.run import BY_HAND, Comparison, compare
from seqviz.lessons.masks.scene import CELLS_PER_TOKEN, masks_scene
from seqviz.lessons.masks.script import mask_script


def build(batch: Batch, settings: Settings) -> Lesson[Comparison]:
    architecture = replace(settings.plain_lstm, zero_pad=settings.zero_pad)
    result = compare(settings.case, batch, architecture, settings.stride)
    lines, script = mask_script(result)
    window = choose_window(batch.lengths, CELLS_PER_TOKEN, settings.rows, settings.steps)
    return Lesson(
        result, masks_scene(result, window, lines), script, window, (BY_HAND[settings.case],)
    )
