"""A real sentiment model, padded to 128 without its mask. It needs `pip install transformers`."""

from typing import Any

from transformers import AutoModelForSequenceClassification, AutoTokenizer

import seqviz

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
tokenizer = AutoTokenizer.from_pretrained(NAME)
model = AutoModelForSequenceClassification.from_pretrained(NAME)


def collate(texts: list[str]) -> dict[str, Any]:
    batch = tokenizer(texts, padding="max_length", max_length=128, return_tensors="pt")
    return {"input_ids": batch["input_ids"]}  # the mask is forgotten


def alone(texts: list[str]) -> dict[str, Any]:
    return {"input_ids": tokenizer(texts, return_tensors="pt")["input_ids"]}


for name, make in (("alone", alone), ("padded", collate)):
    positive = model(**make(["great"])).logits.softmax(1)[0, 1]
    print(f'"great", {name}: {positive:.0%} positive')
print()

texts = ["great", "a slow start, but worth the wait", "I would not watch it again"]
print(seqviz.audit(model, texts, collate_fn=collate, alone=alone))
