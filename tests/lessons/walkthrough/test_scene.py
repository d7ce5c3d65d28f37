"""What is drawn, read back from the SVG and held against torch."""

import re

import pytest
from hypothesis import given
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from seqviz.lessons import walkthrough
from seqviz.lessons.common.network import Architecture, build_network, run_packed
from seqviz.lessons.common.padding import tensors
from seqviz.lessons.common.settings import Settings
from tests.batches import id_batches
from tests.lessons.helpers import by_place, cells, value, windowed


@given(windowed(id_batches))
def test_every_cell_and_address_of_the_walkthrough(case):
    batch, chosen = case
    lesson = walkthrough.build(batch, Settings(**chosen))
    scene, window = lesson.scene, lesson.window
    output, _ = run_packed(build_network(batch, Architecture()), lesson.result.packed)
    packed = pack_sequence(tensors(batch), enforce_sorted=False)
    padded, _ = pad_packed_sequence(packed, batch_first=True)
    states, _ = pad_packed_sequence(output, batch_first=True)
    places = [(b, t) for b in window.rows for t in window.steps]

    for panel in ("padded", "sorted"):
        assert by_place(cells(scene, panel)) == {at: str(padded[at].item()) for at in places}
    drawn_order = list(dict.fromkeys(b for b, _ in by_place(cells(scene, "sorted"))))
    assert drawn_order == [b for b in packed.sorted_indices.tolist() if b in window.rows]
    totals = [int(text) for _, text, look in cells(scene, "sorted") if "total" in look]
    assert totals == packed.batch_sizes[list(window.steps)].tolist()

    indices = []
    for (b, t), text in by_place(cells(scene, "data")).items():
        address = str(scene.details[f"{b},{t}"])
        index, offset, row = map(
            int, re.search(r"data\[(\d+)\].* (\d+) \+ (\d+)$", address).groups()
        )
        assert f"padded[{b}, {t}]" in address and packed.data[index] == int(text) == padded[b, t]
        assert (offset, row) == (packed.batch_sizes[:t].sum(), packed.unsorted_indices[b])
        assert index == offset + row
        indices.append(index)
    assert indices == sorted(indices)
    assert len(indices) == sum(t < batch.lengths[b] for b, t in places)
    for panel in ("output", "unpacked"):
        for at, text in by_place(cells(scene, panel)).items():
            assert value(text) == pytest.approx(states[at][0].item(), abs=0.0051)
