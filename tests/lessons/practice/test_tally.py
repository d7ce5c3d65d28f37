from seqviz.lessons.practice.asking import question
from seqviz.lessons.practice.tally import Tally, name_of
from seqviz.settings.table import Settings


def sit(misses, count):
    """The questions of a learner who gives up on the turns in `misses`, and their tally."""
    tally, settings, met = Tally(), Settings(), []
    for turn in range(count):
        name = name_of(settings)
        met.append(name[1:])
        tally.add(name, None if turn in misses else str(question(*name).answer))
        settings = settings.changed(**tally.following(settings))
    return met, tally


def test_a_missed_topic_comes_back_once_and_the_numbered_questions_stay():
    plain, _ = sit((), 6)
    met, tally = sit({0}, 7)
    assert met == [*plain[:3], (3, "data"), *plain[3:]]
    assert tally.summary.text() == "Right at the first try: 6 of 7."


def test_a_topic_that_is_missed_again_comes_back_again():
    met, tally = sit({0, 3, 6}, 7)
    assert [turn for turn, (_, kind) in enumerate(met) if kind == "data"] == [0, 3, 6]
    assert "To come back: What data is" in tally.summary.text()
