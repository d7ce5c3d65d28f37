"""Training set-ups around Hugging Face's models, built small."""

import pytest
import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence

import seqviz
from tests.tools.audit.test_others_models import TEXTS, built, padding, transformers
from tests.tools.audit.zoo import samples_of


def kinds(model, samples, collate, **options):
    return [leak.kind for leak in seqviz.audit(model, samples, collate_fn=collate, **options).leaks]


@pytest.mark.parametrize("source_width", [None, 32])
def test_t5_with_labels_padded_to_a_fixed_width(source_width):
    model = built(
        "T5ForConditionalGeneration", "T5", d_kv=8, d_ff=16, decoder_start_token_id=0, num_layers=1
    )
    pairs = [
        (source, target.clamp(min=2)) for source, target in zip(TEXTS, TEXTS[::-1], strict=True)
    ]

    def collate(filler):
        def made(pairs):
            batch = padding()([source for source, _ in pairs])
            if source_width:
                batch = {k: F.pad(t, (0, source_width - t.shape[1])) for k, t in batch.items()}
            labels = [F.pad(target, (0, 32 - len(target)), value=filler) for _, target in pairs]
            return batch | {"labels": torch.stack(labels)}

        return made

    (leak,) = seqviz.audit(lambda **batch: model(**batch), pairs, collate_fn=collate(0)).leaks
    assert leak.operation == "cross_entropy" and "-100" in leak.fix
    with torch.no_grad():
        alone = [model(s[None], labels=t[None]).loss * len(t) for s, t in pairs]
        right = sum(alone) / sum(len(target) for _, target in pairs)
        wrong = model(**collate(0)(pairs)).loss
        assert leak.difference == pytest.approx(abs(wrong - right).item(), rel=1e-3)
        torch.testing.assert_close(model(**collate(-100)(pairs)).loss, right)
    assert kinds(model, pairs, collate(-100), gradients=True) == []


def test_packed_rows_read_each_other_with_the_cache_on():
    model = built("LlamaForCausalLM", "Llama", intermediate_size=32)
    rows = [samples_of(3, 5), samples_of(4, 2, 3)]

    def collate(rows):
        documents = [{"input_ids": each.tolist()} for row in rows for each in row]
        return transformers.DataCollatorWithFlattening(return_flash_attn_kwargs=True)(documents)

    report = seqviz.audit(model, rows, collate_fn=collate)
    assert [(leak.kind, leak.rows) for leak in report.leaks] == [("blocks", [0, 1])] * 2
    assert report.leaks[0].fix.startswith("Pass use_cache=False.")
    with torch.no_grad():
        alone = torch.cat([model(each[None]).logits for row in rows for each in row], dim=1)
        torch.testing.assert_close(model(**collate(rows), use_cache=False).logits, alone)
    assert kinds(model, rows, lambda rows: collate(rows) | {"use_cache": False}) == []


def test_bfloat16_llama_with_labels_on_its_padding():
    model = built("LlamaForCausalLM", "Llama", intermediate_size=32).bfloat16()

    def careless(samples):
        return padding()(samples) | {"labels": pad_sequence(samples, True)}

    assert kinds(model, TEXTS, careless) == ["loss"]
    model.train().gradient_checkpointing_enable()
    assert kinds(model, TEXTS, padding(extra=["labels"]), gradients=True) == []
