import pytest

from seqviz.lessons.practice import build
from seqviz.lessons.practice.grading import grade
from seqviz.settings.table import DEFAULTS
from tests.pictures import seen


def panels_at(lesson, step):
    picture = seen(lesson.scene, step, "projector")
    names = {part.panel for part in picture.parts if "comparison" in part.panel}
    return [picture.texts(name) for name in sorted(names)]


@pytest.mark.parametrize("topic", ["choose_mask", "spot_bug"])
def test_after_a_wrong_vote_the_solution_shows_the_right_choices_table(topic):
    settings = DEFAULTS.changed(quiz=7, topic=topic)
    unanswered = build(settings)
    asked = unanswered.result
    for vote in range(1, len(asked.options) + 1):
        voted = build(settings, grade(asked, str(vote)))
        assert len(panels_at(voted, 0)) == 1
        assert panels_at(voted, 1) == panels_at(unanswered, 1) != []
