"""What is drawn, read back from the SVG and held against torch's results."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqviz.batch import Batch
from seqviz.lessons import masks
from seqviz.lessons.common.settings import CASES, Settings
from seqviz.lessons.masks.scene import jagged_figure
from tests.batches import SENTENCES, batches
from tests.lessons.helpers import cells, value, windowed

WAYS = ("unmasked", "masked", "alone")


@pytest.mark.parametrize("layer", CASES)
@settings(max_examples=12)
@given(case=windowed(batches()), stride=st.integers(1, 3))
def test_every_cell_is_torchs_number(layer, case, stride):
    batch, chosen = case
    lesson = masks.build(batch, Settings(case=layer, stride=stride, **chosen))
    scene, result, window = lesson.scene, lesson.result, lesson.window
    steps = {0} if layer in ("mean", "max") else {t // result.stride for t in window.steps}
    real = {(b, t) for b in window.rows for t in steps if t < result.lengths[b]}
    for way in WAYS:
        drawn = [cell for cell in cells(scene, way) if cell[0]]
        places = [tuple(map(int, re.findall(r"\d+", key))) for key, _, _ in drawn]
        assert {place[:2] for place in places} == real
        for place, (key, text, look) in zip(places, drawn, strict=True):
            numbers = {each: getattr(result, each)[place].item() for each in WAYS}
            assert value(text) == pytest.approx(numbers[way], abs=0.0051)
            said = dict(part.split() for part in str(scene.details[key]).split(" · "))
            assert {name: float(n) for name, n in said.items()} == pytest.approx(numbers, abs=6e-4)
            error = abs(numbers[way] - numbers["alone"])
            assert error > 1e-5 if "wrong" in look else error < 1e-3


def test_a_mean_worked_by_hand():
    scene = masks.build(Batch.of([[3.0], [1.0, 2.0, 6.0]]), Settings(case="mean")).scene
    drawn = [[text for _, text, _ in cells(scene, way)] for way in WAYS]
    assert drawn == [["1.00", "3.00"], ["3.00", "3.00"], ["3.00", "3.00"]]
    assert "wrong for 1 of the 2 sequences, by up to 2." in str(scene.steps[1].caption)


def test_small_numbers_are_not_pooled_to_zero():
    scene = masks.build(Batch.of([[-0.001], [0.002, 0.00003]]), Settings(case="max")).scene
    assert [value(text) for _, text, _ in cells(scene, "masked")] == [-0.001, 0.002]


def test_the_side_columns_and_the_losses():
    def totals(lesson):
        return [text for _, text, look in cells(lesson.scene, "input") if "total" in look]

    assert totals(masks.build(SENTENCES, Settings(case="conv", stride=2))) == ["2", "1", "3", "1"]
    lesson = masks.build(SENTENCES, Settings(case="attention"))
    assert totals(lesson) == [f"{share:.0%}" for share in lesson.result.pad_weight]
    lesson = masks.build(SENTENCES, Settings(case="loss"))
    wrong, right = (lesson.result.losses[way] for way in ("unmasked", "alone"))
    assert f"is {wrong:.4f} and not {right:.4f}" in str(lesson.scene.steps[1].caption)
    counted = [value(text) for _, text, _ in cells(lesson.scene, "unmasked")]
    assert sum(counted) / 20 == pytest.approx(wrong, abs=0.005)


def test_end_to_end_beside_packed():
    lesson = masks.build(Batch.of([[4], [5, 6], [7]]), Settings())
    figure = jagged_figure(lesson.result.packing, lesson.window)
    drawn = [[int(text) for _, text, _ in cells(figure, name)] for name in ("packed", "jagged")]
    assert drawn == [[5, 4, 7, 6], [4, 5, 6, 7]]
    assert str(figure.details["1,1"]) == "data[3] when packed; index 2 end to end."
