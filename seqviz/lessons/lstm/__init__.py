"""What does the network do at each step, forward and backward?"""

from dataclasses import replace
from pathlib import Path

from torch import Tensor

from seqviz.batch import Batch
from seqviz.core import recurrence as core
from seqviz.figures.unrolled.run import network_window, run_both_ways
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.lstm.run import TracedBatch, as_floats
from seqviz.lessons.lstm.scene import network_scene, raw_ids_note
from seqviz.lessons.lstm.script import OWN_MODULE, network_script
from seqviz.messages import msg
from seqviz.networks.choice import Choice, choose_network
from seqviz.networks.recurrent import Network, build_network
from seqviz.settings.table import Settings
from seqviz.tensors.packing import Packing, pack


def build(
    batch: Batch, settings: Settings, own: tuple[Packing, Network, Tensor] | None = None
) -> Lesson[TracedBatch]:
    """`own` is a notebook's packing, module and padded features, in place of the lesson's."""
    if own:
        packing, network, x = own
        lines, script, notes, is_raw = OWN_MODULE, "", [], False
        files: tuple[Path, ...] = ()
    else:
        choice = choose_network(batch, settings.architecture, trained=settings.has_trained_networks)
        if settings.raw_ids and choice.files:
            why = msg("The reviewer takes no raw ids, so this is an untrained LSTM.")
            choice = Choice(replace(settings.architecture, cell="lstm"), batch, (why,))
        is_raw = settings.raw_ids and choice.batch.is_integer
        packing = pack(as_floats(choice.batch) if is_raw else choice.batch)
        network = build_network(packing.batch, choice.architecture)
        x = network.embed(packing.padding.padded)
        lines, script = network_script(packing.batch, network.architecture)
        notes, files = list(choice.notes), choice.files
    rnn = network.rnn
    window = network_window(packing, rnn, settings.rows, settings.steps)
    unit = min(settings.at_unit, rnn.hidden_size - 1)
    runs = run_both_ways(
        packing, rnn, x, window, hx=network.hx, unit=unit, head=network.head, with_backward=True
    )
    traced = TracedBatch(packing, network, x, *runs)
    notes += [raw_ids_note(traced)] if is_raw else []
    at = (settings.at_pass, settings.at_b, settings.at_t)
    scene = network_scene(traced, window, lines, at, unit, notes)
    return Lesson(traced, scene, script, window, (core.CELLS[rnn.mode], core.run_direction), files)
