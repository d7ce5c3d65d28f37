"""What differs between a batch and a lone run by design: dropout, and the statistics of a batch."""

from collections.abc import Hashable
from typing import Any

import torch
from torch import Tensor

RECURRENT = {"lstm", "gru", "rnn_tanh", "rnn_relu"}
_DROPOUT_AT = {"scaled_dot_product_attention": 4, "multi_head_attention_forward": 10}


def channel_statistics(*inputs: Tensor) -> tuple[Tensor, Tensor]:
    cells = torch.cat([x.transpose(0, 1).flatten(1) for x in inputs], dim=1)
    variance, mean = torch.var_mean(cells.double(), dim=1, correction=0)
    return mean, variance


class Steadying:
    """Turns dropout off, and gives every run the statistics that the first one found."""

    def __init__(self) -> None:
        self.has_acted = False
        self.statistics: dict[Hashable, tuple[Tensor, Tensor]] = {}

    def call(
        self, func: Any, name: str, args: tuple[Any, ...], kwargs: Any, key: Hashable = None
    ) -> Any:
        if "dropout" in name and args and name != "native_dropout":
            self.has_acted |= bool(kwargs.get("training", True) and kwargs.get("p", 1))
            return args[0]
        if name == "batch_norm" and kwargs.get("training"):
            self.has_acted = True
            if key not in self.statistics:
                self.statistics[key] = channel_statistics(args[0])
            like = args[0] if kwargs.get("weight") is None else kwargs["weight"]
            args = (args[0], *(each.to(like) for each in self.statistics[key]))
            return func(*args, **kwargs | {"training": False})

        at = _DROPOUT_AT.get(name)
        if name in RECURRENT:  # on packed input, `batch_sizes` comes before it
            at = 5 if isinstance(args[3], bool) else 6
        if at and len(args) > at and args[at]:
            self.has_acted |= bool(args[at + 1] if name in RECURRENT else kwargs.get("training", 1))
            args = (*args[:at], 0.0, *args[at + 1 :])
        elif at and kwargs.get("dropout_p"):
            self.has_acted, kwargs = True, kwargs | {"dropout_p": 0.0}
        return func(*args, **kwargs)
