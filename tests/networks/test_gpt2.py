"""The hand-written Transformer with GPT-2's weights. `make test-pretrained` runs all of this."""

import pytest
import torch

from seqviz.batch import Batch, InputError
from seqviz.core.transformer import causal_mask, position_ids_for, transformer
from seqviz.lessons.generate.real_model import gpt2_scene, prompts_of
from seqviz.networks import gpt2
from tests.pictures import seen


@pytest.fixture(scope="module")
def weights():
    pytest.importorskip("transformers")
    try:
        return gpt2.download(lambda _: None)
    except InputError:
        pytest.skip("distilgpt2 is not cached, and huggingface.co is out of reach")


def test_its_logits_are_those_of_transformers(weights):
    from safetensors.torch import load_file
    from transformers import GPT2Config, GPT2LMHeadModel

    theirs = GPT2LMHeadModel.from_pretrained(
        None, config=GPT2Config(n_layer=6), state_dict=load_file(weights)
    )
    ids = torch.tensor([[50256, 50256, 7454, 2402, 257], [464, 2057, 373, 4692, 290]])
    mask, ours = (ids != 50256).long(), gpt2.gpt2_model(weights)
    positions = position_ids_for(mask)
    with torch.no_grad():
        wanted = theirs.eval()(ids, attention_mask=mask, position_ids=positions).logits
    found = ours.logits(transformer(ours, ours.embed(ids), positions, causal_mask(mask))[0])
    assert (found - wanted)[mask.bool()].abs().max() < 1e-3


def test_once_upon_a_a_a_a(weights):
    scene = gpt2_scene(["Once upon a", "The battery life of this phone is"], lambda _: None)
    for step, words in ((scene.opens_on, "a a a"), ("ids.2", "time of war")):
        picture = seen(scene, step)
        first_lane, alone, *_ = picture.rows(picture.cells())
        assert " ".join(cell.text for cell in first_lane[-6:]) == f"Once upon a {words}"
        assert [cell.text for cell in alone] == ["time", "of", "war"]
        assert picture.verdicts() == [words == "a a a", False]


def test_offline_it_names_the_cause(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="Check the connection"):
        gpt2.download(lambda _: None)


def test_it_is_given_the_text_behind_the_tokens():
    assert prompts_of(Batch.of([["a", "cat"], ["b"]]), "word") == ["a cat", "b"]
    assert prompts_of(Batch.of([["a", " ", "b"]]), "char") == ["a b"]
    assert prompts_of(Batch.of([["a", "Ġcaf", "Ã©"]]), "gpt2") == ["a café"]
    assert prompts_of(Batch.of([["so", "good", "很", "好"]]), "cjk") == ["so good很好"]
    with pytest.raises(InputError, match="reads text"):
        prompts_of(Batch.of([[1, 2]]), "number")
