"""Why pad on the left, and what are `position_ids` for?"""

from seqviz.batch import Batch
from seqviz.core import transformer as core
from seqviz.figures.language_model import as_prompts
from seqviz.lessons.generate.run import Generation, run_generation
from seqviz.lessons.generate.scene import generation_scene
from seqviz.lessons.generate.script import generation_script
from seqviz.lessons.lesson import Lesson
from seqviz.settings.table import Settings

MOST_ROWS = 5


def build(batch: Batch, settings: Settings) -> Lesson[Generation]:
    batch, notes = as_prompts(batch, MOST_ROWS)
    result = run_generation(batch, settings.seed)
    lines, script = generation_script(batch, settings.seed)
    by_hand = (core.generate, core.position_ids_for, core.rotate)
    return Lesson(result, generation_scene(result, lines, notes), script, by_hand=by_hand)
