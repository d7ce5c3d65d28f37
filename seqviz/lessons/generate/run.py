"""The same prompts are continued in every way, and each one alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from seqviz.batch import Batch
from seqviz.core.transformer import Generated
from seqviz.draw.placement import Placement
from seqviz.lessons.generate.code import learned_positions, rotary_positions
from seqviz.networks.language_model import TOLERANCE, LanguageModel

NEW_TOKENS = 3


@dataclass(frozen=True)
class Way:
    variable: str  # in the code
    side: str
    has_position_ids: bool = False
    is_rotary: bool = False


WAYS = {
    "right": Way("right", "right"),
    "left": Way("left", "left"),
    "ids": Way("with_ids", "left", has_position_ids=True),
    "rotary": Way("rotary", "left", is_rotary=True),
    "right_ids": Way("right_with_ids", "right", has_position_ids=True),
    "right_rotary": Way("rotary_right", "right", is_rotary=True),
    "right_ids_rotary": Way("rotary_right_ids", "right", has_position_ids=True, is_rotary=True),
    "ids_rotary": Way("rotary_ids", "left", has_position_ids=True, is_rotary=True),
}


@dataclass(frozen=True)
class NewToken:
    word: str
    alone: str  # the word that the prompt gets by itself
    logit: float  # of `word`
    logit_alone: float
    gap: float  # the largest between the logits in the batch and alone
    is_wrong: bool
    attention: list[float]  # of the column that it came from


@dataclass(frozen=True)
class Decoding:
    placement: Placement
    new: list[list[NewToken]]  # by sequence
    position_ids: list[list[int]]  # at the last step

    @property
    def wrong_rows(self) -> list[int]:
        return [b for b, tokens in enumerate(self.new) if any(each.is_wrong for each in tokens)]

    def words(self, b: int) -> tuple[list[str], list[str]]:
        """In the batch, and alone."""
        return [each.word for each in self.new[b]], [each.alone for each in self.new[b]]


@dataclass(frozen=True)
class Generation:
    batch: Batch
    ways: dict[str, Decoding]
    is_trained: bool
    knows: Callable[[str], bool] | None


def run_generation(chosen: LanguageModel, tolerance: float = TOLERANCE) -> Generation:
    ran = learned_positions(chosen.learned, chosen.prompts, chosen.pad_id, NEW_TOKENS)
    if chosen.rotary:
        tensors = (ran[name] for name in ("padded", "shifted", "mask", "left_mask"))
        ran |= rotary_positions(chosen.rotary, chosen.prompts, *tensors, n=NEW_TOKENS)  # type: ignore[misc]
    ways = {}
    for name, way in WAYS.items():
        if way.variable in ran:
            alone = torch.cat([each.logits for each in ran["rotary_" * way.is_rotary + "alone"]])
            made = ran[way.variable]
            ways[name] = Decoding(
                Placement.padded(chosen.batch.lengths, way.side),
                _new_tokens(made, alone, chosen.words, tolerance),
                made.position_ids.tolist(),
            )
    return Generation(chosen.batch, ways, chosen.is_trained, chosen.knows)


def _new_tokens(
    made: Generated, alone: Tensor, words: Sequence[str], tolerance: float
) -> list[list[NewToken]]:
    best, chosen = made.logits.max(dim=2)
    columns = (
        chosen,
        alone.argmax(dim=2),
        best,
        alone.gather(2, chosen[..., None])[..., 0],
        (made.logits - alone).abs().amax(dim=2),
    )
    attention = [weights.tolist() for weights in made.attention]
    return [
        [
            NewToken(words[word], words[own], logit, other, gap, gap > tolerance, attention[n][b])
            for n, (word, own, logit, other, gap) in enumerate(zip(*row, strict=True))
        ]
        for b, row in enumerate(zip(*(column.tolist() for column in columns), strict=True))
    ]
