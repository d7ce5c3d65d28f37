"""Every lesson that draws the learner's batch marks its rows, so that the app can add handles."""

import json
from importlib import import_module
from xml.etree import ElementTree

import pytest

from seqviz.batch import Batch
from seqviz.settings.table import DEFAULTS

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
    marked = ElementTree.fromstring(scene.payload("en")["svg"]).findall(".//*[@data-rows]")
    assert marked
    for rows in marked:
        assert json.loads(rows.get("data-rows"))["lengths"] == [2, 1, 3]
        tokens = [token.get("data-token") for token in rows.findall(".//*[@data-token]")]
        assert sorted(tokens) == ["0,0", "0,1", "1,0", "2,0", "2,1", "2,2"]
