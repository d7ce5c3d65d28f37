"""The story's two networks on one batch: the digit network, and a real LSTM."""

from dataclasses import dataclass, replace

from seqviz.batch import Batch
from seqviz.draw.window import Window
from seqviz.figures.unrolled.run import Run, network_window, run_both_ways
from seqviz.networks.choice import Choice, choose_network
from seqviz.networks.digits import MAX_DIGITS
from seqviz.networks.recurrent import DIGITS, SENTIMENT, Architecture, build_network
from seqviz.settings.table import Settings
from seqviz.tensors.packing import pack

MOST_DRAWN = 160  # the story has four runs, so it draws half as much as a page with two


@dataclass(frozen=True)
class BothWays:
    padded: Run
    packed: Run


@dataclass(frozen=True)
class Story:
    digits: BothWays | None  # None where it cannot spell a row
    lstm: BothWays
    choice: Choice  # of the LSTM
    window: Window
    b: int  # the shortest sequence, which the story follows


def run_story(batch: Batch, settings: Settings) -> Story:
    b = batch.lengths.index(min(batch.lengths))
    cell = SENTIMENT if settings.has_trained_networks else "lstm"
    choice = choose_network(batch, replace(settings.plain_lstm, cell=cell))
    packing, network = pack(batch), build_network(batch, choice.architecture)
    window = network_window(packing, network.rnn, settings.rows, settings.steps, b, MOST_DRAWN)
    x, head = network.embed(packing.padding.padded), network.head
    lstm = BothWays(
        *run_both_ways(packing, network.rnn, x, window, head=head, with_shares=not head)
    )
    if batch.longest > MAX_DIGITS:
        return Story(None, lstm, choice, window, b)

    spelling = choose_network(batch, Architecture(DIGITS))
    packing, network = pack(spelling.batch), build_network(spelling.batch, spelling.architecture)
    x = network.embed(packing.padding.padded)
    return Story(BothWays(*run_both_ways(packing, network.rnn, x, window)), lstm, choice, window, b)
