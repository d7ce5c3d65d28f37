"""The same prompts are continued four ways, and each one alone."""

from dataclasses import dataclass

import torch
from torch import Tensor

from seqviz.batch import Batch
from seqviz.core.transformer import generate, random_model
from seqviz.draw.placement import Placement
from seqviz.figures.language_model import TOLERANCE, WIDTH, embedding
from seqviz.networks.recurrent import token_vector
from seqviz.tensors.padding import pad

# The model chooses among these, so that one row's words do not depend on another's vocabulary.
WORDS = ("yet", "here", "again", "there", "too", "now", "home", "more")
NEW_TOKENS = 3
# The side of the padding, whether `position_ids` are passed, and whether positions are rotary.
WAYS = {
    "right": ("right", False, False),
    "left": ("left", False, False),
    "ids": ("left", True, False),
    "rotary": ("left", False, True),
}


@dataclass(frozen=True)
class Decoding:
    placement: Placement
    logits: Tensor  # (B, new tokens, words)
    alone: Tensor
    looked_at: list[Tensor]  # for each new token, the last column's attention
    position_ids: Tensor  # (B, columns) at the last step

    @property
    def gaps(self) -> list[list[float]]:
        """By sequence, then new token: how far the logits are from those of the prompt alone."""
        return (self.logits - self.alone).abs().amax(dim=2).tolist()

    @property
    def wrong_rows(self) -> list[int]:
        return [b for b, gaps in enumerate(self.gaps) if max(gaps) > TOLERANCE]


@dataclass(frozen=True)
class Generation:
    batch: Batch
    ways: dict[str, Decoding]


def run_generation(batch: Batch, seed: int) -> Generation:
    embed = embedding(batch, seed)
    words = torch.stack([token_vector(word, WIDTH, seed) for word in WORDS])
    models = {rotary: random_model(WIDTH, seed, rotary) for rotary in (False, True)}
    prompts = [embed(row)[None] for row in pad(batch).sequences]
    alone = {
        rotary: torch.cat(
            [generate(model, x, torch.ones(x.shape[:2]), words, NEW_TOKENS)[0] for x in prompts]
        )
        for rotary, model in models.items()
    }
    ways = {}
    for name, (side, passes_ids, rotary) in WAYS.items():
        padding = pad(batch, side=side)
        x, mask = embed(padding.padded), padding.mask.long()
        logits, looked_at, positions = generate(
            models[rotary], x, mask, words, NEW_TOKENS, passes_ids
        )
        ways[name] = Decoding(
            Placement.padded(batch.lengths, side), logits, alone[rotary], looked_at, positions
        )
    return Generation(batch, ways)
