"""What is drawn, read back from the SVG and held against torch."""

import html
import json
import re
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from seqviz.batch import Batch, format_value
from seqviz.draw.export import to_svg
from seqviz.draw.window import MAX_DRAWN_CELLS, Window, choose_window
from seqviz.lessons.common.network import Architecture, build_network, run_packed
from seqviz.lessons.common.packing import pack
from seqviz.lessons.common.padding import pad, tensors
from seqviz.lessons.common.settings import COLLATES
from seqviz.lessons.dataloader import scene as loader
from seqviz.lessons.dataloader.run import load
from seqviz.lessons.lstm import scene as recurrent
from seqviz.lessons.lstm.equations import equations
from seqviz.lessons.lstm.run import trace_batch
from seqviz.lessons.masks import scene as masks
from seqviz.lessons.masks.run import compare
from seqviz.lessons.pack import scene as pack_view
from seqviz.lessons.pad import scene as pad_view
from seqviz.lessons.unpack import scene as unpack_view
from seqviz.lessons.unpack.run import unpack
from seqviz.lessons.walkthrough import scene as walkthrough
from seqviz.lessons.why_pack import scene as drift_view
from seqviz.lessons.why_pack.run import drift
from tests.batches import MARKUP, SENTENCES, architectures, batches

ids = (
    st.sampled_from([1, 2, 5, 17, 24])
    .flatmap(
        lambda n: st.lists(
            st.lists(st.integers(0, 99), min_size=1, max_size=5), min_size=n, max_size=n
        )
    )
    .map(Batch.of)
)


@st.composite
def windowed(draw, source):
    batch = draw(source)
    if draw(st.booleans()):
        return batch, choose_window(batch.lengths, 1)
    rows = range(draw(st.integers(0, batch.size - 1)), batch.size)[:4]
    steps = range(draw(st.integers(0, batch.longest - 1)), batch.longest)[:2]
    return batch, Window(batch.lengths, batch.longest, rows, steps, is_needed=True)


def cells(scene, panel, step=-1):
    """(key, text, classes) of the cells that `panel` shows at `step`, in drawing order."""

    def visible(element):
        classes = element.get("class", "").split()
        if "cell" in classes and not {"gone", "future"} & set(classes):
            yield element.get("data-key"), "".join(element.itertext()), classes
        elif not {"gone", "future"} & set(classes):
            for child in element:
                yield from visible(child)

    step %= len(scene.steps)
    blocks = [block.node.markup("en", step) for name, block in scene.blocks() if name == panel]
    return [cell for block in blocks for cell in visible(ElementTree.fromstring(block))]


def by_place(found):
    keyed = [(key, text) for key, text, _ in found if key and key[0].isdigit()]
    return {tuple(map(int, key.split(","))): text for key, text in keyed}


def value(text):
    return float(text.replace("−", "-"))


def walk(batch, window):
    packing = pack(batch)
    output, _ = run_packed(build_network(batch, Architecture()), packing.packed)
    return walkthrough.walkthrough_scene(packing, output, window, {}), output


@given(windowed(ids))
def test_every_cell_and_address_of_the_walkthrough(case):
    batch, window = case
    scene, output = walk(batch, window)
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


@given(windowed(ids))
def test_the_staircase_and_both_index_tensors(case):
    batch, window = case
    scene = pack_view.pack_scene(pack(batch), window, {})
    packed = pack_sequence(tensors(batch), enforce_sorted=False)
    ordered = [b for b in packed.sorted_indices.tolist() if b in window.rows]
    totals = [int(text) for _, text, look in cells(scene, "sorted") if "total" in look]
    sizes = packed.batch_sizes[list(window.steps)].tolist()
    assert totals == sizes + [batch.lengths[b] for b in ordered]
    wires = [int(text) for _, text, _ in cells(scene, "wires")]
    assert wires[::2] == packed.unsorted_indices[list(window.rows)].tolist()


@given(windowed(ids), st.booleans(), st.sampled_from(["left", "right"]))
def test_the_padded_grid_is_the_tensor(case, batch_first, side):
    batch, window = case
    padding = pad(batch, batch_first=batch_first, value=-1, side=side)
    scene = pad_view.pad_scene(padding, window, {})
    axes = (window.rows, window.steps) if batch_first else (window.steps, window.rows)
    for panel, tensor in (("padded", padding.padded), ("mask", padding.padded != -1)):
        expected = [str(tensor[i, j].item()) for i in axes[0] for j in axes[1]]
        assert [text for _, text, _ in cells(scene, panel)] == expected
        assert all(key in scene.details for key, _, _ in cells(scene, panel))


@given(windowed(batches()), architectures())
def test_the_board_shows_the_trace(case, architecture):
    batch, window = case
    window = Window(batch.lengths, batch.longest, window.rows[:3], window.steps, True)
    traced = trace_batch(batch, architecture)
    scene = recurrent.recurrent_scene(traced, window, {})
    frame, order = traced.trace.to_frame(), traced.packing.order
    at = len(scene.steps) - 2
    layer, way, t = re.fullmatch(r"l(\d)([fr])\.(\d+)", scene.steps[at].name).groups()
    now = frame[
        (frame.layer == int(layer)) & (frame.direction == (way == "r")) & (frame.t == int(t))
    ]
    expected = [
        number
        for gate in frame.columns[5:]
        for b in order
        if b in window.rows
        for number in now[now.sequence == b][gate]
    ]
    drawn = [value(text) for key, text, look in cells(scene, "board", at) if key and "heat" in look]
    assert drawn == pytest.approx(expected, abs=0.0051)
    final = traced.trace.h_n[-1, [b for b in order if b in window.rows]].flatten().tolist()
    frozen = [value(text) for _, text, _ in cells(scene, "board")]
    assert frozen[-len(final) :] == pytest.approx(final, abs=0.0051)


@given(batches(), architectures())
def test_the_equations_add_up(batch, architecture):
    traced = trace_batch(batch, architecture)
    functions = {"σ": lambda x: torch.tensor(x).sigmoid(), "tanh": lambda x: torch.tensor(x).tanh()}
    for done in traced.passes:
        for t in range(batch.lengths[0]):
            for _, numbers in equations(traced, done, 0, t, architecture.hidden - 1):
                _, sum_, result = numbers.replace("−", "-").replace("·", "*").split(" = ")
                assert float(eval(sum_, dict(functions))) == pytest.approx(float(result), abs=0.004)


@given(windowed(batches()), architectures(), st.booleans())
def test_the_unpacked_grid_is_the_tensor(case, architecture, batch_first):
    batch, window = case
    result = unpack(batch, architecture, batch_first=batch_first, value=9)
    scene = unpack_view.unpack_scene(result, window, {})
    for (b, t), text in by_place(cells(scene, "unpacked")).items():
        found = result.unpacked[(b, t, 0) if batch_first else (t, b, 0)]
        assert value(text) == pytest.approx(found.item(), abs=0.0051)
    claims = [str(detail) for detail in unpack_view.h_n_figure(result, window).details.values()]
    equalities = [claim for claim in claims if "==" in claim]
    assert len(equalities) == len(window.rows) * architecture.directions
    assert all(eval(c, {"h_n": result.h_n, "unpacked": result.unpacked}).all() for c in equalities)


def test_the_last_column_is_marked_wrong_for_the_short_rows():
    result = unpack(SENTENCES, Architecture())
    scene = unpack_view.unpack_scene(result, choose_window(SENTENCES.lengths, 1), {})
    marks = ["wrong" in look for _, _, look in cells(scene, "last")]
    assert marks == [False] * 8 + [True, True, False, True]


def test_yes_drifts_while_the_packed_run_stops():
    result = drift(SENTENCES, Architecture())
    scene = drift_view.drift_scene(result, 1, choose_window(SENTENCES.lengths, 1), {})
    texts = [text for _, text, _ in cells(scene, "track0")]
    tokens, alone, padded, packed = (texts[n : n + 5] for n in range(0, 20, 5))
    assert tokens == ["Yes", "pad", "pad", "pad", "pad"]
    assert alone == packed == [padded[0]] * 5
    assert padded[-1] != padded[0]


@given(windowed(batches()), st.sampled_from(COLLATES), st.booleans())
def test_the_loader_scene_shows_the_real_batches(case, collate, shuffle):
    batch, window = case
    result = load(batch, collate, batch_size=3, shuffle=shuffle, fixed_length=batch.longest)
    scene = loader.loader_scene(result, window)
    for n, loaded in enumerate(result.batches):
        if batch.kind == "ids" and collate in ("longest", "sorted", "fixed"):
            x, rows = loaded.result.output[0], loaded.result.rows
            for (b, t), text in by_place(cells(scene, f"batch{n}")).items():
                assert text == format_value(x[rows.index(b), t].item())
    assert len({step.name for step in scene.steps}) == len(scene.steps)


def all_scenes(batch, rows=None, steps=None):
    def window(copies):
        return choose_window(batch.lengths, copies, rows, steps)

    plain, traced = Architecture(), trace_batch(batch, Architecture(hidden=8, layers=2))
    return [
        walk(batch, window(walkthrough.CELLS_PER_TOKEN))[0],
        pad_view.pad_scene(pad(batch), window(pad_view.CELLS_PER_TOKEN), {}),
        pack_view.pack_scene(pack(batch), window(pack_view.CELLS_PER_TOKEN), {}),
        recurrent.recurrent_scene(traced, window(recurrent.copies(traced)), {}),
        unpack_view.unpack_scene(unpack(batch, plain), window(unpack_view.CELLS_PER_TOKEN), {}),
        drift_view.drift_scene(drift(batch, plain), 0, window(drift_view.CELLS_PER_TOKEN), {}),
        masks.masks_scene(compare("conv", batch, plain), window(masks.CELLS_PER_TOKEN), {}),
        loader.loader_scene(load(batch, "longest", batch_size=8), window(loader.CELLS_PER_TOKEN)),
    ]


def test_a_scene_stays_within_its_budget_whatever_window_is_asked_for():
    batch = Batch.of([[f"word{b}{t}" for t in range(64)] for b in range(32)])
    for scene in all_scenes(batch, (0, 127), (0, 2047)):
        payload = scene.payload("en")
        assert payload["svg"].count('class="cell') <= MAX_DRAWN_CELLS, scene.title
        assert len(json.dumps(payload, ensure_ascii=False)) < 1_100_000, scene.title
        assert "Whole batch" in payload["svg"]


def test_markup_in_tokens_stays_text():
    batch = Batch.of([MARKUP[:6], [*MARKUP[6:], "\x07"]])
    for scene in all_scenes(batch):
        drawn = {element.text for element in ElementTree.fromstring(to_svg(scene)).iter()}
        assert scene.title in (unpack_view.TITLE, drift_view.TITLE) or set(MARKUP) <= drawn
        payload = scene.payload("en")
        for text in [*payload["details"].values(), *(s["caption"] for s in payload["steps"])]:
            assert set(re.findall(r"<[^>]*>", text)) <= {"<code>", "</code>"}
    assert "“</script>”" in html.unescape(all_scenes(batch)[0].payload("en")["details"]["0,3"])


def test_step_names_are_stable_because_links_hold_them():
    names = [" ".join(step.name for step in scene.steps) for scene in all_scenes(Batch.of([["a"]]))]
    assert names == [
        "list pad sort pack.0 lstm.0 unpack",
        "list ids pad mask",
        "padded sort unsort sizes pack.0 packed",
        "start l0f.0 l1f.0 h_n",
        "output columns order last wrong",
        "start forward.0 verdict",
        "input unmasked masked alone",
        "dataset draw.0 items.0 collate.0",
    ]
