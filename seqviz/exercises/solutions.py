"""The solutions that `core/` does not hold. Learners read this source."""

import torch
from torch import Tensor


def batch_sizes(lengths: Tensor) -> Tensor:
    """A sequence is still running at step t if it is longer than t."""
    steps = torch.arange(int(lengths.max()))
    return (lengths[:, None] > steps).sum(dim=0)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """exp(-inf) is exactly 0, so the padding takes no share."""
    return scores.masked_fill(~mask, -torch.inf).softmax(dim=1)
