"""What does "packing" mean for a language model?"""

from seqviz.batch import Batch
from seqviz.core import concatenation as core
from seqviz.core.samplers import best_fit_rows
from seqviz.figures.language_model import as_prompts
from seqviz.lessons.concatenate.run import Concatenation, run_concatenation
from seqviz.lessons.concatenate.scene import concatenation_scene
from seqviz.lessons.concatenate.script import concatenation_script
from seqviz.lessons.lesson import Lesson
from seqviz.settings.table import Settings

MOST_ROWS = 8


def build(batch: Batch, settings: Settings) -> Lesson[Concatenation]:
    batch, notes = as_prompts(batch, MOST_ROWS)
    result = run_concatenation(batch, settings.row_length, settings.seed)
    lines, script = concatenation_script(result, settings.seed)
    by_hand = (core.concatenate, core.block_mask, best_fit_rows)
    return Lesson(result, concatenation_scene(result, lines, notes), script, by_hand=by_hand)
