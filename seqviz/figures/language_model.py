"""The learner's batch as the tiny Transformer reads it."""

import math
from dataclasses import replace

from seqviz.batch import Batch, InputError
from seqviz.core import transformer as core
from seqviz.listings.source import source_of
from seqviz.messages import Message, msg
from seqviz.networks.recurrent import Architecture, Embedder, embedder, seeded

WIDTH = 8
MOST_TOKENS = 12
MODEL_SOURCE = source_of(
    core.Model,
    core.random_model,
    core.rotate,
    core.attention_weights,
    core.transformer,
    core.causal_mask,
)
TOLERANCE = 1e-4  # float32 rounding is some hundred times smaller


def as_prompts(batch: Batch, most_rows: int) -> tuple[Batch, list[Message]]:
    """As much of `batch` as these pictures can draw, and a note on what that leaves out."""
    if batch.features:
        raise InputError(
            msg("A language model reads tokens, and these are feature frames. Type words or ids.")
        )
    return shortened(batch, most_rows)


def shortened(batch: Batch, most_rows: int) -> tuple[Batch, list[Message]]:
    """Likewise, for a model that also reads frames."""
    if 0 in batch.lengths[:most_rows]:
        b = batch.lengths.index(0)
        raise InputError(
            msg(
                "Sequence {b} is empty, so there is nothing to read. Remove it, or give it one "
                "token.",
                b=b,
            )
        )
    if not (batch.is_integer or batch.features):
        batch = Batch.of(
            [[batch.label(b, t) for t in range(n)] for b, n in enumerate(batch.lengths)]
        )
    lengths = batch.lengths[:most_rows]
    scale = min(1, MOST_TOKENS / max(lengths))  # cutting at one length could remove all padding
    lengths = [min(MOST_TOKENS, math.ceil(length * scale)) for length in lengths]
    if lengths == batch.lengths:
        return batch, []
    note = msg(
        "This page takes the first {rows} sequences at most, shortened in proportion to {n} "
        "tokens or fewer.",
        rows=most_rows,
        n=MOST_TOKENS,
    )
    tokens = batch.tokens and tuple(row[:n] for row, n in zip(batch.tokens, lengths, strict=False))
    if tokens and batch.has_own_ids:
        return Batch.of(tokens), [note]
    values = tuple(row[:n] for row, n in zip(batch.values, lengths, strict=False))
    return replace(batch, values=values, tokens=tokens), [note]


def architecture(seed: int) -> Architecture:
    return Architecture(embedding=WIDTH, seed=seed)


def embedding(batch: Batch, seed: int) -> Embedder:
    return embedder(batch, architecture(seed), seeded(seed))
