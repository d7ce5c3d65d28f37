"""The Sentiment Labelled Sentences, split once into a training part and a held-out part."""

from dataclasses import dataclass
from pathlib import Path

import torch

from seqviz.networks.stored import spelling

FILES = ("amazon_cells_labelled.txt", "imdb_labelled.txt", "yelp_labelled.txt")
HELD_OUT = 600


@dataclass(frozen=True)
class Review:
    words: list[str]
    is_positive: bool


def read_reviews(folder: Path) -> tuple[list[Review], list[Review]]:
    """Those to train on, and those that are held out."""
    reviews = []
    for name in FILES:
        # Not splitlines: some sentences hold other line breaks.
        for line in filter(None, (folder / name).read_text("utf-8").split("\n")):
            text, label = line.rsplit("\t", 1)
            words = [word for word in map(spelling, text.split()) if word]
            reviews.append(Review(words, label.strip() == "1"))
    order = torch.randperm(len(reviews), generator=torch.Generator().manual_seed(0)).tolist()
    shuffled = [reviews[n] for n in order]
    return shuffled[HELD_OUT:], shuffled[:HELD_OUT]
