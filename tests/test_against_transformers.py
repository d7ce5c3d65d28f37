"""Our tensors against Hugging Face's collators, and our claims against its GPT-2 and Llama.

`make test-transformers` runs this; without that library it is skipped.
"""

import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
import torch
from packaging.requirements import Requirement
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

import seqviz
from seqviz.core import collates
from seqviz.core.concatenation import block_mask, concatenate
from seqviz.core.transformer import position_ids_for, rotate
from seqviz.lessons.mistakes.diagnosis import diagnose
from tests.figures.test_batch_faults import marks
from tests.lessons.mistakes.made import failure, run

transformers = pytest.importorskip("transformers")

SEQUENCES = [torch.tensor(row) for row in ([4, 5], [7], [1, 2, 3, 9])]
ROW = concatenate(SEQUENCES)


@pytest.fixture(scope="module", params=["gpt2", "llama"])
def model(request):
    torch.manual_seed(0)
    sizes = {"vocab_size": 16, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"initializer_range": 0.5, "bos_token_id": 0, "eos_token_id": None, "pad_token_id": 0}
    if request.param == "llama":
        return transformers.LlamaForCausalLM(
            transformers.LlamaConfig(intermediate_size=32, **sizes)
        ).eval()
    return transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes)).eval()


@torch.no_grad()
def logits(model, input_ids, **given):
    return model(input_ids, **given).logits


def padded(side):
    ids = pad_sequence(SEQUENCES, True, 0, side)
    return ids, (ids != 0).long()


def wrong_rows(found, alone):
    return [
        b for b, (x, y) in enumerate(zip(found, alone, strict=True)) if (x - y).abs().max() > 1e-3
    ]


def test_our_row_is_that_of_the_flattening_collator():
    collator = transformers.DataCollatorWithFlattening(return_flash_attn_kwargs=True)
    theirs = collator([{"input_ids": ids.tolist()} for ids in SEQUENCES])
    theirs["cu_seqlens"] = theirs["cu_seq_lens_q"]
    assert_close(ROW, {name: theirs[name] for name in ROW})


@pytest.fixture
def tokenizer():
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "cat", "naps"]
    return transformers.BertTokenizer(
        vocab={word: n for n, word in enumerate(words)}, padding_side="left"
    )


def test_read_and_show_take_its_tokenizer_and_its_batch(tokenizer):
    assert seqviz.read("a cat\nnaps", unit=tokenizer).sequences[1] == ["[CLS]", "naps", "[SEP]"]
    encoding = tokenizer(["a cat naps", "cat"], padding=True, return_tensors="pt")
    said = "padded on the left. Checked, with no fault found: the mask against the ids."
    assert said in seqviz.show(encoding).to_html()


def listed(batch):
    return {name: rows.tolist() for name, rows in batch.items()}


@pytest.mark.parametrize("side", ["left", "right"])
def test_its_language_model_collator_is_marked_only_where_the_pad_is_the_end(tokenizer, side):
    tokenizer.padding_side = side
    items = [tokenizer(text) for text in ("a cat naps", "cat")]
    collator = transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)
    assert marks(listed(collator(items))) == {}
    tokenizer.pad_token = tokenizer.sep_token
    [(what, cells)] = marks(listed(collator(items))).items()
    assert "never learns to stop" in what and cells == [(0, 4), (1, 4 if side == "left" else 2)]


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_sound_batches_of_its_collators_have_no_mark(tokenizer, side):
    tokenizer.padding_side = side
    rows = tokenizer(["a cat naps", "cat", "a cat"])["input_ids"]

    def collated(collator, labels):
        pairs = zip(rows, labels, strict=True)
        return listed(collator([{"input_ids": ids, "labels": own} for ids, own in pairs]))

    seq2seq = transformers.DataCollatorForSeq2Seq(tokenizer)
    tagging = transformers.DataCollatorForTokenClassification(tokenizer)
    assert marks(collated(seq2seq, rows[1:] + rows[:1])) == {}
    assert marks(collated(seq2seq, [[-100, -100, *row[2:]] for row in rows])) == {}
    assert marks(collated(tagging, [[-100, *[0] * (len(row) - 2), -100] for row in rows])) == {}
    flat = transformers.DataCollatorWithFlattening()([{"input_ids": row} for row in rows])
    assert marks(listed(flat)) == {}
    assert "not compared" in seqviz.show(collated(seq2seq, [[5, 3]] * 3)).to_html()


@pytest.mark.parametrize(
    ("collator", "padding"),
    [
        ("DataCollatorWithPadding", 1 / 6),
        ("DataCollatorForSeq2Seq", 1 / 6),
        ("DataCollatorWithFlattening", 0),
    ],
)
def test_measure_finds_the_lengths_in_its_collators_batches(tokenizer, collator, padding):
    items = [tokenizer(text) for text in ("a cat naps", "cat", "cat", "a cat")]
    collate = getattr(transformers, collator)(*[tokenizer] * bool(padding))
    result = seqviz.measure(torch.utils.data.DataLoader(items, 2, collate_fn=collate))
    assert result.lengths == [5, 3, 3, 4] and result.padding == pytest.approx(padding)


def test_robertas_own_positions_have_no_mark():
    from transformers.models.roberta.modeling_roberta import RobertaEmbeddings

    ids = torch.tensor([[0, 713, 16, 2], [0, 9904, 2, 1]])
    positions = RobertaEmbeddings.create_position_ids_from_input_ids(ids, 1)
    batch = {"input_ids": ids, "attention_mask": (ids != 1).long(), "position_ids": positions}
    assert marks(listed(batch)) == {}


def test_our_collates_are_its_collators(tokenizer):
    items = [(ids, ids % 3) for ids in SEQUENCES]
    features = [{"input_ids": ids.tolist(), "labels": tags.tolist()} for ids, tags in items]
    tokenizer.padding_side = "right"
    theirs = transformers.DataCollatorForTokenClassification(tokenizer)(features)
    ours = collates.pad_with_tags(items)
    assert_close(ours, (theirs["input_ids"], theirs["attention_mask"].sum(dim=1), theirs["labels"]))
    assert_close(collates.end_to_end(items), (ROW["input_ids"], ROW["position_ids"], ROW["labels"]))


def test_our_rotation_is_llamas():
    from transformers.models.llama import modeling_llama as llama

    x, positions = torch.arange(40.0).reshape(1, 5, 8).sin(), torch.tensor([[3, 0, 1, 7, 20]])
    config = transformers.LlamaConfig(hidden_size=8, num_attention_heads=1)
    cos, sin = llama.LlamaRotaryEmbedding(config)(x, positions)
    theirs, _ = llama.apply_rotary_pos_emb(x[:, None], x[:, None], cos, sin)
    assert_close(rotate(x, positions), theirs[:, 0])


def test_what_the_page_on_generation_claims(model):
    alone = [logits(model, ids[None])[0, -1] for ids in SEQUENCES]
    (right, right_mask), (left, mask) = padded("right"), padded("left")
    assert wrong_rows(logits(model, right, attention_mask=right_mask)[:, -1], alone) == [0, 1]
    is_rotary = model.config.model_type == "llama"
    assert wrong_rows(logits(model, left, attention_mask=mask)[:, -1], alone) == (
        [] if is_rotary else [0, 1]
    )
    with_ids = logits(model, left, attention_mask=mask, position_ids=position_ids_for(mask))
    assert wrong_rows(with_ids[:, -1], alone) == []

    options = {"max_new_tokens": 1, "output_logits": True, "return_dict_in_generate": True}
    assert wrong_rows(model.generate(left, attention_mask=mask, **options).logits[0], alone) == []


def test_what_the_page_on_concatenation_claims(model):
    ids, positions = ROW["input_ids"], ROW["position_ids"]
    alone = [logits(model, each[None])[0] for each in SEQUENCES]

    def wrong(**given):
        return wrong_rows(logits(model, ids, **given)[0].split([2, 1, 4]), alone)

    assert wrong(position_ids=positions, use_cache=False) == []
    assert wrong(position_ids=positions, use_cache=True) == [1, 2]
    assert wrong(position_ids=positions, use_cache=False, attention_mask=torch.ones_like(ids)) == [
        1,
        2,
    ]
    blocks = block_mask(ROW["cu_seqlens"])[None, None]
    assert wrong(position_ids=positions, attention_mask=blocks) == []
    assert wrong(attention_mask=blocks) == ([] if model.config.model_type == "llama" else [1, 2])

    loss = model(ids, position_ids=positions, labels=ROW["labels"], use_cache=False).loss
    scores, targets = (
        torch.cat([each[:-1] for each in alone]),
        torch.cat([each[1:] for each in SEQUENCES]),
    )
    assert_close(loss, torch.nn.functional.cross_entropy(scores, targets))


@pytest.fixture(scope="module")
def hugging_face():
    from tokenizers import Tokenizer, models, pre_tokenizers

    def tokenizer(**special):
        words = Tokenizer(models.WordLevel({"end": 0, "a": 1}, unk_token="a"))
        words.pre_tokenizer = pre_tokenizers.Whitespace()
        return transformers.PreTrainedTokenizerFast(
            tokenizer_object=words, eos_token="end", **special
        )

    def built(kind, config, **more):
        sizes = {
            "vocab_size": 4,
            "hidden_size": 4,
            "num_hidden_layers": 1,
            "num_attention_heads": 1,
        }
        return kind.from_config(config(bos_token_id=0, eos_token_id=0, **sizes, **more)).eval()

    plain, gpt2 = transformers.AutoModel, transformers.GPT2Config
    return {
        "hf": transformers,
        "bare": tokenizer(),
        "tokenizer": tokenizer(pad_token="end"),
        "bert": built(plain, transformers.BertConfig),
        "roberta": built(plain, transformers.RobertaConfig, max_position_embeddings=514),
        "gpt2": built(plain, gpt2, n_positions=512),
        "classifier": built(transformers.AutoModelForSequenceClassification, gpt2),
        "ids": torch.full((2, 600), 3),
        "texts": ["a", "a a"],
        "tagged": [{"input_ids": row, "labels": row} for row in ([1], [1, 1])],
    }


@pytest.mark.parametrize(
    ("cause", "wrong", "mended"),
    [
        *(
            ("too_long", f"{name}(ids)", f"{name}(ids[:, :512])")
            for name in ("bert", "roberta", "gpt2")
        ),
        ("too_long", "bert(ids, token_type_ids=0 * ids)", "bert(ids[:, :512])"),
        ("too_long", "roberta(ids, token_type_ids=0 * ids)", "roberta(ids[:, :512])"),
        ("id_outside_table", "gpt2(ids[:, :2] + 1)", "gpt2(ids[:, :2])"),
        ("id_outside_table", "bert(ids[:, :2] + 1)", "bert(ids[:, :2])"),
        (
            "no_pad_id",
            "classifier(ids[:, :2])",
            "classifier.config.pad_token_id = 0; classifier(ids[:, :2])",
        ),
        (
            "no_pad_token",
            "bare(texts, padding=True)",
            "bare.pad_token = bare.eos_token; bare(texts, padding=True)",
        ),
        (
            "not_padded",
            "tokenizer(texts, return_tensors='pt')",
            "tokenizer(texts, return_tensors='pt', padding=True)",
        ),
        (
            "labels_not_padded",
            "hf.DataCollatorWithPadding(tokenizer)(tagged)",
            "hf.DataCollatorForTokenClassification(tokenizer)(tagged)",
        ),
        (
            "column_not_padded",
            "tokenizer.pad([{'input_ids': [1], 'text': 'a'}], return_tensors='pt')",
            "tokenizer.pad([{'input_ids': [1]}], return_tensors='pt')",
        ),
    ],
)
def test_its_errors_lead_to_their_cause(cause, wrong, mended, hugging_face):
    assert [each.key for each in diagnose(failure(wrong, hugging_face)[0]).causes] == [cause]
    run(mended, hugging_face)


def test_installing_seqviz_would_replace_nothing_that_transformers_needs():
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
    for wanted in map(Requirement, project["project"]["dependencies"]):
        assert version(wanted.name) in wanted.specifier, wanted
