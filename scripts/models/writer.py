"""Trains the writer twice: with learned positions, and with rotary ones."""

import math
from collections import Counter

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from scripts.models.reviews import Review
from seqviz.core.transformer import Model, causal_mask, transformer
from seqviz.networks.stored import END, PAD, UNKNOWN, save

WIDTH, LAYERS, POSITIONS = 64, 2, 64
EPOCHS, BATCH_SIZE, DROPOUT = 14, 32, 0.15
FILES = {False: "writer.npz", True: "writer_rotary.npz"}


def new_model(words: int, rotary: bool) -> Model:
    weights = {"wte.weight": 0.1 * torch.randn(words, WIDTH)}
    if not rotary:
        weights["wpe.weight"] = 0.1 * torch.randn(POSITIONS, WIDTH)
    linear = {
        "attn.c_attn": (1, 3),
        "attn.c_proj": (1, 1),
        "mlp.c_fc": (1, 2),
        "mlp.c_proj": (2, 1),
    }
    norms = ["ln_f"]
    for n in range(LAYERS):
        norms += [f"h.{n}.ln_1", f"h.{n}.ln_2"]
        for name, (inputs, outputs) in linear.items():
            weights[f"h.{n}.{name}.weight"] = 0.04 * torch.randn(inputs * WIDTH, outputs * WIDTH)
            weights[f"h.{n}.{name}.bias"] = torch.zeros(outputs * WIDTH)
    for name in norms:
        weights |= {f"{name}.weight": torch.ones(WIDTH), f"{name}.bias": torch.zeros(WIDTH)}
    return Model({name: weight.requires_grad_() for name, weight in weights.items()}, LAYERS)


def loss_of(model: Model, rows: list[Tensor], dropout: float = 0) -> Tensor:
    ids, table = pad_sequence(rows, batch_first=True), model.weights["wte.weight"]
    x, is_scored = F.dropout(table[ids], dropout), ids[:, 1:] != 0
    h, _ = transformer(model, x, torch.arange(ids.shape[1]), causal_mask(ids != 0))
    logits = F.dropout(h[:, :-1][is_scored], dropout) @ table.T
    return F.cross_entropy(logits, ids[:, 1:][is_scored])


def train(rows: list[Tensor], words: int, rotary: bool) -> Model:
    torch.manual_seed(0)
    model = new_model(words, rotary)
    optimizer = torch.optim.AdamW(model.weights.values(), weight_decay=0.1)
    steps = EPOCHS * math.ceil(len(rows) / BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.004, steps, pct_start=0.1)
    for _ in range(EPOCHS):
        for chosen in torch.randperm(len(rows)).split(BATCH_SIZE):
            optimizer.zero_grad()
            loss_of(model, [rows[n] for n in chosen], DROPOUT).backward()
            optimizer.step()
            schedule.step()
    return model


def train_writers(training: list[Review], held_out: list[Review]) -> None:
    counts = Counter(word for review in training for word in review.words)
    # A word that is seen once stands for all that it will not know.
    words = [PAD, UNKNOWN, END, *(word for word, n in counts.most_common() if n > 1)]
    ids = {word: n for n, word in enumerate(words)}

    def tensors(reviews: list[Review]) -> list[Tensor]:
        texts = ([*review.words, END][:POSITIONS] for review in reviews)
        return [torch.tensor([ids.get(word, ids[UNKNOWN]) for word in text]) for text in texts]

    for rotary, file in FILES.items():
        model = train(tensors(training), len(words), rotary)
        save(file, model.weights, words)
        with torch.no_grad():
            perplexity = loss_of(model, tensors(held_out)).exp()
        size = sum(weight.numel() for weight in model.weights.values())
        print(f"{file}: {len(words):,} words, {size:,} weights, perplexity {perplexity:.0f}")
