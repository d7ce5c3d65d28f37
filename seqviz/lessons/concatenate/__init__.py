"""What does "packing" mean for a language model?"""

from seqviz.batch import Batch
from seqviz.core import concatenation as core
from seqviz.core.samplers import best_fit_rows
from seqviz.draw.window import sentence_window
from seqviz.lessons.concatenate.run import Concatenation, run_concatenation
from seqviz.lessons.concatenate.scene import concatenation_scene
from seqviz.lessons.concatenate.script import concatenation_script
from seqviz.lessons.lesson import Lesson
from seqviz.networks.language_model import as_prompts
from seqviz.settings.table import Settings

MOST_CELLS, MOST_STEPS = 160, 32


def build(batch: Batch, settings: Settings) -> Lesson[Concatenation]:
    batch = as_prompts(batch)
    result = run_concatenation(batch, settings)
    window = sentence_window(batch.lengths, settings.rows, settings.steps, MOST_CELLS, MOST_STEPS)
    lines, script = concatenation_script(result, settings.seed)
    scene = concatenation_scene(result, window, lines)
    by_hand = (core.concatenate, core.block_mask, best_fit_rows)
    return Lesson(result, scene, script, window, by_hand, result.model.files[:1])
