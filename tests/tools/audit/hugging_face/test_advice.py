"""Each fix is applied, and must give what the original model gives each sample alone."""

import pytest
import torch

import seqviz
from seqviz.core.concatenation import concatenate
from tests.tools.audit.test_others_models import TEXTS, built, end_to_end, padding

pytestmark = pytest.mark.usefixtures("no_gradients")
WORDS = [text.clamp(min=3) for text in TEXTS]  # clear of every pad id


@pytest.fixture
def no_gradients():
    with torch.no_grad():
        yield


def fixes(model, collate, samples=WORDS):
    return list(
        dict.fromkeys(e.fix for e in seqviz.audit(model, samples, collate_fn=collate).leaks)
    )


def end_to_end_alone(model):
    return torch.cat([model(each[None])[0] for each in WORDS], dim=1)


def real_steps(model, batch, **more):
    return model(**batch | more)[0][batch["attention_mask"].bool()][None]


def test_generation_is_told_to_pad_on_the_left():
    model = built("LlamaForCausalLM", "Llama", intermediate_size=32, initializer_range=0.5)

    def generate(**batch):
        return model.generate(**batch, max_new_tokens=3, min_new_tokens=3, do_sample=False)[:, -3:]

    assert fixes(generate, padding()) == ['To generate, pad on the left: padding_side="left".']
    alone = torch.cat([generate(input_ids=each[None]) for each in WORDS])
    assert generate(**padding("left")(WORDS)).equal(alone)
    assert fixes(generate, padding("left")) == []


def test_a_classifier_with_another_pad_id_is_told_both():
    model = built("GPT2ForSequenceClassification", "GPT2")
    model.config.pad_token_id = 2
    alone = torch.cat([model(each[None]).logits for each in WORDS])
    (fix,) = fixes(model, padding())
    assert "config.pad_token_id is 2, and the batch is padded with 0" in fix
    exec(fix.partition("Set ")[2].rstrip("."), {"model": model})
    torch.testing.assert_close(model(**padding()(WORDS)).logits, alone)


def test_a_forgotten_mask_is_named():
    model = built("BertModel", "Bert", intermediate_size=32)
    (fix,) = fixes(model, padding(without=["attention_mask"]))
    assert "attention_mask" in fix
    torch.testing.assert_close(real_steps(model, padding()(WORDS)), end_to_end_alone(model))


@pytest.mark.parametrize("family", ["GPT2", "Roberta"])
def test_positions_count_from_where_the_model_does(family):
    model = built(f"{family}Model", family, intermediate_size=32)
    if family == "Roberta":  # as it is published; this batch's 0 is then a word to it
        model.embeddings.padding_idx = 1

    def hidden(**batch):
        return model(**batch)[0]

    (fix,) = fixes(hidden, padding("left"))
    assert fix.endswith("+ 2.") == (family == "Roberta")
    names = {"mask": (batch := padding("left")(WORDS))["attention_mask"]}
    exec(fix.partition(": ")[2].rstrip("."), names)
    found = real_steps(model, batch, position_ids=names["position_ids"])
    torch.testing.assert_close(found, end_to_end_alone(model))


def test_a_model_without_position_ids_is_told_to_pad_on_the_right():
    encoder = built("BartModel", "Bart", encoder_ffn_dim=16, decoder_layers=0).encoder
    assert fixes(encoder, padding("left")) == ["Pad on the right."]
    torch.testing.assert_close(real_steps(encoder, padding()(WORDS)), end_to_end_alone(encoder))


@pytest.mark.parametrize("family", ["DistilBert", "ModernBert", "Bloom", "Mpt"])
def test_a_model_that_ignores_restarts_is_told_of_a_block_mask(family):
    sizes = {"DistilBert": {"hidden_dim": 16}, "ModernBert": {"intermediate_size": 16}}
    model = built(f"{family}Model", family, **sizes.get(family, {}))
    found = fixes(model, end_to_end("input_ids", "position_ids"))
    assert "block-diagonal" in found[-1] and "position_ids" not in str(found)
    if family in sizes:
        row = concatenate(WORDS)
        block = (row["position_ids"][0] == 0).cumsum(0)
        mask = (block[:, None] == block)[None, None]
        found = model(row["input_ids"], position_ids=row["position_ids"], attention_mask=mask)[0]
    else:  # they take none
        found = real_steps(model, padding()(WORDS))
    torch.testing.assert_close(found, end_to_end_alone(model))


def test_a_model_that_heeds_restarts_is_told_of_them():
    model = built("LlamaModel", "Llama", intermediate_size=32)
    (fix,) = fixes(model, end_to_end("input_ids"))
    assert "position_ids that restart" in fix
    found = model(**end_to_end("input_ids", "position_ids")(WORDS))[0]
    torch.testing.assert_close(found, end_to_end_alone(model))
