"""Real models and trainers, and slow architectures. `make test-pretrained` runs this."""

import runpy
from importlib import import_module

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

import seqviz
from scripts.serving import ROOT
from seqviz.tools.audit import command
from tests.tools.audit import test_others_models as small

trl = pytest.importorskip("trl")
datasets, transformers = map(pytest.importorskip, ("datasets", "transformers"))
pretrained, tiny = (import_module(f"{command.__name__}.{name}") for name in ("pretrained", "tiny"))

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = [
    "The film was great.",
    "Nobody on the night train could say why it had stopped between two stations.",
    "She read the letter twice and put it away.",
    "It rained.",
    "We stayed in and played cards by the stove all week long.",
]


def test_the_docs_show_what_the_sentiment_example_prints(capsys):
    runpy.run_path(str(ROOT / "examples" / "sentiment.py"))
    assert capsys.readouterr().out in (ROOT / "docs" / "audit.md").read_text("utf-8")


def test_smollm2_is_sound_as_it_loads(capsys):
    assert command.main([SMOL]) == 0
    assert capsys.readouterr().out.count("widened from bfloat16") == 2


def test_whisper_always_has_padding_and_so_is_never_called_sound(capsys):
    assert command.main(["openai/whisper-tiny"]) == 2
    assert capsys.readouterr().out.count("still padded") == 2


def test_wav2vec2_on_clips_of_5_and_10_seconds_leaks_at_its_group_norm():
    model = transformers.AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    clips = [torch.randn(n * 16_000, generator=torch.Generator().manual_seed(n)) for n in (5, 10)]

    def collate(clips):
        mask = pad_sequence([torch.ones(len(clip)).long() for clip in clips], True)
        return {"input_values": pad_sequence(clips, True), "attention_mask": mask}

    report = seqviz.audit(model, clips, collate_fn=collate, max_memory=2e9)
    assert [(leak.operation, leak.rows) for leak in report.leaks] == [("group_norm", [0])]


def test_a_trainer_that_masks_tokens_at_random(tmp_path):
    name = "distilbert/distilbert-base-uncased"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    trainer = transformers.Trainer(
        transformers.AutoModelForMaskedLM.from_pretrained(name).train(),
        transformers.TrainingArguments(tmp_path, use_cpu=True, report_to=[], seed=0),
        transformers.DataCollatorForLanguageModeling(tokenizer, mlm_probability=0.3),
        [tokenizer(text, padding="max_length", max_length=32) for text in TEXTS],
    )
    report = seqviz.audit(trainer.model, trainer.get_train_dataloader(), gradients=True)
    assert report.ok and "in a width of 32" in str(report), report


@pytest.mark.parametrize("cache", [True, False])
def test_trls_packed_documents_read_each_other_with_the_cache_on(tmp_path, cache):
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOL, num_hidden_layers=3)
    settings = trl.SFTConfig(tmp_path, use_cpu=True, report_to=[], max_length=32, packing=True)
    trainer = trl.SFTTrainer(
        model,
        settings,
        train_dataset=datasets.Dataset.from_dict({"text": TEXTS * 2}),
        processing_class=transformers.AutoTokenizer.from_pretrained(SMOL),
    )
    model.config.use_cache = cache
    report = seqviz.audit(trainer.model, trainer.get_train_dataloader())
    assert [(leak.kind, leak.rows) for leak in report.leaks] == [
        ("blocks", [0, 1, 2, 3])
    ] * 3 * cache


@pytest.mark.parametrize(
    "name, side, unfitting",
    [
        ("canine", "right", "h_n"),
        ("big_bird", "right", "h_n"),
        ("prophetnet", "right", "h_n"),
        ("recurrent_gemma", "left", "different sides"),
    ],
)
def test_no_advice_is_borrowed_from_another_case(name, side, unfitting):
    report = tiny.subject_of(pretrained.config_of(name, may_be_a_type=True)).audit(side)
    assert report.leaks and unfitting not in str(report)


def test_experts_at_low_capacity_let_rows_compete():
    sizes = {"encoder_ffn_dim": 16, "decoder_layers": 0, "encoder_sparse_step": 1, "num_experts": 4}
    model = small.built("NllbMoeModel", "NllbMoe", moe_eval_capacity_token_fraction=0.2, **sizes)
    assert not seqviz.audit(model.encoder, small.TEXTS, collate_fn=small.padding()).ok
