"""Every exercise, on right answers, wrong ones and its own solution."""

from urllib.parse import parse_qsl, urlsplit

import pytest

import seqviz
from seqviz.exercises.catalogue import AFTER_LESSON, PROBLEMS
from seqviz.exercises.display import lesson_address
from seqviz.ui import links
from seqviz.ui.contents import PAGES
from tests.exercises.answers import RIGHT, WRONG, pad_each


@pytest.mark.parametrize("name", PROBLEMS)
def test_right_answers_pass_however_they_are_written(name):
    task, solved = seqviz.exercise(name), {}
    exec(task.solution(), solved)
    assert len(RIGHT[name]) >= 2
    for answer in [solved[name], *RIGHT[name]]:
        result = task.check(answer)
        assert result.ok, result


@pytest.mark.parametrize("name", PROBLEMS)
def test_wrong_answers_fail_on_a_small_batch_and_get_their_own_diagnosis(name):
    task, named = seqviz.exercise(name), []
    causes = [str(mistake.said) for mistake in PROBLEMS[name].mistakes]
    for words, answer in WRONG[name]:
        result = task.check(answer)
        assert not result.ok and words in repr(result), (words, result)
        assert sum(map(len, result._failure.case.rows)) <= 6, result
        own = [cause for cause in causes if cause in repr(result)]
        assert own == [cause for cause in causes if words in cause][:1], result
        named += own
    assert len(causes) >= 4 and set(named) == set(causes)


@pytest.mark.parametrize("width", [20, 64])
def test_an_answer_that_cuts_long_rows_fails_on_the_shortest_that_it_cuts(width):
    result = seqviz.exercise("pad").check(lambda rows, value: pad_each(rows, value)[:, :width])
    assert not result.ok and result._failure.case.steps == width + 1


def test_every_lesson_ends_with_an_exercise_and_every_exercise_links_to_a_lesson():
    assert set(AFTER_LESSON) == set(PAGES) - {"practice"}
    for problem in PROBLEMS.values():
        address = urlsplit(lesson_address(problem, "zh"))
        settings, complaints = links.from_query(dict(parse_qsl(address.query)))
        assert problem in AFTER_LESSON[address.path[1:]]
        assert not complaints and settings.lang == "zh"
