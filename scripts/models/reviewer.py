"""Trains the reviewer from five seeds, and measures what padding costs each of them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from scripts.models.reviews import Review
from seqviz.networks.stored import FOLDER, PAD, UNKNOWN, save

WORD_VECTORS = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
COMPONENTS, WIDTH, HIDDEN = 128, 16, 16
SEEDS, EPOCHS, BATCH_SIZE = range(5), 14, 32
MEASURED_SIZES = (1, 2, 4, 8, 16, 32, 64, 128)
WORD_DROPOUT = 0.05  # so that it learns to read past a word that it does not know
CONTRACTIONS = (
    "aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he's i'd i'll i'm i've isn't "
    "it's let's she's shouldn't that's there's they're they've wasn't we'll we're we've weren't "
    "what's won't wouldn't you'd you'll you're you've"
)


def word_vectors() -> tuple[list[str], Tensor]:
    """DistilBERT's whole words, by their principal components. Padding and unknown are zero."""
    pieces = Path(hf_hub_download(WORD_VECTORS, "vocab.txt")).read_text("utf-8").split("\n")
    with safe_open(hf_hub_download(WORD_VECTORS, "model.safetensors"), "pt") as file:
        table = file.get_tensor("distilbert.embeddings.word_embeddings.weight")
    row = {piece: n for n, piece in enumerate(pieces)}
    # Other single letters would make a text that is split into characters look like words.
    vectors = {word: table[n] for word, n in row.items() if re.fullmatch("[a-z]{2,}|a|i", word)}
    for word in CONTRACTIONS.split():
        stem = "not" if word.endswith("n't") else word.partition("'")[0]
        vectors[word] = table[row[stem]]
    centred = torch.stack(list(vectors.values()))
    centred -= centred.mean(dim=0)
    reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -COMPONENTS:]
    return [PAD, UNKNOWN, *vectors], F.pad(reduced / reduced.std(), (0, 0, 2, 0))


class Reviewer(nn.Module):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.vectors = vectors
        self.pad_vector = torch.randn(WIDTH)  # as nn.Embedding leaves a row that is never read
        self.narrow = nn.Sequential(nn.Dropout(0.3), nn.Linear(COMPONENTS, WIDTH, bias=False))
        self.lstm = nn.LSTM(WIDTH, HIDDEN, batch_first=True)
        self.head = nn.Linear(HIDDEN, 1)

    def forward(self, rows: Sequence[Tensor], pad_vector: Tensor | None = None) -> Tensor:
        """With `pad_vector`, the batch is only padded. Without, it is packed."""
        ids = pad_sequence(list(rows), batch_first=True)
        x = self.narrow(self.vectors[ids])
        if pad_vector is None:
            x = pack_padded_sequence(x, [len(row) for row in rows], True, enforce_sorted=False)
        else:
            x[ids == 0] = pad_vector
        logits: Tensor = self.head(self.lstm(x)[1][0][-1])[:, 0]
        return logits


def train(vectors: Tensor, rows: list[Tensor], labels: Tensor, seed: int) -> Reviewer:
    torch.manual_seed(seed)
    model = Reviewer(vectors)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.003, weight_decay=0.05)
    for _ in range(EPOCHS):
        for chosen in torch.randperm(len(rows)).split(BATCH_SIZE):
            batch = [
                rows[n].masked_fill(torch.rand(len(rows[n])) < WORD_DROPOUT, 1) for n in chosen
            ]
            optimizer.zero_grad()
            F.binary_cross_entropy_with_logits(model(batch), labels[chosen].float()).backward()
            optimizer.step()
    return model.eval().requires_grad_(False)


def measure(model: Reviewer, rows: list[Tensor], labels: Tensor) -> dict[str, list[int]]:
    """How many reviews it gets right at each batch size: packed, and with each pad vector."""

    def right(size: int, pad_vector: Tensor | None) -> int:
        batches = (rows[start : start + size] for start in range(0, len(rows), size))
        logits = torch.cat([model(batch, pad_vector) for batch in batches])
        return int(((logits > 0) == labels).sum())

    ways = {"packed": None, "random": model.pad_vector, "zero": torch.zeros(WIDTH)}
    return {way: [right(size, pad) for size in MEASURED_SIZES] for way, pad in ways.items()}


def train_reviewer(training: list[Review], held_out: list[Review]) -> None:
    words, vectors = word_vectors()
    ids = {word: n for n, word in enumerate(words)}

    def tensors(reviews: list[Review]) -> tuple[list[Tensor], Tensor]:
        rows = [torch.tensor([ids.get(word, ids[UNKNOWN]) for word in r.words]) for r in reviews]
        return rows, torch.tensor([review.is_positive for review in reviews])

    models = [train(vectors, *tensors(training), seed) for seed in SEEDS]
    results = [measure(model, *tensors(held_out)) for model in models]
    # The lesson needs a harm that can be seen, and the page says that this is why it was chosen.
    chosen = min(SEEDS, key=lambda seed: sum(results[seed]["random"]))
    model = models[chosen]
    table = model.narrow(vectors)
    table[ids[PAD]] = model.pad_vector
    weights = {name: w for name, w in model.state_dict().items() if not name.startswith("narrow")}
    save("reviewer.npz", {"vectors": table, **weights}, words)
    measured = {"reviews": len(held_out), "sizes": MEASURED_SIZES, "stored_seed": chosen}
    (FOLDER / "accuracy.json").write_text(json.dumps(measured | {"right": results}) + "\n")
    for seed, result in enumerate(results):
        shares = (f"{way} {right[-1] / len(held_out):.1%}" for way, right in result.items())
        print(f"reviewer, seed {seed}, batches of {MEASURED_SIZES[-1]}:", ", ".join(shares))
    print(f"Stored seed {chosen}, with {len(words):,} words.")
