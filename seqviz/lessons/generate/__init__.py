"""Why pad on the left, and what are `position_ids` for?"""

from seqviz.batch import Batch
from seqviz.core import transformer as core
from seqviz.lessons.generate.run import NEW_TOKENS, Generation, run_generation
from seqviz.lessons.generate.scene import generation_scene, prompt_window
from seqviz.lessons.generate.script import generation_script
from seqviz.lessons.lesson import Lesson
from seqviz.networks.language_model import as_prompts, check_attention, language_model
from seqviz.settings.table import Settings


def build(batch: Batch, settings: Settings) -> Lesson[Generation]:
    batch, positions = as_prompts(batch), batch.longest + NEW_TOKENS
    check_attention(batch.size, positions)
    chosen = language_model(batch, positions, settings.seed, trained=settings.has_trained_networks)
    result, window = run_generation(chosen), prompt_window(batch, settings.rows, settings.steps)
    lines, script = generation_script(chosen, settings.seed)
    scene = generation_scene(result, window, lines, chosen.notes)
    by_hand = (core.generate, core.position_ids_for, core.rotate)
    return Lesson(result, scene, script, window, by_hand, chosen.files)
