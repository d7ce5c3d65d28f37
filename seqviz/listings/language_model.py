"""The lines that give a script the page's language model, and the batch in its ids."""

from seqviz.core import transformer as core
from seqviz.listings.script import embedding_lines, stored_lines
from seqviz.listings.source import source_of
from seqviz.networks.language_model import (
    FIRST_WORD,
    WIDTH,
    WORDS,
    WRITER_FILES,
    WRITER_LAYERS,
    LanguageModel,
    untrained_model,
)
from seqviz.networks.recurrent import Architecture

MODEL_SOURCE = source_of(
    core.Model, core.rotate, core.attention_weights, core.transformer, core.causal_mask
)
WRITER_PROMPTS = (
    'prompts = [[known.get(spelling(word), known["<unk>"]) for word in row] for row in tokens]\n'
    "prompts, pad_id = [torch.tensor(row, dtype=torch.int64) for row in prompts], 0"
)


def writer_lines() -> list[str]:
    return [*stored_lines(WRITER_FILES[0]), WRITER_PROMPTS]


def model_lines(chosen: LanguageModel, seed: int, *, with_rotary: bool = False) -> list[str]:
    """They set `model`, `prompts`, `pad_id` and `names`, which has a word for each logit."""
    lines = [f"\n\n{MODEL_SOURCE}\n"]
    if chosen.is_trained:
        rest = f"layers={WRITER_LAYERS}, first_word={FIRST_WORD}"
        lines += [
            *writer_lines(),
            f"model, names = Model(weights, {rest}), list(known)[{FIRST_WORD}:]",
        ]
        rotary = f'Model(load_weights("{WRITER_FILES[1]}")[0], {rest})'
    else:
        batch, rest = chosen.batch, f"table, seed={seed}, first_word=len(used)"
        lines += [
            f"\n{source_of(untrained_model)}\n",
            *embedding_lines(batch, Architecture(embedding=WIDTH, seed=seed)),
            f"used = torch.cat([*sequences, torch.tensor([{batch.pad_id}])]).unique()",
            "prompts = [torch.searchsorted(used, sequence) for sequence in sequences]",
            f"pad_id = used.tolist().index({batch.pad_id})",
            f"names = {list(WORDS)}",
            f"written = torch.stack([token_vector(name, {WIDTH}, seed={seed}) for name in names])",
            "table = torch.cat([embedding(used), written])",
            f"model = untrained_model({rest})",
        ]
        rotary = f"untrained_model({rest}, rotary=True)"
    return [*lines, f"rotary_model = {rotary}"] if with_rotary else lines
