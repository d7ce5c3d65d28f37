"""What is drawn, read back from the SVG and held against what the `DataLoader` returned."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqviz.batch import Batch
from seqviz.lessons import dataloader
from seqviz.settings.table import COLLATES, Settings
from tests.batches import id_batches
from tests.lessons.helpers import by_place, cells


@pytest.mark.parametrize("collate", COLLATES[1:])
@settings(max_examples=12)
@given(batch=id_batches, shuffle=st.booleans(), length=st.integers(1, 6))
def test_each_batch_is_drawn_as_the_loader_returned_it(collate, batch, shuffle, length):
    chosen = Settings(collate=collate, batch_size=3, shuffle=shuffle, fixed_length=length)
    lesson = dataloader.build(batch, chosen)
    scene, batches = lesson.scene, lesson.result.batches
    assert len({step.name for step in scene.steps}) == len(scene.steps) == 1 + 3 * len(batches)
    stored = {(b, t): str(n) for b, row in enumerate(batch.values) for t, n in enumerate(row)}
    assert by_place(cells(scene, "dataset")) == stored
    drawn = [int(text) for _, text, _ in cells(scene, "sampler")]
    assert drawn == [b for loaded in batches for b in loaded.indices]
    assert sorted(drawn) == list(range(batch.size))
    for n, loaded in enumerate(batches):
        x, *columns = loaded.result.output
        drawn = [int(text.replace("−", "-")) for _, text, _ in cells(scene, f"batch{n}")]
        if loaded.result.per_token:
            rows = zip(
                *(tensor.tolist() for tensor in (x, *columns) if tensor.ndim == 2), strict=True
            )
            assert drawn == [number for aligned in rows for row in aligned for number in row]
        else:
            beside = [
                column[row].item() for row in range(len(loaded.indices)) for column in columns
            ]
            assert drawn == [*x.data.flatten().tolist(), *beside]
        items = by_place(cells(scene, "items", 2 + 3 * n))
        assert list(dict.fromkeys(b for b, _ in items)) == list(loaded.indices)


def test_truncated_tokens_are_marked_and_counted():
    chosen = Settings(collate="fixed", fixed_length=2)
    scene = dataloader.build(Batch.of([[4, 5, 6, 7], [8]]), chosen).scene
    assert [text for _, text, look in cells(scene, "items") if "wrong" in look] == ["6", "7"]
    assert "Tokens lost to truncation: 2." in str(scene.steps[-1].caption)


def test_the_default_collate_shows_torchs_error_only_for_unequal_items():
    batch = Batch.of([[4, 5], [6], [7], [8]])
    scene = dataloader.build(batch, Settings(collate="default")).scene
    assert [text for _, text, _ in cells(scene, "batch0")] == ["RuntimeError"]
    assert [text for _, text, _ in cells(scene, "batch1")] == ["7", "8", "102", "103"]


def test_a_window_draws_its_own_part_of_each_batch():
    batch = Batch.of([list(range(100 * b, 100 * b + 100 - b)) for b in range(4)])
    scene = dataloader.build(batch, Settings(rows=(1, 2), steps=(97, 98))).scene
    assert by_place(cells(scene, "batch0")) == {(1, 97): "197", (1, 98): "198"}
    assert by_place(cells(scene, "batch1")) == {(2, 97): "297"}
