"""What is drawn, read back from the SVG and held against torch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqviz.batch import Batch
from seqviz.lessons import pad
from seqviz.lessons.pad.scene import unpad_figure
from seqviz.settings.table import Settings
from tests.batches import SENTENCES, id_batches, sides
from tests.lessons.helpers import cells, windowed
from tests.pictures import seen


@given(windowed(id_batches), st.booleans(), sides)
def test_the_padded_grid_is_the_tensor(case, batch_first, side):
    batch, chosen = case
    lesson = pad.build(
        batch, Settings(batch_first=batch_first, padding_value=-1, padding_side=side, **chosen)
    )
    scene, window = lesson.scene, lesson.window
    padding = lesson.result
    axes = (window.rows, window.steps) if batch_first else (window.steps, window.rows)
    for panel, tensor in (("padded", padding.padded), ("mask", padding.padded != -1)):
        picture = seen(scene, "mask", "projector")
        drawn = [[cell.text for cell in row] for row in picture.rows(picture.cells(panel))]
        assert drawn == [[str(tensor[i, j].item()) for j in axes[1]] for i in axes[0]]
        assert all(key in scene.details for key, _, _ in cells(scene, panel))
    for cell in picture.cells("padded"):
        assert ("pad" in cell.classes) == (cell.text == "-1")
        if cell.text != "-1":
            b, t = map(int, cell.key.split(","))
            assert cell.text == str(batch.values[b][t])


@pytest.mark.parametrize(("side", "texts"), [("right", "4 5 6 7"), ("left", "4 5 6 -1")])
def test_unpadding_marks_what_left_padding_spoils(side, texts):
    lesson = pad.build(Batch.of([[4, 5, 6], [7]]), Settings(padding_value=-1, padding_side=side))
    drawn = cells(unpad_figure(lesson.result, lesson.window), "unpadded")
    assert [text for _, text, _ in drawn] == texts.split()
    assert ["wrong" in look for _, _, look in drawn] == [False, False, False, side == "left"]


def test_the_captions_count_the_padding_and_a_real_pad_value_is_noticed():
    lesson = pad.build(SENTENCES, Settings())
    assert "11 of the 20 cells are real, and 45% is padding" in str(lesson.scene.steps[-1].caption)
    assert not lesson.result.value_is_also_real()
    assert pad.build(SENTENCES, Settings(padding_value=3)).result.value_is_also_real()
