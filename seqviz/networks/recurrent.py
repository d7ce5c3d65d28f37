"""The small network that the lessons run, with weights that depend on the seed alone.

`torch.manual_seed` is global, and visitors share a process. So weights come from a generator of
the call's own, in the order and distribution that the modules' constructors use. The code shown
to the learner gets the same numbers from a plain `torch.manual_seed(seed)`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import Batch, InputError
from seqviz.messages import msg, verbatim
from seqviz.networks import reviewer
from seqviz.networks.digits import digit_network
from seqviz.tools.trace.run import State

CELLS: dict[str, type[nn.RNNBase]] = {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}
DIGITS = "digits"
SENTIMENT = "sentiment"
CELL_NAMES = {SENTIMENT: msg("Reviewer"), DIGITS: msg("Digits")} | {
    key: verbatim(key.upper()) for key in CELLS
}
MAX_FEATURES = 1_024
MAX_LOOP_STEPS = 4_096  # steps × layers × directions
MAX_STATES = 300_000  # rows × steps × hidden × layers × directions


@dataclass(frozen=True)
class Architecture:
    cell: str = "lstm"
    embedding: int = 7
    hidden: int = 3
    layers: int = 1
    bidirectional: bool = False
    random_h0: bool = False
    zero_pad: bool = False  # `padding_idx`: the pad token embeds to zeros
    seed: int = 0
    # Link format 1 draws the embedding and then the network from one stream, by vocabulary.
    one_stream: bool = False

    @property
    def directions(self) -> int:
        return 2 if self.bidirectional else 1

    @property
    def passes(self) -> int:
        return self.layers * self.directions


@dataclass(frozen=True)
class Embedder:
    """Turns what was padded into float features: (...) → (..., width)."""

    width: int
    has_feature_axis: bool
    # The table has a row for each id in use, so that one large id costs nothing.
    ids: Tensor | None = None
    table: Tensor | None = None

    def __call__(self, values: Tensor) -> Tensor:
        if self.ids is not None and self.table is not None:
            return self.table[torch.searchsorted(self.ids, values.contiguous())]
        return values if self.has_feature_axis else values.unsqueeze(-1)


@dataclass(frozen=True)
class Network:
    architecture: Architecture
    embed: Embedder
    rnn: nn.RNNBase
    hx: State | None
    generator: torch.Generator  # for whatever the lesson draws next
    head: nn.Linear | None = None  # the reviewer's: from a state to the logit of "positive"


def ids_in_use(batch: Batch) -> list[int]:
    ids = {value for row in batch.values for value in row if isinstance(value, int)}
    return sorted(ids | {int(batch.pad_id)})


def seeded(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def draw_uniform(parameters: Iterable[Tensor], fan_in: float, generator: torch.Generator) -> None:
    for parameter in parameters:
        parameter.data.uniform_(-(fan_in**-0.5), fan_in**-0.5, generator=generator)


def token_vector(token: object, size: int, seed: int) -> Tensor:
    """Stands in for a trained embedding: a token keeps its vector whatever else is typed."""
    generator = torch.Generator().manual_seed(crc32(f"{seed} {token!a}".encode()))
    return torch.randn(size, generator=generator)


def embedder(batch: Batch, architecture: Architecture, generator: torch.Generator) -> Embedder:
    if not batch.is_integer:
        if (batch.features or 1) > MAX_FEATURES:
            raise InputError(
                msg(
                    "These frames have {width:,} features; the network takes at most {limit:,}.",
                    width=batch.features,
                    limit=MAX_FEATURES,
                )
            )
        return Embedder(batch.features or 1, has_feature_axis=batch.features is not None)
    ids = ids_in_use(batch)
    size, seed = architecture.embedding, architecture.seed
    if architecture.one_stream:
        table = torch.randn(len(ids), size, generator=generator)
    else:
        tokens = [batch.pad_token, *batch.vocabulary] if batch.has_own_ids else ids
        table = torch.stack([token_vector(token, size, seed) for token in tokens])
    if architecture.zero_pad:
        table[ids.index(int(batch.pad_id))] = 0
    return Embedder(size, False, torch.tensor(ids), table)


def recurrent(width: int, architecture: Architecture, generator: torch.Generator) -> nn.RNNBase:
    if architecture.cell == DIGITS:
        return digit_network(architecture.bidirectional)
    rnn = CELLS[architecture.cell](  # type: ignore[call-arg]
        input_size=width,
        hidden_size=architecture.hidden,
        num_layers=architecture.layers,
        batch_first=True,
        bidirectional=architecture.bidirectional,
    )
    draw_uniform(rnn.parameters(), architecture.hidden, generator)
    return rnn


def build_network(batch: Batch, architecture: Architecture) -> Network:
    _check_work(batch, architecture)
    generator = seeded(architecture.seed)
    if architecture.cell == SENTIMENT:
        table = reviewer.vectors_for(list(batch.vocabulary), architecture.zero_pad)
        lookup = Embedder(table.shape[1], False, torch.arange(len(table)), table)
        lstm, head = reviewer.modules()
        return Network(architecture, lookup, lstm, None, generator, head)
    embed = embedder(batch, architecture, generator)
    rnn = recurrent(embed.width, architecture, generator).requires_grad_(False)
    hx: State | None = None
    if architecture.random_h0:
        passes, hidden = architecture.passes, architecture.hidden
        if architecture.one_stream:
            h0 = torch.randn(passes, batch.size, hidden, generator=generator)
        else:  # row by row, so that one more row leaves the others as they were
            rows = [torch.randn(passes, hidden, generator=generator) for _ in batch.values]
            h0 = torch.stack(rows, dim=1)
        hx = (h0, torch.zeros_like(h0)) if architecture.cell == "lstm" else h0
    return Network(architecture, embed, rnn, hx, generator)


def hidden_of(state: State) -> Tensor:
    """`h`, whether the module keeps `h` alone or `(h, c)`."""
    return state if isinstance(state, Tensor) else state[0]


def run_packed(network: Network, packed: PackedSequence) -> tuple[PackedSequence, Tensor]:
    """`output` and `h_n` for packed ids or frames."""
    output, state = network.rnn(packed._replace(data=network.embed(packed.data)), network.hx)
    return output, hidden_of(state)


def top_layer(h_n: Tensor, directions: int) -> Tensor:
    """(B, directions × H): the last layer's final states, laid out like a row of `output`."""
    return torch.cat(list(h_n[-directions:]), dim=-1)


def differs(found: Tensor, right: Tensor) -> Tensor:
    """Where two results are further apart than float32 rounding explains."""
    if found.dtype == torch.float64:  # fine enough to tell ten digits apart
        return ~torch.isclose(found, right, rtol=1e-12, atol=1e-10)
    return ~torch.isclose(found, right, rtol=1e-4, atol=1e-5)


def _check_work(batch: Batch, architecture: Architecture) -> None:
    loop_steps = batch.longest * architecture.passes
    states = loop_steps * batch.size * architecture.hidden
    if loop_steps > MAX_LOOP_STEPS or states > MAX_STATES:
        raise InputError(
            msg(
                "This network would take {steps:,} steps and compute {states:,} state values on "
                "this batch; the limits are {max_steps:,} and {max_states:,}. Use fewer or shorter "
                "sequences, a smaller hidden size, or fewer layers.",
                steps=loop_steps,
                states=states,
                max_steps=MAX_LOOP_STEPS,
                max_states=MAX_STATES,
            )
        )
