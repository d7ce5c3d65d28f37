"""The story's two networks on one batch: the digit network, and a real LSTM."""

from dataclasses import dataclass

from seqviz.batch import Batch
from seqviz.draw.window import Window
from seqviz.figures.unrolled.run import Run, network_window, run_both_ways
from seqviz.networks.recurrent import DIGITS, Architecture, build_network, input_for
from seqviz.settings.table import Settings
from seqviz.tensors.packing import pack


@dataclass(frozen=True)
class BothWays:
    padded: Run
    packed: Run
    window: Window


@dataclass(frozen=True)
class Story:
    digits: BothWays
    lstm: BothWays
    b: int  # the shortest sequence, which the story follows


def run_story(batch: Batch, settings: Settings) -> Story:
    b = batch.lengths.index(min(batch.lengths))

    def both_ways(architecture: Architecture) -> BothWays:
        packing = pack(input_for(batch, architecture))
        network = build_network(packing.batch, architecture)
        # The story has four runs, so it draws half as much as a page with two.
        window = network_window(packing, network.rnn, settings.rows, settings.steps, b, most=160)
        x = network.embed(packing.padding.padded)
        return BothWays(*run_both_ways(packing, network.rnn, x, window), window)

    lstm = both_ways(settings.plain_lstm)
    return Story(both_ways(Architecture(DIGITS, hidden=1)), lstm, b)
