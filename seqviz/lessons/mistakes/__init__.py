"""Why this error, or this wrong number?"""

from seqviz.lessons.lesson import Lesson
from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.lessons.mistakes.run import Outcome, run
from seqviz.lessons.mistakes.scene import mistake_scene
from seqviz.settings.table import Settings


def build(settings: Settings) -> Lesson[Outcome]:
    """Each mistake brings the batch that shows it."""
    outcome = run(settings.mistake or next(iter(MISTAKES)))
    return Lesson(outcome, mistake_scene(outcome), outcome.script)
