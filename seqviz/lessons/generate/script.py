"""The lines that the player lights, and the script to take away."""

from seqviz.batch import Batch
from seqviz.core import transformer as core
from seqviz.figures.language_model import MODEL_SOURCE, WIDTH, architecture
from seqviz.lessons.generate.run import NEW_TOKENS, WORDS
from seqviz.listings.script import LENGTHS, MASK, Code, embedding_lines, pad_call, with_script
from seqviz.listings.source import source_of


def generation_script(batch: Batch, seed: int) -> Code:
    before = [
        LENGTHS,
        f"padded = {pad_call(batch)}",
        f"{MASK}\nmask = mask.long()",
        f"shifted = {pad_call(batch, side='left')}",
        "left_mask = mask.flip(1)",
        *embedding_lines(batch, architecture(seed)),
        f"\n\n{MODEL_SOURCE}\n\n{source_of(core.position_ids_for, core.generate)}\n",
        f"names = {list(WORDS)}",
        f"words = torch.stack([token_vector(name, {WIDTH}, seed={seed}) for name in names])",
        f"model = random_model({WIDTH}, seed={seed})",
        f"rotary_model = random_model({WIDTH}, seed={seed}, rotary=True)",
    ]
    left = f"embedding(shifted), left_mask, words, {NEW_TOKENS}"
    lines = {
        "right": f"right, *_ = generate(model, embedding(padded), mask, words, {NEW_TOKENS})",
        "left": f"left, *_ = generate(model, {left})",
        "ids": f"with_ids, *_ = generate(model, {left}, pass_position_ids=True)",
        "rotary": f"rotary, *_ = generate(rotary_model, {left})",
    }
    after = f"""for name, logits, own in [
    ("right", right, model),
    ("left", left, model),
    ("position_ids", with_ids, model),
    ("rotary", rotary, rotary_model),
]:
    prompts = [embedding(sequence)[None] for sequence in sequences]
    alone = [generate(own, x, torch.ones(x.shape[:2]), words, {NEW_TOKENS})[0] for x in prompts]
    print(name, (logits - torch.cat(alone)).abs().amax(dim=(1, 2)))"""
    return with_script(batch, before, lines, after)
