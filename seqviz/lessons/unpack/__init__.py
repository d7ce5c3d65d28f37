"""How do I get my rows, and the right last state, back?"""

from seqviz.batch import Batch
from seqviz.core import unpacking as core
from seqviz.draw.window import choose_window
from seqviz.figures.tokens import cell_cost
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.unpack.round_trip import add_round_trip
from seqviz.lessons.unpack.run import Unpacking, unpack
from seqviz.lessons.unpack.scene import CELLS_PER_TOKEN, unpack_scene
from seqviz.lessons.unpack.script import unpack_script
from seqviz.messages import msg
from seqviz.networks.choice import choose_network
from seqviz.settings.table import Settings

_PERCENTAGES = msg(
    "Each state is a vector, drawn as how positive the reviewer finds it. A hatched one is "
    "`padding_value` throughout."
)


def build(batch: Batch, settings: Settings) -> Lesson[Unpacking]:
    choice = choose_network(batch, settings.architecture, trained=settings.has_trained_networks)
    result = unpack(
        choice.batch,
        choice.architecture,
        batch_first=settings.batch_first,
        value=settings.fill,
        total_length=settings.total_length,
    )
    lines, script = unpack_script(result)
    read = result.packing.batch
    window = choose_window(
        read.lengths,
        CELLS_PER_TOKEN * cell_cost(read),
        settings.rows,
        settings.steps,
        result.rows.shape[1],
    )
    scene = unpack_scene(result, window, lines)
    add_round_trip(scene, result.packing, window)
    scene.notes = (*[_PERCENTAGES] * bool(result.head), *choice.notes)
    by_hand = (core.pad_packed_sequence, core.last_real_step)
    return Lesson(result, scene, script, window, by_hand, choice.files)
