"""What does the network do at each step?"""

from seqviz.batch import Batch
from seqviz.core import recurrence as core
from seqviz.draw.window import choose_window
from seqviz.lessons.common.code import network_lines, packed_run_lines, padding_lines, with_script
from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.settings import Settings
from seqviz.lessons.lstm.run import TracedBatch, trace_batch
from seqviz.lessons.lstm.scene import copies, recurrent_scene


def build(batch: Batch, settings: Settings) -> Lesson[TracedBatch]:
    architecture = settings.architecture
    traced = trace_batch(batch, architecture)
    before = [*padding_lines(batch), "", *network_lines(batch, architecture)]
    lines, script = with_script(batch, before, packed_run_lines(batch, architecture), "print(h_n)")
    window = choose_window(batch.lengths, copies(traced), settings.rows, settings.steps)
    by_hand = (core.CELLS[traced.rnn.mode], core.run_direction)
    return Lesson(traced, recurrent_scene(traced, window, lines), script, window, by_hand)
