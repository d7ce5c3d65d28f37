"""Why this error, or this wrong number?"""

from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.settings import Settings
from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.lessons.mistakes.run import Outcome, run
from seqviz.lessons.mistakes.scene import mistake_scene


def build(settings: Settings) -> Lesson[Outcome]:
    """Each mistake brings the batch that shows it."""
    outcome = run(settings.mistake or next(iter(MISTAKES)))
    return Lesson(outcome, mistake_scene(outcome), outcome.script)
