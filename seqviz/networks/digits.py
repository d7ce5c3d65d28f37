"""The digit network: a real `nn.RNN` with `h = 10·h + x`, whose state spells what it has read."""

from hashlib import sha512

import torch
from torch import nn

from seqviz.batch import Batch

MAX_DIGITS = 10  # more would not fit a cell; float64 is exact up to 15


def digit_network(bidirectional: bool = False) -> nn.RNN:
    """h = relu(10 * h + x), so its state spells the digits that it has read."""
    rnn = nn.RNN(
        1, 1, nonlinearity="relu", bias=False, batch_first=True, bidirectional=bidirectional
    )
    for name, weight in rnn.named_parameters():
        nn.init.constant_(weight, 10 if "hh" in name else 1)
    return rnn.to(torch.float64)


def digit_of(token: str) -> int:
    """A digit is itself. Anything else gets its own, and never 0 or 9, which padding uses."""
    if len(token) == 1 and token in "0123456789":
        return int(token)
    # Any byte would do. Released links hold the digits that this one gives.
    return sha512(ascii(token).encode()).digest()[29] % 8 + 1


def as_digits(batch: Batch, *, padding_first: bool) -> Batch:
    """A leading 0 changes no number, so padding that is read first is 9."""
    tokens = tuple(
        tuple(batch.label(b, t) for t in range(length)) for b, length in enumerate(batch.lengths)
    )
    digits = tuple(tuple(map(digit_of, row)) for row in tokens)
    return Batch("digits", digits, tokens, pad_id=9 if padding_first else 0)
