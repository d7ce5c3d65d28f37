"""The wrong and the right result, and a pasted call, as they are drawn."""

from seqviz.draw.window import choose_window
from seqviz.lessons import mistakes
from seqviz.lessons.mistakes.batch_size import batch_size_scene
from seqviz.lessons.mistakes.review import review
from seqviz.lessons.mistakes.scene import review_scene
from seqviz.settings.table import Settings
from tests.lessons.helpers import cells


def marked(scene, panel):
    return [text + "!" * ("wrong" in look) for _, text, look in cells(scene, panel)]


def test_the_last_column_is_marked_beside_the_right_states():
    scene = mistakes.build(Settings(mistake="last_column")).scene
    assert marked(scene, "input") == ["4", "5", "7", "1", "2", "3"]
    assert marked(scene, "wrong") == ["0!", "0!", "123"]
    assert marked(scene, "right") == ["45", "7", "123"]


def test_one_sequence_gets_three_answers_in_three_batches():
    drawn = [marked(batch_size_scene(), f"size{n}") for n in (1, 2, 3)]
    assert [panel[n] for n, panel in enumerate(drawn, 1)] == ["7", "70!", "700!"]


def test_a_lost_token_and_packed_padding_are_marked():
    call = review(
        [[4, 5, 0], [7, 0, 0], [1, 2, 3]],
        [2, 2, 2],
        batch_first=True,
        enforce_sorted=False,
        padding_value=0,
    )
    scene = review_scene(call, choose_window([3, 3, 3], 1))
    assert " ".join(marked(scene, "grid")) == "4 5 0 2 7 0! 0 2! 1 2 3! 2!"


def test_a_pasted_frame_is_drawn_as_a_vector_and_its_padding_as_one_value():
    padded = [[[1.0, -2.0], [0.5, 0.0]], [[2.0, 2.0], [-9.0, -9.0]]]
    call = review(padded, [2, 1], batch_first=True, padding_value=-9)
    drawn = cells(review_scene(call, choose_window([2, 2], 1)), "grid")
    assert ["vector" in look or text for _, text, look in drawn if "total" not in look] == [
        True,
        True,
        True,
        "-9",
    ]
