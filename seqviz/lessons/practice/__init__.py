"""Have I understood? Seeded, endless questions, and a diagnosis of wrong answers."""

from dataclasses import replace

from seqviz.lessons.lesson import Lesson
from seqviz.lessons.practice.asking import kind_of, question
from seqviz.lessons.practice.grading import Verdict
from seqviz.lessons.practice.questions import Question
from seqviz.lessons.practice.scene import question_scene
from seqviz.messages import msg
from seqviz.settings.table import Settings


def build(
    settings: Settings, verdict: Verdict | None = None, *, solved: bool = False
) -> Lesson[Question]:
    """Each question brings its own batch."""
    asked = question(settings.quiz, settings.question, kind_of(settings))
    return Lesson(asked, question_scene(asked, verdict, solved=solved), asked.code)


def build_ungraded(settings: Settings, *, takes_clicks: bool = False) -> Lesson[Question]:
    """For a page with no server to grade an answer, where the next step gives the right one."""
    asked = question(settings.quiz, settings.question, kind_of(settings))
    drawn = asked if takes_clicks else replace(asked, hint=msg("The choices"))
    scene = question_scene(drawn, None, solved=False)
    scene.is_quiz = False
    return Lesson(asked, scene, asked.code)
