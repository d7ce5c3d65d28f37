"""What is drawn, read back from the SVG and held against torch."""

import pytest
from hypothesis import given
from torch.nn.utils.rnn import pack_sequence

from seqviz.batch import Batch
from seqviz.lessons import pack
from seqviz.settings.table import Settings
from seqviz.tensors.padding import tensors
from tests.batches import SENTENCES, id_batches
from tests.lessons.helpers import cells, windowed
from tests.pictures import seen


@given(windowed(id_batches))
def test_the_staircase_and_both_index_tensors(case):
    batch, chosen = case
    lesson = pack.build(batch, Settings(**chosen))
    scene, window = lesson.scene, lesson.window
    packed = pack_sequence(tensors(batch), enforce_sorted=False)
    ordered = [b for b in packed.sorted_indices.tolist() if b in window.rows]
    totals = [int(text) for _, text, look in cells(scene, "sorted") if "total" in look]
    sizes = packed.batch_sizes[list(window.steps)].tolist()
    assert totals == [batch.lengths[b] for b in ordered] + sizes
    wires = [int(text) for _, text, _ in cells(scene, "wires")]
    assert wires[::2] == packed.unsorted_indices[list(window.rows)].tolist()
    assert wires[1::2] == ordered
    data = [int(text) for _, text, _ in cells(scene, "data")]
    places = [(b, t) for t in window.steps for b in ordered if t < batch.lengths[b]]
    starts = [0, *packed.batch_sizes.cumsum(0).tolist()]
    assert data == [packed.data[starts[t] + packed.unsorted_indices[b]] for b, t in places]


def test_the_reason_to_sort_names_the_first_step_with_a_gap():
    caption = str(pack.build(SENTENCES, Settings()).scene.steps[0].caption)
    assert "at t = 1 the rows still running are b = 0, 2, 3" in caption
    caption = str(pack.build(Batch.of([[1, 2], [3], [4]]), Settings()).scene.steps[0].caption)
    assert "already longest first" in caption


def test_each_wire_leads_from_a_row_to_its_place_among_the_sorted_rows():
    lesson = pack.build(SENTENCES, Settings())
    picture = seen(lesson.scene, "unsort")
    lines = picture.rows(picture.cells("wires"))
    assert [int(right.text) for _, right in lines] == lesson.result.packed.sorted_indices.tolist()
    for b, rank in enumerate(lesson.result.packed.unsorted_indices.tolist()):
        [wire] = picture.find(kind="wire", panel="wires", lane=b)
        assert wire.points[0] == pytest.approx((lines[b][0].box[2], lines[b][0].y), abs=1)
        assert wire.points[-1] == pytest.approx((lines[rank][1].box[0], lines[rank][1].y), abs=1)


def test_it_opens_with_data_filled():
    scene = pack.build(SENTENCES, Settings()).scene
    assert len(seen(scene, scene.opens_on).cells("data")) == sum(SENTENCES.lengths)
