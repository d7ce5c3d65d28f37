"""How much harm does padding do to a real network?"""

from dataclasses import replace

from seqviz.batch import Batch
from seqviz.core import recurrence as core
from seqviz.lessons.common.digits import digit_notes
from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.network import build_network, input_for
from seqviz.lessons.common.packing import pack
from seqviz.lessons.common.padding import pad
from seqviz.lessons.common.settings import Settings
from seqviz.lessons.common.unrolled.run import network_window, run_both_ways
from seqviz.lessons.why_pack.run import Drift
from seqviz.lessons.why_pack.scene import drift_scene
from seqviz.lessons.why_pack.script import drift_script


def followed(batch: Batch, settings: Settings) -> int:
    shortest = batch.lengths.index(min(batch.lengths))
    return shortest if settings.follow is None else min(settings.follow, batch.size - 1)


def build(batch: Batch, settings: Settings) -> Lesson[Drift]:
    architecture, side = replace(settings.architecture, random_h0=False), settings.padding_side
    packing = pack(input_for(batch, architecture, side))
    network, b = build_network(packing.batch, architecture), followed(batch, settings)
    window = network_window(packing, network.rnn, settings.rows, settings.steps, around=b)
    x = network.embed(packing.padding.padded)
    runs = run_both_ways(packing, network.rnn, x, window, side=side, gather=settings.gather)
    result = Drift(network, packing, pad(packing.batch, side=side), settings.gather, *runs)
    lines, script = drift_script(result)
    scene = drift_scene(result, b, window, lines, digit_notes(batch, packing.batch))
    return Lesson(result, scene, script, window, (core.run_direction,))
