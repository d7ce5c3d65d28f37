"""What is drawn, read back from the SVG and held against torch."""

import re

from hypothesis import given
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from seqviz.lessons.pack.round_trip import round_trip_scene
from seqviz.tensors.packing import pack
from seqviz.tensors.padding import tensors
from tests.batches import id_batches
from tests.lessons.helpers import by_place, cells


@given(id_batches)
def test_every_cell_and_address_of_the_round_trip(batch):
    scene = round_trip_scene(pack(batch), with_code=True)
    packed = pack_sequence(tensors(batch), enforce_sorted=False)
    padded, _ = pad_packed_sequence(packed, batch_first=True)
    places = [(b, t) for b in range(batch.size) for t in range(batch.longest)]

    for panel in ("padded", "sorted", "unpacked"):
        assert by_place(cells(scene, panel)) == {at: str(padded[at].item()) for at in places}
    drawn_order = list(dict.fromkeys(b for b, _ in by_place(cells(scene, "sorted"))))
    assert drawn_order == packed.sorted_indices.tolist()
    totals = [int(text) for _, text, look in cells(scene, "sorted") if "total" in look]
    assert totals[batch.size :] == packed.batch_sizes.tolist()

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
