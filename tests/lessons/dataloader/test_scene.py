"""What is drawn, read back from the SVG and held against torch."""

from hypothesis import given
from hypothesis import strategies as st

from seqviz.batch import format_value
from seqviz.lessons import dataloader
from seqviz.lessons.common.settings import COLLATES, Settings
from tests.batches import batches
from tests.lessons.helpers import by_place, cells, windowed


@given(windowed(batches()), st.sampled_from(COLLATES), st.booleans())
def test_the_loader_scene_shows_the_real_batches(case, collate, shuffle):
    batch, chosen = case
    settings = Settings(collate=collate, batch_size=3, shuffle=shuffle, fixed_length=batch.longest)
    lesson = dataloader.build(batch, settings.changed(**chosen))
    scene, result = lesson.scene, lesson.result
    for n, loaded in enumerate(result.batches):
        if batch.kind == "ids" and collate in ("longest", "sorted", "fixed"):
            x, rows = loaded.result.output[0], loaded.result.rows
            for (b, t), text in by_place(cells(scene, f"batch{n}")).items():
                assert text == format_value(x[rows.index(b), t].item())
    assert len({step.name for step in scene.steps}) == len(scene.steps)
