"""The code that the page shows is run, and must give the page's own numbers."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

from seqviz.batch import Batch
from seqviz.core.padding import length_mask
from seqviz.core.transformer import causal_mask, transformer
from seqviz.lessons import masks
from seqviz.networks.language_model import writer
from seqviz.settings.table import CASES, Settings
from tests.batches import batches, networks
from tests.lessons.helpers import NEAR, run, windowed
from tests.pictures import SENTENCES, seen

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
        found = ran[way.replace(" ", "_")]
        found = (found[0] if isinstance(found, tuple) else found).reshape(values.shape)
        assert_close(found, values, equal_nan=True, **NEAR)
    real = result.alone[length_mask(result.lengths, result.alone.shape[1])]
    assert_close(torch.cat(list(ran["alone"])).reshape(real.shape), real, **NEAR)


@settings(max_examples=15)
@given(windowed(batches()), networks(case="loss"))
def test_each_mean_loss_that_is_drawn_is_the_scripts(case, chosen):
    batch, window = case
    assert_means_are_the_scripts(masks.build(batch, chosen.changed(**window)))


def test_the_writers_mean_losses_are_the_scripts():
    lesson = masks.build(SENTENCES, Settings(case="loss"))
    assert lesson.files and assert_means_are_the_scripts(lesson) == [
        True,
        False,
        False,
        False,
        True,
        True,
        False,
    ]


def assert_means_are_the_scripts(lesson):
    """Gives whether each is marked as wrong."""
    ran, _ = run(lesson)
    means = {name: ran.get(name) for name in ("unmasked", "masked", "alone")}
    if "labels_by_id" in ran:
        for step, labels in (("prompt", ran["answer_labels"]), ("end", ran["labels_by_id"])):
            means[step] = ran["losses_for"](labels)[labels[:, 1:] != -100].mean()
        means |= {"means": ran["mean_of_means"], "tokens": ran["over_tokens"]}
    if "unmasked" not in ran:
        means |= {"unmasked": ran["with_padding"].mean(), "masked": ran["over_tokens"]}
        means["alone"] = torch.cat(ran["each_alone"]).mean()
    marks = []
    for step, expected in means.items():
        [text] = [text for text in seen(lesson.scene, step).texts("chart") if " · " in text]
        mean, alone = (float(half.split()[-1]) for half in text.split(" · "))
        assert mean == pytest.approx(expected.item(), abs=2e-4, nan_ok=True)
        assert abs(mean - alone) < 3e-4 if text[0] == "✓" else mean != alone
        marks.append(text[0] == "✗")
    return marks


@pytest.mark.parametrize("case", CASES)
def test_a_script_prints_the_comparison_and_no_tensors(case, capsys):
    run(masks.build(SENTENCES, Settings(case=case)))
    printed = capsys.readouterr().out
    assert "masked" in printed and "tensor" not in printed and printed.count("\n") <= 3


def test_the_writers_attention_is_that_of_its_first_layer():
    ran, result = run(masks.build(SENTENCES, Settings()))
    assert_close(ran["unmasked"], result.unmasked, **NEAR)
    ids, model = pad_sequence(ran["prompts"], True), writer(SENTENCES).learned._replace(layers=1)
    _, own = transformer(model, model.embed(ids), torch.arange(13), causal_mask(ids != 0))
    assert_close(result.parts["causal masked weights"], own, **NEAR)


def test_a_files_tags_are_the_taggers_labels():
    tags = (("NOUN", "VERB", "ADV"), ("INTJ",))
    batch = replace(Batch.of([["cats", "nap", "here"], ["Yes"]]), tags=tags)
    lesson = masks.build(batch, Settings(case="loss"))
    ran, result = run(lesson)
    assert result.parts["labels"].tolist() == [[2, 3, 0], [1, 0, 0]]
    assert_close(ran["unmasked"], result.unmasked.mean(), **NEAR)
    assert {"NOUN", "VERB", "INTJ"} <= set(seen(lesson.scene, 0).texts())
