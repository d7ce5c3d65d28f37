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
from tests.pictures import SENTENCES, markup, seen

WORDS = Batch.of([["the", "cat", "sat"], ["Yes"], ["we", "like", "green", "tea"]])


def numbers_in(picture, b):
    """(query, key) → the text that stands in that cell of a matrix."""
    texts = picture.find("small", panel=f"matrix {b}")
    return {
        tuple(map(int, re.findall(r"\d+", cell.key)[1:])): text.text
        for cell in picture.find("outline", panel=f"matrix {b}")
        for text in texts
        if cell.box[0] < text.x < cell.box[2] and cell.box[1] < text.y < cell.box[3]
    }


@settings(max_examples=8)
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
        "infinity.causal": scores.masked_fill(ran["blocked"], -torch.inf),
        "unmasked": attention(x, x, x)[1],
        "masked": attention(x, x, x, key_padding_mask=~mask)[1],
        "alone": ran["masked_weights"],
        "masked.causal": scores.masked_fill(ran["blocked"], -torch.inf).softmax(dim=-1),
        "flipped": attention(x, x, x, key_padding_mask=mask)[1],
        "empty": attention(x, x, x, attn_mask=~ran["pairs"])[1],
        "fused": ran["masked_weights"] * mask[..., None],
    }
    for step, values in expected.items():
        picture = seen(lesson.scene, step)
        opened = {int(p.panel.split()[1]) for p in picture.parts if p.panel.startswith("matrix")}
        assert opened
        for b in opened:
            found = numbers_in(picture, b)
            size = lesson.window.length(b) if step == "alone" else len(lesson.window.steps)
            assert len(found) == size**2
            for (q, k), text in found.items():
                assert value(text.replace("∞", "inf")) == pytest.approx(
                    values[b, q, k].item(), abs=0.0051, rel=0.006, nan_ok=True
                )


@pytest.mark.parametrize("b", range(4))
def test_a_long_sentence_opens_as_shades_with_the_others_beside_it(b):
    lesson = masks.build(SENTENCES, Settings(open_row=b))
    picture, length = seen(lesson.scene, "unmasked"), SENTENCES.lengths[b]
    weights, shades = lesson.result.parts["unmasked weights"][b], torch.zeros(13, 13)
    for part in picture.find(kind="weight", panel=f"matrix {b}"):
        for q, k in part.squares:
            shades[q, k] = float(part.element.get("fill-opacity"))
            assert ("harmed" in part.classes) == (q < length <= k)
    in_order = shades.flatten()[weights.flatten().argsort()]
    assert (in_order.diff() >= 0).all() and in_order[-1] > in_order[0] > 0
    others = [other for other in range(4) if other != b]
    assert picture.verdicts("thumbnails") == [other != 2 for other in others]
    asked = [p.element.get("data-change") for p in picture.parts if p.element.get("data-change")]
    assert asked == [f'{{"open_row": {other}}}' for other in others]
    assert not any(seen(lesson.scene, "masked").verdicts())


def test_both_polarities_and_the_row_with_nothing_to_read():
    scene = masks.build(Batch.of([["a"], ["b", "c"]]), Settings(v=2)).scene

    def mask(step):
        return [cell.text for cell in seen(scene, step).cells() if not cell.key]

    assert mask("mask") == ["1", "0", "1", "1"]
    assert mask("polarity") == ["False", "True", "False", "False"]
    assert mask("flipped") == ["True", "False", "True", "True"]
    steps = ("input", "mask", "infinity.causal", "empty")
    assert [len(seen(scene, step).find("shut")) for step in steps] == [0, 1, 3, 2]
    for step, mark in (("empty", "NaN"), ("fused", "0")):
        picture = seen(scene, step)
        edge = max(cell.box[2] for cell in picture.find("outline", panel="matrix 0"))
        beside = [
            p for p in picture.find(panel="matrix 0") if p.element.tag == "text" and p.x > edge
        ]
        assert [part.text for part in beside] == ["✓", mark]


def test_zeros_save_only_the_first_layer():
    lesson = masks.build(WORDS, Settings(case="conv"))
    ran, _ = run(lesson)

    def wrong(step):
        return sorted(cell.key for cell in seen(lesson.scene, step).find("wrong"))

    assert wrong("edge") == wrong("second") == ["0,2", "1,0"]
    assert wrong("unmasked") == ["0,1", "0,2", "0,2", "1,0", "1,0"]
    assert wrong("zeros") == wrong("masked") == wrong("alone") == []
    assert seen(lesson.scene, "zeros").texts().count("≠ 0") == 4
    assert "≠ 0" not in seen(lesson.scene, "masked").texts()
    cells = sorted(seen(lesson.scene, "second").find("vector"), key=lambda cell: cell.y)
    found = [heats(cell.element) for cell in cells if cell.key == "0,2"][1:]
    layers = [ran["between"][0, 2].relu(), ran["zeros"][0, 2], ran["alone"][0][2]]
    for stripes, values in zip(found, layers, strict=True):
        assert F.cosine_similarity(torch.tensor(stripes), values, dim=0) > 0.95


@pytest.mark.parametrize("case", ["conv", "mean", "max"])
def test_every_sentence_gets_its_own_verdict_open_or_not(case):
    lesson = masks.build(SENTENCES, Settings(case=case))
    for step in ("unmasked", "masked"):
        picture, result = seen(lesson.scene, step), lesson.result
        wrong = result.wrong(getattr(result, step)).flatten(1).any(dim=1).tolist()
        assert [picture.verdicts(lane=b) for b in range(4)] == [[each] for each in wrong]


def test_the_labels_of_a_language_model():
    scene = masks.build(Batch.of([["a", "b", "c"], ["d"]]), Settings(v=2, case="loss")).scene

    def first_row(step):
        picture = seen(scene, step)
        tokens, labels, *_ = picture.rows(picture.cells())
        assert [label.x for label in labels] == [token.x for token in tokens[: len(labels)]]
        return " ".join(label.text for label in labels)

    assert first_row("copy") == "a b c <eos>"
    assert first_row("shift") == "b c <eos>"
    assert first_row("prompt") == "−100 c <eos>"
    assert first_row("end") == "b c −100"
    for step, shares in (("means", [1 / 6] * 3 + [1 / 2]), ("tokens", [1 / 4] * 4)):
        picture = seen(scene, step)
        outlines = "".join(bar.outline for bar in picture.find(kind="bar"))
        bars = re.findall(r"M[\d.]+ ([\d.]+)h([\d.]+)v([\d.]+)", outlines)
        tops, widths, heights = torch.tensor([list(map(float, bar)) for bar in bars]).T
        losses = torch.tensor([value(t) for t in picture.texts("labels") if t[0].isdigit()])
        assert (widths / widths.sum()).tolist() == pytest.approx(shares, abs=0.001)
        assert heights / heights.max() == pytest.approx(losses / losses.max(), abs=0.01)
        assert (tops + heights).std() < 0.1  # they stand on one floor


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
        found = [value(cell.text) for cell in seen(scene, step).cells() if "result" in cell.key]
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
    assert not re.search(r'(d|transform)="[^"]*(nan|inf)', markup(payload))
    assert ("Empty" in payload["notes"]) == ([] in rows)


@pytest.mark.parametrize("case", CASES)
def test_the_largest_picture_is_small_and_says_what_it_leaves_out(case):
    batch = Batch.of([[f"w{t}" for t in range(40 - 2 * b)] for b in range(4)])
    lesson = masks.build(batch, Settings(case=case, rows=(0, 3), steps=(0, 39)))
    assert lesson.window.is_cut and "a part is drawn" in lesson.scene.payload("en")["notes"]
    assert len(lesson.scene.as_json("en", is_narrow=False)) < 1_100_000


def test_only_old_links_open_on_the_mean():
    assert (defaults_of(1).case, defaults_of(2).case) == ("mean", "attention")


def test_the_bar_of_shares_counts_padding_outside_the_window():
    batch = Batch.of([["not", "good"], ["very"] * 30])
    lesson = masks.build(batch, Settings(open_row=0))
    assert lesson.window.is_needed
    picture = seen(lesson.scene, "unmasked")
    slot, _ = picture.find("slot", panel="shares 0")
    (padding,) = picture.find("padding", panel="shares 0")
    share = (padding.box[2] - padding.box[0]) / (slot.box[2] - slot.box[0])
    weights = lesson.result.parts["unmasked weights"][0, 1]
    assert share == pytest.approx(float(weights[2:].sum()), abs=0.005)


def test_a_pooled_features_bars_go_up_for_positive_values():
    lesson = masks.build(SENTENCES, Settings(case="mean", open_row=0))
    picture, x = seen(lesson.scene, "input"), lesson.result.parts["x"][0]
    axis = picture.find("axis")[0].points[0][1]
    bars = picture.find(kind="bar")[: SENTENCES.lengths[0]]
    heights = torch.tensor([2 * axis - bar.box[1] - bar.box[3] for bar in bars])
    features = x[: len(bars)].T
    assert F.cosine_similarity(heights[None], features).max() > 0.99


def test_a_typed_pad_is_a_word_like_any_other():
    batch = Batch.of([["the", "food", "<pad>", "<pad>"], ["very", "bad"]])
    ran, _ = run(masks.build(batch, Settings(case="loss")))
    assert ran["is_real"].sum(dim=1).tolist() == [5, 3]
