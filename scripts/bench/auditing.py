"""`audit` beside the plain runs that it is made of. A process for each case gives its peak."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

import seqviz
from scripts.bench.measures import report
from scripts.serving import ROOT

LENGTHS = (128, 90, 60, 30)
LONG = (512, 500, 480, 450)
SECONDS, RATE = (5, 10, 15), 16_000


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


def _texts(lengths: Sequence[int]) -> list[Tensor]:
    return [torch.randint(1000, 5000, (n,)) for n in lengths]


def _ids(samples: list[Tensor]) -> dict[str, Tensor]:
    return {"input_ids": pad_sequence(samples, batch_first=True)}


def _mask(samples: list[Tensor]) -> dict[str, Tensor]:
    return {"attention_mask": pad_sequence([torch.ones(len(x)).long() for x in samples], True)}


def _with_mask(samples: list[Tensor]) -> dict[str, Tensor]:
    return _ids(samples) | _mask(samples)


def _sounds(samples: list[Tensor]) -> dict[str, Tensor]:
    return {"input_values": pad_sequence(samples, batch_first=True)} | _mask(samples)


def _measure(
    name: str, model: nn.Module, samples: list[Tensor], collate: Callable[..., Any], repeats: int
) -> None:
    plain, audited = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        with torch.no_grad():
            for batch in (samples, *([sample] for sample in samples)):
                model(**collate(batch))
        middle, cpu = time.perf_counter(), time.process_time()
        leaks = seqviz.audit(model, samples, collate_fn=collate).leaks
        plain.append(middle - start)
        audited.append((time.perf_counter() - middle, time.process_time() - cpu))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    seconds, cpu = min(audited)
    places = ", ".join(dict.fromkeys(leak.operation for leak in leaks)) or "no leak"
    found = f"{seconds:.2f} s ({seconds / min(plain):.1f}×), {cpu:.2f} s of CPU, peak {peak:.2f} GB"
    report(f"audit of {name}", f"{found}; {places}", f"plain runs: {min(plain):.3f} s")


def _taggers() -> None:
    for width in (32, 256):
        _measure(f"a tagger of width {width}", Tagger(width).eval(), _texts(LENGTHS), _ids, 5)


def _bert() -> None:
    from transformers import AutoModel

    model = AutoModel.from_pretrained("google-bert/bert-base-uncased")
    _measure("BERT-base with its mask", model, _texts(LENGTHS), _with_mask, 2)
    _measure("BERT-base without it", model, _texts(LENGTHS), _ids, 2)


def _wav2vec2() -> None:
    from transformers import AutoModelForCTC

    model = AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    clips = [torch.randn(seconds * RATE) for seconds in SECONDS]
    _measure("wav2vec 2.0 on clips of 5, 10 and 15 s", model, clips, _sounds, 1)


def _smollm2() -> None:
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    _measure("SmolLM2-135M on 4 × 512 tokens", model, _texts(LONG), _with_mask, 1)


CASES = {"taggers": _taggers, "bert": _bert, "wav2vec2": _wav2vec2, "smollm2": _smollm2}


def auditing() -> None:
    environment = os.environ | {"PYTHONPATH": str(ROOT / ".venv" / "transformers")}
    for case in CASES:
        subprocess.run([sys.executable, "-m", __name__, case], env=environment, check=True)


if __name__ == "__main__":
    torch.manual_seed(0)
    CASES[sys.argv[1]]()
