"""What is drawn, read back from the SVG and held against torch."""

from hypothesis import given
from torch.nn.utils.rnn import pack_sequence

from seqviz.lessons import pack
from seqviz.lessons.common.padding import tensors
from seqviz.lessons.common.settings import Settings
from tests.batches import id_batches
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
