"""Every lesson that draws the learner's batch marks its rows, so that the app can add handles."""

import json
from importlib import import_module

import pytest

from seqviz.batch import Batch
from seqviz.settings.table import DEFAULTS
from tests.pictures import seen

LESSONS = (
    "walkthrough",
    "why_pack",
    "pad",
    "pack",
    "lstm",
    "unpack",
    "masks",
    "dataloader",
    "generate",
    "concatenate",
    "audit",
)


@pytest.mark.parametrize("name", LESSONS)
def test_each_real_token_is_marked_once(name):
    batch = Batch.of([["a", "b"], ["c"], ["d", "e", "f"]])
    scene = import_module(f"seqviz.lessons.{name}").build(batch, DEFAULTS).scene
    touched = set()
    for at in range(len(scene.steps)):
        for rows in (part for part in seen(scene, at).parts if part.element.get("data-rows")):
            assert json.loads(rows.element.get("data-rows"))["lengths"] == [2, 1, 3]
            tokens = [each.get("data-token") for each in rows.element.findall(".//*[@data-token]")]
            assert len(set(tokens)) == len(tokens)
            touched |= set(tokens)
    assert touched == {"0,0", "0,1", "1,0", "2,0", "2,1", "2,2"}
