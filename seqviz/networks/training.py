"""Does padding matter for learning? Two tiny LSTMs learn to name a sequence's last token."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from seqviz.core.padding import length_mask
from seqviz.networks.recurrent import draw_uniform, seeded
from seqviz.tensors.packing import pack_rows

TOKENS = 8
LONGEST = 30
HIDDEN = 24
BATCH_SIZE = 32
TEST_SIZE = 256
STEPS = 120
TEST_EVERY = 5
LEARNING_RATE = 0.02


@dataclass(frozen=True)
class Training:
    steps: list[int]
    padded: list[float]  # accuracy on held-out sequences after each of `steps`
    packed: list[float]
    models: "dict[bool, Classifier]"  # by whether it packs
    held_out: tuple[Tensor, Tensor, Tensor]


class Classifier(nn.Module):
    def __init__(self, generator: torch.Generator) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(TOKENS + 1, TOKENS, generator=generator))
        self.lstm = nn.LSTM(TOKENS, HIDDEN, batch_first=True)
        self.head = nn.Linear(HIDDEN, TOKENS)
        draw_uniform([*self.lstm.parameters(), *self.head.parameters()], HIDDEN, generator)

    def forward(self, ids: Tensor, lengths: Tensor, packed: bool) -> Tensor:
        x = self.table[ids]
        _, (h_n, _) = self.lstm(pack_rows(x, lengths) if packed else x)
        logits: Tensor = self.head(h_n[-1])
        return logits


class Adam:
    """Written out because making any `torch.optim` optimizer loads some 80 MB of compiler."""

    def __init__(self, model: nn.Module) -> None:
        self.moments = [(p, torch.zeros_like(p), torch.zeros_like(p)) for p in model.parameters()]
        self.steps = 0

    def descend(self, loss: Tensor) -> None:
        self.steps += 1
        gradients = torch.autograd.grad(loss, [parameter for parameter, _, _ in self.moments])
        for (parameter, mean, square), gradient in zip(self.moments, gradients, strict=True):
            mean.lerp_(gradient, 0.1)
            square.lerp_(gradient**2, 0.001)
            scale = (square / (1 - 0.999**self.steps)).sqrt() + 1e-8
            parameter.data -= LEARNING_RATE * mean / (1 - 0.9**self.steps) / scale


def examples(count: int, generator: torch.Generator) -> tuple[Tensor, Tensor, Tensor]:
    """Right-padded ids, their lengths, and the class of each row's last token."""
    lengths = torch.randint(1, LONGEST + 1, (count,), generator=generator)
    ids = torch.randint(1, TOKENS + 1, (count, int(lengths.max())), generator=generator)
    ids *= length_mask(lengths, ids.shape[1])
    return ids, lengths, ids[torch.arange(count), lengths - 1] - 1


def train(seed: int, progress: Callable[[float], object], steps: int = STEPS) -> Training:
    generator = seeded(seed)
    first = Classifier(generator)
    models = {False: first, True: deepcopy(first)}
    optimizers = {packed: Adam(model) for packed, model in models.items()}
    test_ids, test_lengths, test_labels = examples(TEST_SIZE, generator)
    result = Training([], [], [], models, (test_ids, test_lengths, test_labels))

    for step in range(steps + 1):
        if step:
            ids, lengths, labels = examples(BATCH_SIZE, generator)
            for packed, model in models.items():
                optimizers[packed].descend(cross_entropy(model(ids, lengths, packed), labels))
        if step % TEST_EVERY == 0:
            result.steps.append(step)
            for packed, model in models.items():
                with torch.no_grad():
                    guesses = model(test_ids, test_lengths, packed).argmax(dim=1)
                accuracy = float((guesses == test_labels).float().mean())
                (result.packed if packed else result.padded).append(accuracy)
            progress(step / steps)
    return result
