"""The code that the page shows is run, and must give the page's own numbers."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from seqviz.batch import Batch
from seqviz.core.padding import length_mask
from seqviz.lessons import masks
from seqviz.settings.table import Settings
from tests.batches import batches, networks
from tests.lessons.helpers import NEAR, run, windowed
from tests.lessons.masks.reading import drawn, texts

OTHER_WAYS = {
    "attention": ["flipped", "empty", "causal unmasked", "causal masked"],
    "conv": ["zeros"],
    "mean": ["zeros"],
    "max": ["zeros"],
}


@pytest.mark.parametrize("case", OTHER_WAYS)
@settings(max_examples=10)
@given(batch=batches(), chosen=networks(), stride=st.integers(1, 3))
def test_masks(case, batch, chosen, stride):
    ran, result = run(masks.build(batch, chosen.changed(case=case, stride=stride)))
    expected = {way: result.parts[way] for way in OTHER_WAYS[case]}
    for way, values in (expected | {"unmasked": result.unmasked, "masked": result.masked}).items():
        found = ran[way.replace(" ", "_")].reshape(values.shape)
        assert_close(found, values, equal_nan=True, **NEAR)
    real = result.alone[length_mask(result.lengths, result.alone.shape[1])]
    assert_close(torch.cat(list(ran["alone"])).reshape(real.shape), real, **NEAR)


@settings(max_examples=15)
@given(windowed(batches()), networks(case="loss"))
def test_each_mean_loss_that_is_drawn_is_the_scripts(case, chosen):
    batch, window = case
    lesson = masks.build(batch, chosen.changed(**window))
    ran, _ = run(lesson)
    names = {"unmasked": "unmasked", "masked": "masked", "alone": "alone", "prompt": "answer_only"}
    names |= {"end": "by_id", "means": "mean_of_means", "tokens": "over_tokens"}
    for at, step in enumerate(lesson.scene.steps):
        if step.name in names:
            [text] = [t for t in texts(drawn(lesson.scene, at)) if " · " in t]
            mean = float(text.split(" · ")[0].split()[-1])
            assert mean == pytest.approx(ran[names[step.name]].item(), abs=2e-4, nan_ok=True)


def test_a_files_tags_are_the_taggers_labels():
    tags = (("NOUN", "VERB", "ADV"), ("INTJ",))
    batch = replace(Batch.of([["cats", "nap", "here"], ["Yes"]]), tags=tags)
    lesson = masks.build(batch, Settings(case="loss"))
    ran, result = run(lesson)
    assert result.parts["labels"].tolist() == [[2, 3, 0], [1, 0, 0]]
    assert_close(ran["unmasked"], result.unmasked.mean(), **NEAR)
    assert {"NOUN", "VERB", "INTJ"} <= set(texts(drawn(lesson.scene, 0)))
