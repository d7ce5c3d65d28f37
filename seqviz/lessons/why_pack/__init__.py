"""How much harm does padding do to a real network?"""

from dataclasses import replace

from seqviz.batch import Batch
from seqviz.core import recurrence as core
from seqviz.figures.unrolled.run import network_window, run_both_ways
from seqviz.figures.unrolled.steps import most_moved
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.why_pack.run import Drift
from seqviz.lessons.why_pack.scene import drift_scene
from seqviz.lessons.why_pack.script import drift_script
from seqviz.networks.choice import choose_network
from seqviz.networks.recurrent import build_network
from seqviz.settings.table import Settings
from seqviz.tensors.packing import pack
from seqviz.tensors.padding import pad


def followed(result: Drift, settings: Settings) -> int:
    """Unless the learner chooses, it is the one that the verdict names."""
    run = result.padded
    if settings.follow is None and run.head and run.wrong_rows:
        return most_moved(run)
    return _asked_for(result.packing.batch, settings)


def _asked_for(batch: Batch, settings: Settings) -> int:
    shortest = batch.lengths.index(min(batch.lengths))
    return shortest if settings.follow is None else min(settings.follow, batch.size - 1)


def build(batch: Batch, settings: Settings) -> Lesson[Drift]:
    side = settings.padding_side
    wanted = replace(settings.architecture, random_h0=False)
    choice = choose_network(batch, wanted, side, trained=settings.has_trained_networks)
    packing = pack(choice.batch)
    network, b = build_network(choice.batch, choice.architecture), _asked_for(batch, settings)
    window = network_window(packing, network.rnn, settings.rows, settings.steps, around=b)
    x = network.embed(packing.padding.padded)
    runs = run_both_ways(
        packing, network.rnn, x, window, side=side, gather=settings.gather, head=network.head
    )
    result = Drift(network, packing, pad(packing.batch, side=side), settings.gather, *runs)
    lines, script = drift_script(result)
    scene = drift_scene(result, followed(result, settings), window, lines, choice.notes)
    return Lesson(result, scene, script, window, (core.run_direction,), choice.files)
