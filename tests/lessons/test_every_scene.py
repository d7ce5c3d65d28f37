"""What holds for the scene of every lesson that takes the learner's batch."""

import html
import json
import re
from xml.etree import ElementTree

import pytest

from seqviz.batch import Batch
from seqviz.draw.export import to_svg
from seqviz.draw.layout import DESK, MARGIN, PROJECTOR
from seqviz.draw.screen import NARROW
from seqviz.draw.window import MAX_DRAWN_CELLS
from seqviz.lessons import (
    audit,
    concatenate,
    dataloader,
    generate,
    lstm,
    masks,
    pack,
    pad,
    unpack,
    walkthrough,
    why_pack,
)
from seqviz.settings.table import Settings
from tests.batches import MARKUP
from tests.lessons.helpers import heats
from tests.pictures import CHARACTERS, SCREENS, SENTENCES, markup, seen

LESSONS = {
    "walkthrough": (walkthrough, {}),
    "why_pack": (why_pack, {}),
    "pad": (pad, {}),
    "pack": (pack, {}),
    "lstm": (lstm, {"cell": "lstm", "hidden": 8, "layers": 2}),
    "unpack": (unpack, {}),
    "masks": (masks, {"case": "conv"}),
    "attention": (masks, {"case": "attention"}),
    "loss": (masks, {"case": "loss"}),
    "mean": (masks, {"case": "mean"}),
    "generate": (generate, {}),
    "concatenate": (concatenate, {}),
    "audit": (audit, {}),
    "dataloader": (dataloader, {"batch_size": 8}),
}
STEP_NAMES = {
    "walkthrough": "list pad sort pack.0 lstm.0 unpack",
    "why_pack": "start forward.0 verdict",
    "pad": "list ids pad mask",
    "pack": "padded sort unsort sizes pack.0 packed",
    "lstm": "start l0f.0 l1f.0 h_n",
    "unpack": "output columns order last wrong",
    "masks": "input unmasked masked alone",
    **dict.fromkeys(("attention", "loss", "mean"), "input unmasked masked alone"),
    "generate": "prompts right.0 left.0 ids.0 rotary.2",
    "concatenate": "padded rows starts positions mask labels check check.no_mask layouts",
    "dataloader": "dataset draw.0 items.0 collate.0",
}
LANGUAGE_MODELS = ("generate", "concatenate")  # they take only tokens


def scene_of(name, batch, **window):
    lesson, settings = LESSONS[name]
    return lesson.build(batch, Settings(**settings, **window)).scene


@pytest.mark.parametrize("name", LESSONS)
def test_a_scene_stays_within_its_budget_whatever_window_is_asked_for(name):
    batch = Batch.of([[f"word{b}{t}" for t in range(64 - b % 2)] for b in range(32)])
    payload = scene_of(name, batch, rows=(0, 127), steps=(0, 2047)).payload("en", is_narrow=False)
    assert 0 < markup(payload).count('class="cell') <= MAX_DRAWN_CELLS
    assert len(json.dumps(payload, ensure_ascii=False)) < 1_100_000
    assert "Whole batch" in markup(payload)


@pytest.mark.parametrize("name", LESSONS)
def test_markup_in_tokens_stays_text(name):
    scene = scene_of(name, Batch.of([[*MARKUP, "\x07"], ["a"]]), open_row=0)
    drawn = {each.text for each in ElementTree.fromstring(markup(scene.payload("en"))).iter()}
    assert set(MARKUP) <= drawn
    assert ElementTree.fromstring(to_svg(scene)).tag.endswith("svg")
    payload = scene.payload("en")
    for text in [*payload["details"].values(), *(s["caption"] for s in payload["steps"])]:
        assert set(re.findall(r"<[^>]*>", text)) <= {"<code>", "</code>"}
    if name == "pack":
        assert "“</script>”" in html.unescape(payload["details"]["0,3"])


@pytest.mark.parametrize(
    "name", [name for name in LESSONS if name not in ("unpack", "why_pack", *LANGUAGE_MODELS)]
)
def test_a_frame_is_drawn_as_a_vector(name):
    svg = markup(scene_of(name, Batch.of([[[0.2, -0.8], [0.4, 0.0]], [[-0.6, 0.8]]])).payload("en"))
    strips = {
        tuple(heats(element))
        for element in ElementTree.fromstring(svg).iter()
        if "vector" in element.get("class", "").split()
    }
    assert {(0.25, -1), (0.5, 0), (-0.75, 1)} <= strips and ",…" not in svg


@pytest.mark.parametrize("name", STEP_NAMES)
def test_step_names_are_stable_because_links_hold_them(name):
    steps = scene_of(name, Batch.of([["a"]])).steps
    released = STEP_NAMES[name].split()
    assert [step.name for step in steps if step.name in released] == released
    assert len({step.name for step in steps}) == len(steps)


@pytest.mark.parametrize("features", [3, 40])
@pytest.mark.parametrize("name", ["pad", "pack", "dataloader", "walkthrough", "lstm"])
def test_a_scene_of_frames_stays_within_its_budget_too(name, features):
    batch = Batch.of([[[0.37, -0.61, 1.0, *[0.53] * (features - 3)]] * 64] * 32)
    assert (
        len(scene_of(name, batch, rows=(0, 127), steps=(0, 2047)).as_json("en", False)) < 1_100_000
    )


@pytest.mark.parametrize("batch", [SENTENCES, CHARACTERS], ids=["English", "Chinese"])
@pytest.mark.parametrize("name", LESSONS)
def test_real_sentences_are_drawn_whole_within_each_screen(name, batch):
    lesson, settings = LESSONS[name]
    built = lesson.build(batch, Settings(**settings))
    assert not built.window.is_needed
    widths = {"desk": DESK[0], "projector": PROJECTOR[0], "phone": NARROW + 2 * MARGIN}
    for screen in SCREENS:
        pictures = [seen(built.scene, at, screen) for at in range(len(built.scene.steps))]
        assert max(picture.size[0] for picture in pictures) <= widths[screen]
        texts = {text for picture in pictures for text in picture.texts()}
        assert not [text for text in texts if text.endswith("…")]
        rows = (
            batch.tokens[-1:] if name == "attention" else batch.tokens
        )  # the others are thumbnails
        assert {token for row in rows for token in row} <= texts
