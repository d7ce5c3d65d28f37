"""The trained networks' files, which `make models` writes, and the words that they know."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from seqviz.batch import Batch
from seqviz.messages import Message, msg

FOLDER = Path(__file__).with_name("weights")
PAD, UNKNOWN, END = "<pad>", "<unk>", "<eos>"


def load_weights(path: str | Path) -> tuple[dict[str, Tensor], dict[str, int]]:
    """A stored network: its weights by name, and the id of each word that it knows."""
    with np.load(path) as file:  # arrays only, and no pickle
        weights = {name: torch.from_numpy(file[name]).float() for name in file if name != "words"}
        return weights, {word: n for n, word in enumerate(file["words"].tolist())}


def spelling(token: str) -> str:
    """As the trained networks know a word: in lower case, and without punctuation around it."""
    return token.lower().replace("’", "'").strip(".,;:!?()[]<>\"'“”‘*-…")


@cache
def stored(file: str) -> tuple[dict[str, Tensor], dict[str, int]]:
    return load_weights(FOLDER / file)


def save(file: str, weights: dict[str, Tensor], words: list[str]) -> None:
    arrays = {name: weight.detach().half().numpy() for name, weight in weights.items()}
    np.savez_compressed(FOLDER / file, allow_pickle=False, words=np.array(words), **arrays)


def unknown_note(batch: Batch, knows: Callable[[str], bool]) -> tuple[Message, ...]:
    if all(map(knows, batch.vocabulary)):
        return ()
    return (msg("An underlined word is one that the network does not know."),)
