"""What is drawn, read back from the SVG and held against torch."""

import re

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings

from seqviz.batch import Batch
from seqviz.lessons import masks
from seqviz.settings.table import CASES, Settings, defaults_of
from tests.batches import batches
from tests.lessons.helpers import heats, run, value, windowed
from tests.lessons.masks.reading import classes, drawn, having, texts

WORDS = Batch.of([["the", "cat", "sat"], ["Yes"], ["we", "like", "green", "tea"]])


def by_key(root, prefix):
    return {
        tuple(map(int, re.findall(r"\d+", key))): "".join(element.itertext())
        for element in root.iter()
        if (key := element.get("data-key", "")).startswith(prefix)
    }


def sizes(bars):
    """The width and the height of each."""
    found = (re.search(r"h([-\d.]+)v([-\d.]+)", bar.get("d")).groups() for bar in bars)
    return [(float(width), abs(float(height))) for width, height in found]


@settings(max_examples=12)
@given(windowed(batches()))
def test_every_cell_of_attention_is_torchs(case):
    batch, window = case
    lesson = masks.build(batch, Settings(**window))
    ran, _ = run(lesson)
    x, mask, attention = ran["x"], ran["mask"], ran["attention"].requires_grad_(False)
    scores = ran["query"] @ ran["key"].mT / x.shape[2] ** 0.5
    expected = {
        "input": scores,
        "infinity": scores.masked_fill(~mask[:, None], -torch.inf),
        "infinity.causal": ran["scores"],
        "unmasked": attention(x, x, x)[1],
        "masked": attention(x, x, x, key_padding_mask=~mask)[1],
        "alone": ran["masked_weights"],
        "masked.causal": ran["scores"].softmax(dim=-1),
        "flipped": attention(x, x, x, key_padding_mask=mask)[1],
        "empty": attention(x, x, x, attn_mask=~ran["pairs"])[1],
        "fused": ran["masked_weights"] * mask[..., None],
    }
    for step, values in expected.items():
        pairs = by_key(drawn(lesson.scene, step), "pair")
        assert len(pairs) == len(lesson.window.rows) * len(lesson.window.steps) ** 2
        for (b, q, k), text in pairs.items():
            if step == "alone" and not ran["pairs"][b, q, k]:
                assert text == ""
            elif not text.endswith("…"):
                assert value(text.replace("∞", "inf")) == pytest.approx(
                    values[b, q, k].item(), abs=0.0051, rel=0.006, nan_ok=True
                )


def test_both_polarities_and_the_row_with_nothing_to_read():
    scene = masks.build(Batch.of([["a"], ["b", "c"]]), Settings()).scene

    def mask(step):
        cells = having(drawn(scene, step), "cell", "neutral")
        return [texts(cell)[0] for cell in cells if "pad" not in classes(cell)]

    assert mask("mask") == ["1", "0", "1", "1"]
    assert mask("polarity") == ["False", "True", "False", "False"]
    assert mask("flipped") == ["True", "False", "True", "True"]
    steps = ("input", "mask", "infinity.causal", "empty")
    assert [len(having(drawn(scene, step), "shut")) for step in steps] == [0, 2, 4, 3]
    for step, mark in (("empty", "NaN"), ("fused", "0")):
        marks = [each.text for each in having(drawn(scene, step), "reading") if len(each.text) < 4]
        assert marks == ["✓", mark, "b=0", "✓", "✓", "b=1"]


def test_zeros_save_only_the_first_layer():
    lesson = masks.build(WORDS, Settings(case="conv"))
    ran, _ = run(lesson)

    def wrong(step):
        return [cell.get("data-key") for cell in having(drawn(lesson.scene, step), "wrong")]

    assert wrong("edge") == wrong("second") == ["0,2", "1,0"]
    assert wrong("unmasked") == ["0,2", "0,1", "0,2", "1,0", "1,0"]
    assert wrong("zeros") == wrong("masked") == wrong("alone") == []
    assert texts(drawn(lesson.scene, "zeros")).count("≠ 0") == 4
    assert "≠ 0" not in texts(drawn(lesson.scene, "masked"))
    cells = having(drawn(lesson.scene, "second"), "vector")
    found = [heats(cell) for cell in cells if cell.get("data-key") == "0,2"][1:]
    layers = [ran["between"][0, 2].relu(), ran["zeros"][0, 2], ran["alone"][0][2]]
    for stripes, values in zip(found, layers, strict=True):
        assert F.cosine_similarity(torch.tensor(stripes), values, dim=0) > 0.95


def test_the_labels_of_a_language_model():
    scene = masks.build(Batch.of([["a", "b", "c"], ["d"]]), Settings(case="loss")).scene

    def first_row(step):
        lane = drawn(scene, step)[0]
        return " ".join(texts(cell)[0] for cell in having(lane, "cell")).partition(" <eos> a")[0]

    assert first_row("copy") == "a b c <eos>"
    assert first_row("shift") == "b c <eos>"
    assert first_row("prompt") == "−100 c <eos>"
    assert first_row("end") == "b c −100"
    for step, shares in (("means", [1 / 6] * 3 + [1 / 2]), ("tokens", [1 / 4] * 4)):
        root = drawn(scene, step)
        widths, heights = torch.tensor(sizes(having(root, "bar"))).T
        losses = torch.tensor([value(each.text) for each in having(root, "medium")])
        assert (widths / widths.sum()).tolist() == pytest.approx(shares, abs=0.001)
        assert heights / heights.max() == pytest.approx(losses / losses.max(), abs=0.01)


@pytest.mark.parametrize(
    ("case", "rows", "expected"),
    [
        ("mean", [[3.0], [1.0, 2.0, 6.0]], [[1, 3], [1, 3], [3, 3]]),
        ("max", [[-0.001], [0.002, 0.00003]], [[0, 0.002], [0, 0.002], [-0.001, 0.002]]),
    ],
)
def test_pooling_worked_by_hand(case, rows, expected):
    scene = masks.build(Batch.of(rows), Settings(case=case)).scene
    for step, pooled in zip(("unmasked", "zeros", "masked"), expected, strict=True):
        cells = [c for c in having(drawn(scene, step), "cell") if "result" in c.get("data-key")]
        found = [value(texts(cell)[0]) for cell in cells]
        assert (found[::2], found[1::2]) == (pooled, expected[-1])
    assert "Wrong: 1 of 2 sequences" in str(scene.steps[1].caption)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("rows", [[[3, 1], [], [5]], [[1, 2], [3, 4]], [[7]]])
def test_an_empty_row_or_no_padding_is_drawn_and_runs(case, rows):
    lesson = masks.build(Batch.of(rows), Settings(case=case, stride=2))
    run(lesson)
    payload = lesson.scene.payload("en")
    captions = " ".join(step["caption"] for step in payload["steps"])
    assert not re.search(r"up to (0\.?(?![.\d])|nan)", captions)
    assert not re.search(r'(d|transform)="[^"]*(nan|inf)', payload["svg"])
    assert ("Empty" in payload["notes"]) == ([] in rows)


@pytest.mark.parametrize("case", CASES)
def test_the_largest_picture_is_small_and_says_what_it_leaves_out(case):
    batch = Batch.of([[f"w{t}" for t in range(12 - 2 * b)] for b in range(4)])
    lesson = masks.build(batch, Settings(case=case, rows=(0, 3), steps=(0, 11)))
    assert lesson.window.is_cut and "a part is drawn" in lesson.scene.payload("en")["notes"]
    assert len(lesson.scene.as_json("en", for_phones=False)) < 1_100_000


def test_only_old_links_open_on_the_mean():
    assert (defaults_of(1).case, defaults_of(2).case) == ("mean", "attention")
