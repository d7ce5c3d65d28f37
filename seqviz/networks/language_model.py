"""The language model for a batch: the trained writer for English words, else an untrained one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from seqviz.batch import Batch, InputError
from seqviz.core.transformer import Model
from seqviz.messages import Message, msg
from seqviz.networks.recurrent import Architecture, embedder, ids_in_use, seeded, token_vector
from seqviz.networks.reviewer import is_english
from seqviz.networks.stored import FOLDER, UNKNOWN, spelling, stored, unknown_note
from seqviz.tensors.padding import tensors

WRITER_FILES = ("writer.npz", "writer_rotary.npz")
WRITER_LAYERS, WRITER_POSITIONS = 2, 64
FIRST_WORD = 3  # after padding, the unknown word and the end token, so that it always writes words
WIDTH = 8  # of the untrained model
# It chooses among these, so that one row's words do not depend on another's vocabulary.
WORDS = ("yet", "here", "again", "there", "too", "now", "home", "more")
MAX_ATTENTION_WEIGHTS = 1_000_000
TOLERANCE = 1e-4  # float32 rounding is some ten times smaller


def untrained_model(table: Tensor, seed: int, rotary: bool = False, first_word: int = 0) -> Model:
    """Two layers of random weights, with `table` as the tokens' vectors."""
    generator, width = torch.Generator().manual_seed(seed), table.shape[1]
    layers = torch.randn(2, 5, width, width, generator=generator) / width**0.5
    weights = {"wte.weight": table, "ln_f.weight": torch.ones(width)}
    if not rotary:
        weights["wpe.weight"] = torch.randn(1024, width, generator=generator)
    for n, (query, key, value, up, down) in enumerate(layers):
        weights[f"h.{n}.ln_1.weight"] = weights[f"h.{n}.ln_2.weight"] = torch.ones(width)
        weights[f"h.{n}.attn.c_attn.weight"] = torch.cat([query, key, value], dim=1)
        weights[f"h.{n}.attn.c_proj.weight"] = torch.eye(width)
        weights[f"h.{n}.mlp.c_fc.weight"], weights[f"h.{n}.mlp.c_proj.weight"] = up, down
    biases = {name[:-6] + "bias": torch.zeros(w.shape[-1]) for name, w in weights.items()}
    return Model(weights | biases, layers=2, first_word=first_word)


@dataclass(frozen=True)
class LanguageModel:
    batch: Batch
    prompts: list[Tensor]  # the batch in the model's own ids
    pad_id: int
    learned: Model
    rotary: Model | None
    words: Sequence[str]  # one for each logit
    knows: Callable[[str], bool] | None = None
    is_trained: bool = False
    notes: tuple[Message, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(FOLDER / name for name in WRITER_FILES) if self.is_trained else ()


def check_attention(rows: int, steps: int) -> None:
    if rows * steps**2 > MAX_ATTENTION_WEIGHTS:
        raise InputError(
            msg(
                "Attention over this batch has {count:,} weights (B × T × T); the limit is "
                "{limit:,}. Use fewer or shorter sequences.",
                count=rows * steps**2,
                limit=MAX_ATTENTION_WEIGHTS,
            )
        )


def as_prompts(batch: Batch) -> Batch:
    """Floats become tokens."""
    if batch.features:
        raise InputError(
            msg("A language model reads tokens, and these are feature frames. Type words or ids.")
        )
    check_none_is_empty(batch)
    if batch.is_integer:
        return batch
    return Batch.of([[batch.label(b, t) for t in range(n)] for b, n in enumerate(batch.lengths)])


def check_none_is_empty(batch: Batch) -> None:
    if 0 in batch.lengths:
        raise InputError(
            msg(
                "Sequence {b} is empty, so there is nothing to read. Remove it, or give it one "
                "token.",
                b=batch.lengths.index(0),
            )
        )


def why_not_the_writer(batch: Batch, positions: int) -> Message | None:
    if not is_english(batch):
        return msg("The trained model reads only English words, so this one is untrained.")
    if positions > WRITER_POSITIONS:
        return msg(
            "The trained model's {n} positions are too few here, so this one is untrained.",
            n=WRITER_POSITIONS,
        )
    return None


def language_model(batch: Batch, positions: int, seed: int, *, trained: bool) -> LanguageModel:
    """With `trained`, the writer, if it can read `batch` up to so many `positions`."""
    why_not = why_not_the_writer(batch, positions) if trained else None
    if trained and not why_not:
        return writer(batch)
    used = torch.tensor(ids_in_use(batch))
    vectors = embedder(batch, Architecture(embedding=WIDTH, seed=seed), seeded(seed))(used)
    table = torch.cat([vectors, torch.stack([token_vector(word, WIDTH, seed) for word in WORDS])])
    return LanguageModel(
        batch,
        [torch.searchsorted(used, row) for row in tensors(batch)],
        ids_in_use(batch).index(int(batch.pad_id)),
        untrained_model(table, seed, first_word=len(used)),
        untrained_model(table, seed, rotary=True, first_word=len(used)),
        WORDS,
        notes=(why_not,) if why_not else (),
    )


def writer_knows(token: str) -> bool:
    return spelling(token) in stored(WRITER_FILES[0])[1]


@cache
def _writer_words() -> list[str]:
    return list(stored(WRITER_FILES[0])[1])[FIRST_WORD:]


def writer(batch: Batch) -> LanguageModel:
    known = stored(WRITER_FILES[0])[1]
    prompts = [
        torch.tensor(
            [known.get(spelling(token), known[UNKNOWN]) for token in row], dtype=torch.int64
        )
        for row in batch.tokens or ()
    ]
    learned, rotary = (
        Model(stored(name)[0], WRITER_LAYERS, first_word=FIRST_WORD) for name in WRITER_FILES
    )
    notes = unknown_note(batch, writer_knows)
    return LanguageModel(
        batch, prompts, 0, learned, rotary, _writer_words(), writer_knows, True, notes
    )
