"""How does a ragged list become a rectangle?"""

from seqviz.batch import Batch
from seqviz.core import padding as core
from seqviz.draw.window import choose_window
from seqviz.figures.as_given import add_as_given
from seqviz.figures.tokens import cell_cost
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.pad.scene import CELLS_PER_TOKEN, pad_scene
from seqviz.lessons.pad.script import pad_script
from seqviz.settings.table import Settings
from seqviz.tensors.padding import Padding, pad


def build(batch: Batch, settings: Settings) -> Lesson[Padding]:
    padding = pad(
        batch,
        batch_first=settings.batch_first,
        value=settings.padding_value,
        side=settings.padding_side,
    )
    lines, script = pad_script(padding, settings.plain_lstm)
    cost = CELLS_PER_TOKEN * cell_cost(batch)
    window = choose_window(batch.lengths, cost, settings.rows, settings.steps)
    by_hand = (core.pad_sequence, core.length_mask, core.unpad_sequence)
    scene = pad_scene(padding, window, lines)
    add_as_given(scene, batch)
    return Lesson(padding, scene, script, window, by_hand)
