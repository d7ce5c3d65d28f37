"""The real audit of a built-in model, once for each choice of fixes."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import combinations

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqviz.batch import Batch
from seqviz.figures.language_model import embedding
from seqviz.lessons.audit.models import Model, compiled
from seqviz.networks.recurrent import draw_uniform, seeded
from seqviz.tools.audit.report import Layer, Report
from seqviz.tools.audit.run import run_audit


@dataclass(frozen=True)
class Audited:
    fixes: tuple[str, ...]
    report: Report
    layers: list[Layer]  # one for each stage


def _collate(samples: list[Tensor]) -> tuple[Tensor, Tensor]:
    x, lengths = pad_sequence(samples, batch_first=True), torch.tensor([len(s) for s in samples])
    return x, torch.arange(x.shape[1]) < lengths[:, None]


def run_audits(batch: Batch, model: Model, seed: int) -> list[Audited]:
    embed = embedding(batch, seed)
    samples = [embed(torch.tensor(row)) for row in batch.values]
    audits = []
    for fixes in (f for n in range(len(model.leaky) + 1) for f in combinations(model.leaky, n)):
        module = compiled(model, fixes)(embed.width).eval()
        draw_uniform(module.parameters(), 4, seeded(seed))
        report, ends = run_audit(module, samples, _collate), model.last_lines(fixes)
        by_stage = {bisect_left(ends, layer.line): layer for layer in report.layers}
        audits.append(Audited(fixes, report, [by_stage[n] for n in range(len(ends))]))
    return audits
