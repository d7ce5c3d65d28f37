"""How do I get my rows, and the right last state, back?"""

from seqviz.batch import Batch
from seqviz.core import unpacking as core
from seqviz.draw.window import choose_window
from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.settings import Settings
from seqviz.lessons.unpack.run import Unpacking, unpack
from seqviz.lessons.unpack.scene import CELLS_PER_TOKEN, unpack_scene
from seqviz.lessons.unpack.script import unpack_script


def build(batch: Batch, settings: Settings) -> Lesson[Unpacking]:
    result = unpack(
        batch,
        settings.architecture,
        batch_first=settings.batch_first,
        value=settings.fill,
        total_length=settings.total_length,
    )
    lines, script = unpack_script(result)
    window = choose_window(
        batch.lengths, CELLS_PER_TOKEN, settings.rows, settings.steps, result.rows.shape[1]
    )
    by_hand = (core.pad_packed_sequence, core.last_real_step)
    return Lesson(result, unpack_scene(result, window, lines), script, window, by_hand)
