"""What differs between a batch and a single sample by design: dropout, and batch statistics."""

from collections.abc import Hashable

import torch
import torch.nn.functional as F
from torch import Tensor

from seqviz.tools.audit.operators import RECURRENT_LAYERS, Call, operator_named


def channel_statistics(*inputs: Tensor) -> tuple[Tensor, Tensor]:
    cells = torch.cat([x.detach().cpu().transpose(0, 1).flatten(1) for x in inputs], dim=1)
    variance, mean = torch.var_mean(cells.double(), dim=1, correction=0)
    return mean, variance


def _unchanged(input: Tensor) -> Tensor:
    return input


class Determinism:
    """Turns dropout off, and gives every run the statistics that the first one found."""

    def __init__(self) -> None:
        self.has_acted = False
        self._statistics: dict[Hashable, tuple[Tensor, Tensor]] = {}

    def applied(self, call: Call, key: Hashable) -> Call:
        if "dropout" in call.name and call.name != "native_dropout" and call.args:
            self.has_acted |= bool(call.get("training", True) and call.get("p", 1))
            return Call(_unchanged, call.name, call.args[:1], {})
        if call.function is F.batch_norm and call.get("training"):
            self.has_acted = True
            x, weight = call.get("input"), call.get("weight")
            if key not in self._statistics:
                self._statistics[key] = channel_statistics(x)
            like = x if weight is None else weight
            mean, variance = (each.to(like.dtype).to(x.device) for each in self._statistics[key])
            return call.replacing(running_mean=mean, running_var=variance, training=False)
        if call.name in RECURRENT_LAYERS and call.get("dropout"):
            self.has_acted |= bool(call.get("train"))
            return call.replacing(dropout=0.0)
        if operator_named(call.name).family == "attention" and call.get("dropout_p"):
            self.has_acted |= bool(call.get("training", True))
            return call.replacing(dropout_p=0.0)
        return call
