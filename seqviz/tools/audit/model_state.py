"""Puts modules and random generators back as they were."""

import random
from copy import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from seqviz.batch import InputError
from seqviz.messages import msg

LARGEST_COPY = 200 * 10**6  # bytes; a larger model's parameters are trusted not to change


class KeptModule:
    """Modes, attributes, buffers and parameters of a module and all that it holds."""

    def __init__(self, root: nn.Module) -> None:
        if any(map(nn.parameter.is_lazy, root.parameters())):
            raise InputError(msg("This model has lazy modules. Run it once, then audit it."))
        is_small = sum(each.nbytes for each in root.parameters()) <= LARGEST_COPY
        self._modes = [(module, module.training) for module in root.modules()]
        self._containers: list[tuple[Any, Any]] = []
        tensors = [*root.buffers(), *(root.parameters() if is_small else ())]
        for module in root.modules():
            held = [vars(module), *vars(module).values()]
            self._containers += [
                (each, copy(each)) for each in held if isinstance(each, dict | list)
            ]
            tensors += [each for each in held if isinstance(each, Tensor)]
            if getattr(module, "max_norm", None):  # an embedding that rescales its own rows
                tensors += module.parameters()
        dense = (each for each in tensors if each.layout == torch.strided and not each.is_meta)
        self._tensors = [(each, each.detach().clone()) for each in dense]

    def restore(self) -> None:
        for container, before in self._containers:
            if isinstance(container, list):
                container[:] = before
            elif container or before:
                container.update(before)
                for added in container.keys() - before.keys():
                    del container[added]
        for module, was_training in self._modes:
            if module.training != was_training:  # a scripted module keeps it elsewhere
                module.training = was_training
        for tensor, before in self._tensors:
            if not torch.equal(tensor, before):
                tensor.data = before.clone()


class KeptRandomState:
    def __init__(self) -> None:
        self._python, self._numpy = random.getstate(), np.random.get_state()
        self._torch = torch.get_rng_state()
        self._cuda = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []

    def was_drawn_from(self) -> bool:
        now = KeptRandomState()
        pairs = zip((self._torch, *self._cuda), (now._torch, *now._cuda), strict=False)
        is_same = self._python == now._python and all(map(np.array_equal, self._numpy, now._numpy))
        return not (is_same and all(torch.equal(*pair) for pair in pairs))

    def restore(self) -> None:
        random.setstate(self._python)
        np.random.set_state(self._numpy)
        torch.set_rng_state(self._torch)
        if self._cuda:
            torch.cuda.set_rng_state_all(self._cuda)
