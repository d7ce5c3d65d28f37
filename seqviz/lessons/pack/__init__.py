"""What are `data`, `batch_sizes` and the two index tensors?"""

from seqviz.batch import Batch
from seqviz.core import packing as core
from seqviz.draw.window import choose_window
from seqviz.figures.tokens import cell_cost
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.pack.scene import CELLS_PER_TOKEN, pack_scene
from seqviz.lessons.pack.script import pack_script
from seqviz.settings.table import Settings
from seqviz.tensors.packing import Packing, pack


def build(batch: Batch, settings: Settings) -> Lesson[Packing]:
    packing = pack(batch)
    lines, script = pack_script(batch)
    cost = CELLS_PER_TOKEN * cell_cost(batch)
    window = choose_window(batch.lengths, cost, settings.rows, settings.steps)
    by_hand = (core.pack_padded_sequence, core.pack_sequence)
    return Lesson(packing, pack_scene(packing, window, lines), script, window, by_hand)
