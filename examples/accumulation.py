"""Gradient accumulation over micro-batches of unequal length: the usual loop, and a right one."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

import seqviz

torch.manual_seed(0)
model = nn.Sequential(nn.Embedding(100, 16), nn.Linear(16, 100))
samples = [torch.randint(1, 100, (n,)) for n in (3, 4, 20, 31)]


def micro_batches(samples: list[Tensor]) -> list[Tensor]:
    return [pad_sequence(samples[n : n + 2], batch_first=True) for n in range(0, len(samples), 2)]


def loss(ids: Tensor, reduction: str) -> Tensor:
    return F.cross_entropy(model(ids[:, :-1]).mT, ids[:, 1:], ignore_index=0, reduction=reduction)


def usual_step(samples: list[Tensor]) -> None:
    batches = micro_batches(samples)
    for ids in batches:
        (loss(ids, "mean") / len(batches)).backward()


def right_step(samples: list[Tensor]) -> None:
    batches = micro_batches(samples)
    tokens = sum((ids[:, 1:] != 0).sum() for ids in batches)
    for ids in batches:
        (loss(ids, "sum") / tokens).backward()


print(seqviz.audit(usual_step, samples, gradients=True))
print(seqviz.audit(right_step, samples, gradients=True).ok)
