"""On which line of a model does the padding get in?"""

from seqviz.batch import Batch, InputError
from seqviz.draw.window import sentence_window
from seqviz.lessons.audit.models import MODELS
from seqviz.lessons.audit.run import Audited, run_audits
from seqviz.lessons.audit.scene import audit_scene
from seqviz.lessons.audit.script import audit_script
from seqviz.lessons.lesson import Lesson
from seqviz.messages import msg
from seqviz.networks.language_model import as_prompts, check_attention, check_none_is_empty
from seqviz.settings.table import Settings

MOST_CELLS, MOST_STEPS, MOST_ROWS = 96, 16, 6
MODEL_NAMES = {key: model.title for key, model in MODELS.items()}


def build(batch: Batch, settings: Settings) -> Lesson[list[Audited]]:
    check_none_is_empty(batch)
    batch = batch if batch.features else as_prompts(batch)
    if len(set(batch.lengths)) == 1:
        raise InputError(
            msg("An audit needs padding to look for. Give it two sequences of unequal length.")
        )
    if settings.model == "encoder":
        check_attention(batch.size, batch.longest)
    model = MODELS[settings.model]
    budget = min(MOST_CELLS, MOST_ROWS * batch.longest)
    window = sentence_window(batch.lengths, settings.rows, settings.steps, budget, MOST_STEPS)
    audits = run_audits(batch, model, settings.seed)
    scene = audit_scene(batch, window, model, audits)
    return Lesson(audits, scene, audit_script(batch, model, settings.seed), window)
