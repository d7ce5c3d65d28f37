"""How much harm does padding do to a real network?"""

from dataclasses import replace

from seqviz.batch import Batch
from seqviz.core import recurrence as core
from seqviz.figures.unrolled.run import network_window, run_both_ways
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.why_pack.run import Drift
from seqviz.lessons.why_pack.scene import drift_scene
from seqviz.lessons.why_pack.script import drift_script
from seqviz.networks.choice import choose_network
from seqviz.networks.recurrent import build_network
from seqviz.settings.table import Settings
from seqviz.tensors.packing import pack
from seqviz.tensors.padding import pad


def followed(batch: Batch, settings: Settings) -> int:
    shortest = batch.lengths.index(min(batch.lengths))
    return shortest if settings.follow is None else min(settings.follow, batch.size - 1)


def build(batch: Batch, settings: Settings) -> Lesson[Drift]:
    side = settings.padding_side
    choice = choose_network(batch, replace(settings.architecture, random_h0=False), side)
    packing = pack(choice.batch)
    network, b = build_network(choice.batch, choice.architecture), followed(batch, settings)
    window = network_window(packing, network.rnn, settings.rows, settings.steps, around=b)
    x = network.embed(packing.padding.padded)
    runs = run_both_ways(
        packing, network.rnn, x, window, side=side, gather=settings.gather, head=network.head
    )
    result = Drift(network, packing, pad(packing.batch, side=side), settings.gather, *runs)
    lines, script = drift_script(result)
    scene = drift_scene(result, b, window, lines, choice.notes)
    return Lesson(result, scene, script, window, (core.run_direction,), choice.files)
