"""Two trained models sit the same test, and each sequence of it is drawn as right or wrong.

Training takes seconds, so `make models` does it and keeps the weights. The test runs here.
"""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from seqviz.draw.layout import Panel
from seqviz.draw.shapes import picture
from seqviz.draw.svg import group, label, only, path, rect, since
from seqviz.messages import msg
from seqviz.networks.recurrent import seeded
from seqviz.networks.training import LONGEST, Classifier

MODELS = Path(__file__).with_name("models.npz")
PANELS = ("padded_model", "packed_model")
ROWS = 11


@cache
@torch.no_grad()
def marks(is_packed: bool) -> list[bool]:
    """Whether the model gets each held-out sequence right, from the shortest to the longest."""
    with np.load(MODELS) as file:
        stored = {name: torch.from_numpy(array) for name, array in file.items()}
    model = Classifier(seeded(0))
    model.load_state_dict({name: stored[f"{is_packed} {name}"] for name in model.state_dict()})
    guesses = model(stored["ids"], stored["lengths"], is_packed).argmax(dim=1)
    is_right: list[bool] = (guesses == stored["labels"])[
        stored["lengths"].argsort(stable=True)
    ].tolist()
    return is_right


def accuracy(is_packed: bool) -> float:
    return sum(marks(is_packed)) / len(marks(is_packed))


@cache
def proof_panel(is_packed: bool, pitch: int, at: int = 0) -> Panel:
    right = wrong = ""
    for n, is_right in enumerate(marks(is_packed)):
        x, y = n // ROWS * pitch + pitch // 2, 52 + n % ROWS * pitch
        if is_right:
            right += f"M{x} {y}h0"
        else:
            wrong += f"M{x - 4} {y - 4}l8 8m0-8l-8 8"
    width, bottom = -(-len(marks(is_packed)) // ROWS) * pitch, 60 + ROWS * pitch
    outcome = [
        label(width, 32, f"{accuracy(is_packed):.0%}", "score end" + " bad" * bool(wrong)),
        path(right, "right"),
        path(wrong, "missed"),
    ]
    nodes = [
        label(0, 32, msg("Packed") if is_packed else msg("Only padded"), "title"),
        rect(0, 42, width, ROWS * pitch, "slot", only(0, at)),
        group(outcome, spans=since(at)),
        label(0, bottom, msg("1 token, {n} pads", n=LONGEST - 1), "tick start"),
        label(width, bottom, msg("{n} tokens, no pad", n=LONGEST), "tick end"),
    ]
    return picture(PANELS[is_packed], group(nodes), width, bottom + 6)
