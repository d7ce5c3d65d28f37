"""What is drawn, read back from the SVG and held against torch."""

from hypothesis import given
from torch.nn.utils.rnn import pack_sequence

from seqviz.batch import Batch
from seqviz.lessons import pack
from seqviz.settings.table import Settings
from seqviz.tensors.padding import tensors
from tests.batches import SENTENCES, id_batches
from tests.lessons.helpers import cells, windowed


@given(windowed(id_batches))
def test_the_staircase_and_both_index_tensors(case):
    batch, chosen = case
    lesson = pack.build(batch, Settings(**chosen))
    scene, window = lesson.scene, lesson.window
    packed = pack_sequence(tensors(batch), enforce_sorted=False)
    ordered = [b for b in packed.sorted_indices.tolist() if b in window.rows]
    totals = [int(text) for _, text, look in cells(scene, "sorted") if "total" in look]
    sizes = packed.batch_sizes[list(window.steps)].tolist()
    assert totals == sizes + [batch.lengths[b] for b in ordered]
    wires = [int(text) for _, text, _ in cells(scene, "wires")]
    assert wires[::2] == packed.unsorted_indices[list(window.rows)].tolist()
    assert wires[1::2] == list(window.rows)
    data = [int(text) for _, text, _ in cells(scene, "data")]
    places = [(b, t) for t in window.steps for b in ordered if t < batch.lengths[b]]
    starts = [0, *packed.batch_sizes.cumsum(0).tolist()]
    assert data == [packed.data[starts[t] + packed.unsorted_indices[b]] for b, t in places]


def test_the_reason_to_sort_names_the_first_step_with_a_gap():
    caption = str(pack.build(SENTENCES, Settings()).scene.steps[0].caption)
    assert "at t = 1 the rows still running are b = 0, 2, 3" in caption
    caption = str(pack.build(Batch.of([[1, 2], [3], [4]]), Settings()).scene.steps[0].caption)
    assert "already longest first" in caption
