"""Have I understood? Seeded, endless questions, and a diagnosis of wrong answers."""

from seqviz.lessons.lesson import Lesson
from seqviz.lessons.practice.asking import kind_of, question
from seqviz.lessons.practice.grading import Verdict
from seqviz.lessons.practice.questions import Question
from seqviz.lessons.practice.scene import question_scene
from seqviz.settings.table import Settings


def build(
    settings: Settings, verdict: Verdict | None = None, *, solved: bool = False
) -> Lesson[Question]:
    """Each question brings its own batch."""
    asked = question(settings.quiz, settings.question, kind_of(settings))
    return Lesson(asked, question_scene(asked, verdict, solved=solved), asked.code)
