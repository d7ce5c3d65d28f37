"""What happens to my sequences, start to finish?"""

from seqviz.batch import Batch
from seqviz.core import packing as core
from seqviz.draw.window import choose_window
from seqviz.lessons.common.code import network_lines, packed_run_lines, padding_lines, with_script
from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.network import build_network, run_packed
from seqviz.lessons.common.packing import Packing, pack
from seqviz.lessons.common.settings import Settings
from seqviz.lessons.walkthrough.scene import CELLS_PER_TOKEN, walkthrough_scene


def build(batch: Batch, settings: Settings) -> Lesson[Packing]:
    architecture, packing = settings.plain_lstm, pack(batch)
    output, _ = run_packed(build_network(batch, architecture), packing.packed)
    lines = dict(zip(("list", "pad"), padding_lines(batch), strict=True))
    lines |= packed_run_lines(batch, architecture)
    lines["unpack"] = "unpacked, _ = pad_packed_sequence(output, batch_first=True)"
    _, script = with_script(
        batch,
        network_lines(batch, architecture),
        lines,
        "print(packed.batch_sizes)\nprint(unpacked[..., 0])",
    )
    window = choose_window(batch.lengths, CELLS_PER_TOKEN, settings.rows, settings.steps)
    scene = walkthrough_scene(packing, output, window, lines)
    return Lesson(packing, scene, script, window, (core.pack_padded_sequence,))
