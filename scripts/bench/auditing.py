"""`audit` beside the plain runs that it is made of. A process of its own gives its peak."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

import seqviz
from scripts.bench.measures import report
from scripts.serving import ROOT

LENGTHS = (128, 90, 60, 30)


class Tagger(nn.Module):
    """It leaks at the second convolution, the LSTM and the mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(5000, width, padding_idx=0)
        self.convs = nn.ModuleList(nn.Conv1d(width, width, 3, padding=1) for _ in range(2))
        self.lstm = nn.LSTM(width, width, 2, batch_first=True, bidirectional=True)

    def forward(self, input_ids: Tensor) -> Any:
        h = self.embed(input_ids).mT
        for conv in self.convs:
            h = conv(h).relu()
        return self.lstm(h.mT)[0].mean(1)


def _ids(samples: list[Tensor]) -> dict[str, Tensor]:
    return {"input_ids": pad_sequence(samples, batch_first=True)}


def _with_mask(samples: list[Tensor]) -> dict[str, Tensor]:
    return _ids(samples) | {"attention_mask": (_ids(samples)["input_ids"] != 0).long()}


def _measure(name: str, model: nn.Module, collate: Callable[..., Any], repeats: int) -> None:
    samples = [torch.randint(1000, 5000, (n,)) for n in LENGTHS]
    plain, audited = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        with torch.no_grad():
            for batch in (samples, *([sample] for sample in samples)):
                model(**collate(batch))
        middle = time.perf_counter()
        leaks = len(seqviz.audit(model, samples, collate_fn=collate).leaks)
        plain.append(middle - start)
        audited.append(time.perf_counter() - middle)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    ratio = min(audited) / min(plain)
    found = f"{min(audited):.2f} s ({ratio:.1f}×), {leaks} leaks, peak {peak:.2f} GB"
    report(f"audit of {name}", found, f"plain runs: {min(plain):.3f} s")


def auditing() -> None:
    environment = os.environ | {"PYTHONPATH": str(ROOT / ".venv" / "transformers")}
    subprocess.run([sys.executable, "-m", __name__], env=environment, check=True)


if __name__ == "__main__":
    from transformers import AutoModel

    for width in (32, 256):
        _measure(f"a tagger of width {width}", Tagger(width).eval(), _ids, 5)
    bert = AutoModel.from_pretrained("google-bert/bert-base-uncased")
    _measure("BERT-base with its mask", bert, _with_mask, 2)
    _measure("BERT-base without it", bert, _ids, 2)
