"""An audit of a built-in model, once for each choice of fixes.

Its stages are known, so they are compared directly, in a tenth of the time that `seqviz.audit`
needs to find them. A test holds the two to the same leaks and the same errors.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqviz.batch import Batch
from seqviz.lessons.audit.models import Model, Stage, compiled, run_stage
from seqviz.networks.language_model import WIDTH
from seqviz.networks.recurrent import Architecture, differs, draw_uniform, embedder, seeded
from seqviz.tensors.padding import tensors

Variables = dict[str, Any]
_ACTIVATION = ".tanh()"


@dataclass(frozen=True)
class Compared:
    """One layer's output in the batch, against each sample alone."""

    errors: dict[int, list[float]]  # by sample: one for each position, or one once it is pooled
    is_pooled: bool
    leaks: Sequence[int]  # the samples that it harms even if all that it is given is right

    @property
    def worst(self) -> float:
        return max(max(each, default=0) for each in self.errors.values())


@dataclass(frozen=True)
class Audited:
    fixes: tuple[str, ...]
    layers: list[Compared]  # one for each stage


def collate(samples: list[Tensor]) -> tuple[Tensor, Tensor]:
    x = pad_sequence(samples, batch_first=True)
    lengths = torch.tensor([len(s) for s in samples])
    return x, torch.arange(x.shape[1]) < lengths[:, None]


def samples_and_module(
    batch: Batch, model: Model, seed: int
) -> tuple[list[Tensor], torch.nn.Module]:
    embed = embedder(batch, Architecture(embedding=WIDTH, seed=seed), seeded(seed))
    module = compiled(model, ())(embed.width).eval()
    draw_uniform(module.parameters(), 4, seeded(seed))
    return [embed(row) for row in tensors(batch)], module


@torch.no_grad()
def run_audits(batch: Batch, model: Model, seed: int) -> list[Audited]:
    samples, module = samples_and_module(batch, model, seed)

    def start(chosen: list[Tensor]) -> Variables:
        return dict(zip(("x", "mask"), collate(chosen), strict=True)) | {"self": module}

    each_alone, alone = [start([sample]) for sample in samples], []
    for stage in model.stages:
        each_alone = [_run_layer(stage.code, variables) for variables in each_alone]
        outputs = [_by_position(stage, own[stage.output])[0] for own in each_alone]
        alone.append(pad_sequence(outputs, batch_first=True))
        each_alone = [_activated(stage, variables) for variables in each_alone]

    audits = []
    for fixes in (f for n in range(len(model.leaky) + 1) for f in combinations(model.leaky, n)):
        # In `mended`, each stage is given what its samples get alone, beside the batch's padding.
        as_it_is = mended = start(samples)
        layers, mask = [], as_it_is["mask"]
        for stage, right in zip(model.stages, alone, strict=True):
            as_it_is, mended = (_run_layer(stage.text(fixes), each) for each in (as_it_is, mended))
            is_real = mask if stage.time else mask[:, :1]
            errors, own = (_errors(stage, each, right, is_real) for each in (as_it_is, mended))
            by_sample = {b: row[: batch.lengths[b]] for b, row in enumerate(errors.tolist())}
            layers.append(
                Compared(by_sample, not stage.time, own.any(dim=1).nonzero()[:, 0].tolist())
            )
            found = _by_position(stage, mended[stage.output])
            found[is_real] = right[is_real]
            as_it_is, mended = _activated(stage, as_it_is), _activated(stage, mended)
        audits.append(Audited(fixes, layers))
    return audits


def _run_layer(text: str, variables: Variables) -> Variables:
    """It stops before the activation, since an audit measures a module's own output."""
    return run_stage(text.removesuffix(_ACTIVATION), variables)


def _activated(stage: Stage, variables: Variables) -> Variables:
    if not stage.code.endswith(_ACTIVATION):
        return variables
    return variables | {stage.output: variables[stage.output].tanh()}


def _by_position(stage: Stage, output: Tensor) -> Tensor:
    """A (B, T, features) view; once pooled, T is 1."""
    return output.movedim(stage.time, 1) if stage.time else output[:, None]


def _errors(stage: Stage, variables: Variables, right: Tensor, is_real: Tensor) -> Tensor:
    found = _by_position(stage, variables[stage.output])
    is_off = differs(found, right).any(dim=2) & is_real
    return (found - right).abs().nan_to_num(math.inf).amax(dim=2).masked_fill(~is_off, 0)
