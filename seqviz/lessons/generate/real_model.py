"""The same lesson on a real GPT-2."""

from collections.abc import Callable

from seqviz.batch import Batch, InputError
from seqviz.draw.scene import Scene
from seqviz.figures.tokens import as_text
from seqviz.lessons.generate.run import NEW_TOKENS, run_generation
from seqviz.lessons.generate.scene import generation_scene, prompt_window
from seqviz.messages import msg
from seqviz.networks import gpt2


def prompts_of(batch: Batch, unit: str | None) -> list[str]:
    """The text behind the tokens, since GPT-2 has tokens of its own."""
    if not batch.tokens or unit not in ("word", "word_punct", "cjk", "char", "gpt2"):
        raise InputError(msg("GPT-2 reads text. Type some, and split it by words or characters."))
    if unit == "gpt2":
        return [gpt2.text_of("".join(row)) for row in batch.tokens]
    return ["".join(row) if unit == "char" else as_text(row) for row in batch.tokens]


def gpt2_scene(texts: list[str], progress: Callable[[float], object]) -> Scene:
    chosen = gpt2.gpt2(texts, progress)
    progress(1)
    result = run_generation(chosen, gpt2.TOLERANCE)
    scene = generation_scene(result, prompt_window(chosen.batch, None, None), {}, ())
    scene.opens_on = [step.name for step in scene.steps].index(f"left.{NEW_TOKENS - 1}")
    return scene
