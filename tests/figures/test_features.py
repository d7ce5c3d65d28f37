"""Every stripe of the feature scene, read back and held against torch."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from seqviz.batch import Batch
from seqviz.draw.export import to_svg
from seqviz.draw.window import Window, choose_window
from seqviz.figures.features import embedding_scene, features_scene
from seqviz.lessons.pad.run import embed
from seqviz.networks.recurrent import Architecture, build_network
from seqviz.tensors.packing import pack
from seqviz.tensors.padding import pad
from tests.batches import MARKUP, SENTENCES, architectures, batches, sides
from tests.lessons.helpers import cells, drawings, heats, panel_names, value


def whole_chain(batch, architecture=None, window=None):
    network = build_network(batch, architecture or Architecture())
    return features_scene(pack(batch), network, window or choose_window(batch.lengths, 1))


def strips(scene, panel):
    """Place → its stripes, in drawing order."""
    keyed = [e for root in drawings(scene, panel) for e in root.iter() if e.get("data-key")]
    return {tuple(map(int, e.get("data-key").split(","))): heats(e) for e in keyed if heats(e)}


def assert_drawn(scene, panel, tensor, real):
    drawn, limit = strips(scene, panel), tensor[real].abs().max() or 1
    assert drawn
    for place, found in drawn.items():
        assert found == pytest.approx((tensor[place] / limit).clamp(-1, 1).tolist(), abs=0.006)
    return list(drawn)


@given(batches(), architectures(h0=False))
def test_each_stage_shows_torchs_vectors(batch, architecture):
    scene, padding = whole_chain(batch, architecture), pad(batch)
    network = build_network(batch, architecture)
    x = network.embed(padding.padded)
    packed = pack_padded_sequence(x, padding.lengths, batch_first=True, enforce_sorted=False)
    output, _ = network.rnn(packed)
    unpacked, _ = pad_packed_sequence(output, batch_first=True)
    places = [(b, t) for b in range(min(batch.size, 5)) for t in range(batch.longest)]
    assert assert_drawn(scene, "x", x, padding.mask) == places
    assert assert_drawn(scene, "unpacked", unpacked, padding.mask) == places
    rows = assert_drawn(scene, "packed", x, padding.mask)
    assert assert_drawn(scene, "output", unpacked, padding.mask) == rows
    assert sorted(rows) == [place for place in places if padding.mask[place]]
    if batch.is_integer:
        ids = [int(padding.padded[at]) for at in assert_drawn(scene, "table", x, padding.mask)]
        assert ids == sorted({int(padding.padded[at]) for at in places})
    else:
        assert not {"ids", "table"} & panel_names(scene)

    indices = []
    for b, t in rows:
        said = str(scene.details[f"{b},{t}"])
        indices.append(int(re.search(r"packed.data\[(\d+)\] → output.data\[\1\]", said)[1]))
        listed = [list(map(value, each.split(", "))) for each in re.findall(r"= \[(.*?)\]", said)]
        for numbers, data in zip(listed, (packed.data, output.data), strict=True):
            assert numbers == pytest.approx(data[indices[-1]].tolist(), abs=0.0051)
    assert indices == sorted(indices)


@given(batches(least_length=0), st.booleans(), sides)
def test_the_block_follows_the_layout_of_the_padded_tensor(batch, batch_first, side):
    padding = pad(batch, batch_first=batch_first, side=side)
    x = embed(padding, Architecture())
    scene = embedding_scene(padding, x, choose_window(batch.lengths, 1))
    rows, real = (x, padding.mask) if batch_first else (x.transpose(0, 1), padding.mask.T)
    places = assert_drawn(scene, "x", rows, real)
    assert places == sorted(places, key=lambda at: at if batch_first else at[::-1])
    assert ["pad" in look for _, _, look in cells(scene, "x")] == [not real[at] for at in places]


def test_every_shape_is_named_and_every_vector_has_somewhere_to_fly_from():
    scene = whole_chain(Batch.of([["a", "b", "a"], ["b"]]), Architecture(bidirectional=True))
    said = " ".join(ElementTree.fromstring(to_svg(scene)).itertext())
    shapes = "B=2, T=3", "V=3, E=7", "B=2, T=3, E=7", "N=4, E=7", "N=4, 2H=6", "B=2, T=3, 2H=6"
    assert all(f"({shape})" in said for shape in shapes)
    keys = {name: {key for key, _, _ in cells(scene, name)} for name in panel_names(scene)}
    real = {"0,0", "0,1", "0,2", "1,0"}
    assert keys["packed"] == keys["output"] == real
    assert keys["ids"] == keys["table"] == keys["x"] == keys["unpacked"] == real | {"1,1", "1,2"}
    flights = set(re.findall(r'data-source="(\w+)"', to_svg(scene)))
    assert flights == {"table", "x", "packed", "output"}


def test_packing_takes_a_step_at_a_time():
    scene = whole_chain(SENTENCES)
    steps = range(len(scene.steps))
    assert [len(cells(scene, "x", at)) for at in steps[:3]] == [0, 0, 20]
    assert [len(cells(scene, "packed", at)) for at in steps[2:8]] == [0, 4, 7, 9, 10, 11]


def test_what_is_left_out_is_said():
    batch = Batch.of([list(range(1, 21))] * 7 + [[1]])
    scene = whole_chain(batch, Architecture(embedding=32))
    assert "Drawn: b 0–4, t 0–15" in to_svg(scene)
    assert "first 12 features" in str(scene.steps[2].caption)
    only_padding = Window(batch.lengths, 20, range(7, 8), range(3, 5), is_needed=True)
    scene = whole_chain(batch, window=only_padding)
    assert len(cells(scene, "x")) == 2 and not cells(scene, "packed")


def test_markup_in_tokens_stays_text():
    scene = whole_chain(Batch.of([MARKUP[:6], MARKUP[6:]]))
    assert "<s>" in {each.text for each in ElementTree.fromstring(to_svg(scene)).iter()}
    for text in scene.payload("en")["details"].values():
        assert set(re.findall(r"<[^>]*>", text)) <= {"<code>", "</code>"}
