"""Hugging Face's models, built small. `make test-transformers` runs this."""

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

import seqviz
from seqviz.core.concatenation import concatenate
from tests.tools.audit.zoo import samples_of

transformers = pytest.importorskip("transformers")

TEXTS = samples_of(3, 7, 2, 5)
SOUNDS = [torch.randn(n, generator=torch.Generator().manual_seed(n)) for n in (200, 320, 130)]
SIZES = {"vocab_size": 20, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SIZES |= {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1}
AUDIO = {"conv_dim": (8, 8), "conv_kernel": (10, 3), "conv_stride": (5, 2), "intermediate_size": 32}
AUDIO |= {"num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2, "mask_time_length": 2}


def built(name, family, **settings):
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(**SIZES, **settings)
    return getattr(transformers, name)(config).eval()


def padding(side="right", name="input_ids", without=(), extra=()):
    def collate(samples):
        ids = pad_sequence(samples, True, 0, side)
        mask = pad_sequence([torch.ones(len(x)).long() for x in samples], True, 0, side)
        more = {"position_ids": (mask.cumsum(1) - 1).clamp(min=0)}
        more["labels"] = ids.masked_fill(mask == 0, -100)
        batch = {name: ids, "attention_mask": mask} | {key: more[key] for key in extra}
        return {key: value for key, value in batch.items() if key not in without}

    return collate


def end_to_end(*names):
    return lambda samples: (
        {name: concatenate(samples)[name] for name in names} | {"use_cache": False}
    )


def leaks(model, collate, samples=TEXTS):
    report = seqviz.audit(model, samples, collate_fn=collate)
    assert all("transformers" in leak.file for leak in report.leaks)
    print(report)
    return [(leak.module, leak.kind) for leak in report.leaks]


@pytest.fixture(params=["sdpa", "eager"])
def attention(request):
    return request.param


@pytest.mark.parametrize("training", [False, True])
def test_bert_needs_its_mask(attention, training):
    model = built("BertModel", "Bert", intermediate_size=32, attn_implementation=attention)
    assert leaks(model.train(training), padding()) == []
    kind = "attention" if attention == "sdpa" else "softmax"
    assert leaks(model, padding(without=["attention_mask"])) == [
        (f"encoder.layer.{n}.attention.self", kind) for n in range(2)
    ]


def test_gpt2_padded_left_needs_position_ids(attention):
    model = built("GPT2LMHeadModel", "GPT2", attn_implementation=attention)
    assert leaks(model, padding(extra=["labels"])) == []
    assert leaks(model, padding("left")) == [("transformer", "positions")]
    assert leaks(model, padding("left", extra=["position_ids"])) == []
    assert leaks(model, padding("left", extra=["position_ids", "labels"])) == [(None, "loss")]


def test_llama_padded_left_needs_only_its_mask(attention):
    model = built("LlamaForCausalLM", "Llama", intermediate_size=32, attn_implementation=attention)
    assert leaks(model, padding("left")) == []
    found = leaks(model, padding("left", without=["attention_mask"]))
    assert [module for module, _ in found] == [f"model.layers.{n}.self_attn" for n in range(2)]


@pytest.mark.parametrize(
    "name, family", [("GPT2LMHeadModel", "GPT2"), ("LlamaForCausalLM", "Llama")]
)
def test_a_shared_row_needs_positions_that_restart(name, family, attention):
    model = built(name, family, intermediate_size=32, attn_implementation=attention)
    kinds = [kind for _, kind in leaks(model, end_to_end("input_ids"))]
    assert kinds == ["positions"] * (family == "GPT2") + ["blocks"] * 2
    assert leaks(model, end_to_end("input_ids", "position_ids", "labels")) == []


def test_wav2vec2_leaks_through_its_group_norm_alone():
    collate = padding(name="input_values")
    model = built("Wav2Vec2Model", "Wav2Vec2", feat_extract_norm="group", **AUDIO)
    assert leaks(model, collate, SOUNDS) == [
        ("feature_extractor.conv_layers.0.layer_norm", "normalisation")
    ]
    model = built("Wav2Vec2Model", "Wav2Vec2", feat_extract_norm="layer", **AUDIO)
    assert leaks(model, collate, SOUNDS) == []
    assert leaks(model.train(), collate, SOUNDS) == []


def test_a_conformer_leaks_through_its_depthwise_convolutions():
    settings = AUDIO | {"feat_extract_norm": "layer", "conv_depthwise_kernel_size": 5}
    model = built("Wav2Vec2ConformerModel", "Wav2Vec2Conformer", **settings)
    collate = padding(name="input_values")
    assert leaks(model, collate, SOUNDS) == [
        (f"encoder.layers.{n}.conv_module.depthwise_conv", "convolution") for n in range(2)
    ]

    def zero_the_padding(module, args):
        return args[0] * mask[:, None, :]

    def fixed(input_values, attention_mask):
        nonlocal mask
        frames = model._get_feat_extract_output_lengths(attention_mask.sum(1))
        mask = torch.arange(frames.max()) < frames[:, None]
        return model(input_values, attention_mask)

    mask = None
    for layer in model.encoder.layers:
        layer.conv_module.depthwise_conv.register_forward_pre_hook(zero_the_padding)
    assert leaks(fixed, collate, SOUNDS) == []
