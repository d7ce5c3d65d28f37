"""The reviewer: a small LSTM, trained packed on real reviews. docs/models.md has the method."""

import json
from dataclasses import dataclass
from functools import cache

from torch import Tensor, nn

from seqviz.batch import Batch
from seqviz.messages import Message, msg
from seqviz.networks.stored import FOLDER, PAD, UNKNOWN, spelling, stored

FILE = "reviewer.npz"
LEAST_KNOWN = 0.5  # of the tokens, for a text to count as English


def reviewer_modules(weights: dict[str, Tensor]) -> tuple[nn.LSTM, nn.Linear]:
    """The LSTM, and the layer whose sigmoid says how positive a state is."""
    hidden, width = weights["head.weight"].shape[1], weights["vectors"].shape[1]
    lstm, head = nn.LSTM(width, hidden, batch_first=True), nn.Linear(hidden, 1)
    for prefix, module in (("lstm.", lstm), ("head.", head)):
        module.load_state_dict({name: weights[prefix + name] for name in module.state_dict()})
    return lstm.requires_grad_(False), head.requires_grad_(False)


@cache
def modules() -> tuple[nn.LSTM, nn.Linear]:
    return reviewer_modules(stored(FILE)[0])


def knows(token: str) -> bool:
    return spelling(token) in stored(FILE)[1]


def is_english(batch: Batch) -> bool:
    """Whether it is whole words, of which the reviewer knows enough."""
    if not batch.has_own_ids:
        return False
    words = [token for row in batch.tokens or () for token in row if spelling(token)]
    return bool(words) and sum(map(knows, words)) >= LEAST_KNOWN * len(words)


def vectors_for(tokens: list[str], zero_pad: bool) -> Tensor:
    """The padding's vector, and then each token's."""
    weights, known = stored(FILE)
    ids = [known.get(spelling(token), known[UNKNOWN]) for token in tokens]
    table = weights["vectors"][[known[PAD], *ids]]
    if zero_pad:
        table[0] = 0
    return table


def opinion(positive: float) -> Message:
    return msg("positive") if positive > 0.5 else msg("negative")


@dataclass(frozen=True)
class Accuracy:
    """On held-out reviews, as `make models` measured it."""

    reviews: int
    sizes: list[int]  # of the batches
    stored_seed: int
    right: list[dict[str, list[int]]]  # by seed, then "packed" or the pad's vector, then size

    def shares(self, way: str) -> list[list[float]]:
        """By seed, then size."""
        return [[count / self.reviews for count in seed[way]] for seed in self.right]


@cache
def accuracy() -> Accuracy:
    return Accuracy(**json.loads((FOLDER / "accuracy.json").read_text("utf-8")))
