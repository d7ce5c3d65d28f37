"""What is drawn, read back from the SVG and held against torch."""

from hypothesis import given
from hypothesis import strategies as st

from seqviz.lessons import pad
from seqviz.lessons.common.settings import Settings
from tests.batches import id_batches, sides
from tests.lessons.helpers import cells, windowed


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
        expected = [str(tensor[i, j].item()) for i in axes[0] for j in axes[1]]
        assert [text for _, text, _ in cells(scene, panel)] == expected
        assert all(key in scene.details for key, _, _ in cells(scene, panel))
