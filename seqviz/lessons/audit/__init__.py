"""On which line of a model does the padding get in?"""

from seqviz.batch import Batch, InputError
from seqviz.figures.language_model import shortened
from seqviz.lessons.audit.models import MODELS
from seqviz.lessons.audit.run import Audited, run_audits
from seqviz.lessons.audit.scene import audit_scene
from seqviz.lessons.audit.script import audit_script
from seqviz.lessons.lesson import Lesson
from seqviz.messages import msg
from seqviz.settings.table import Settings

MOST_ROWS = 4
MODEL_NAMES = {key: model.title for key, model in MODELS.items()}


def build(batch: Batch, settings: Settings) -> Lesson[list[Audited]]:
    batch, notes = shortened(batch, MOST_ROWS)
    if len(set(batch.lengths)) == 1:
        raise InputError(
            msg(
                "An audit needs padding to look for, and this page takes the first {rows} "
                "sequences. Give it at least two of unequal length.",
                rows=MOST_ROWS,
            )
        )
    model = MODELS[settings.model]
    audits = run_audits(batch, model, settings.seed)
    scene = audit_scene(batch, model, audits, notes)
    return Lesson(audits, scene, audit_script(batch, model, settings.seed))
