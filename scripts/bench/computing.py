"""The library on its own: how its cost grows, and the planner against torch's sampler."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence
from torch.utils.data import BatchSampler, RandomSampler

import seqviz
from scripts.bench.measures import ragged, report
from scripts.serving import ROOT
from seqviz.lessons.batching.distribution import describe, text_like
from seqviz.lessons.batching.run import compare
from seqviz.tensors.packing import pack
from seqviz.tools.plan_batches.strategies import BY_CELLS, STRATEGIES, Integers

ROW = 2_048
TRL = ROOT / ".venv" / "trl"  # `make bench` installs it there

Job = Callable[[], object]


def _seconds(job: Job) -> float:
    return min(repeat(job, number=1, repeat=5))


def _plan(lengths: Integers, strategy: str) -> list[list[int]]:
    size = {"max_cells": 1024} if strategy in BY_CELLS else {"batch_size": 32}
    return list(seqviz.plan_batches(lengths, strategy, **size))  # type: ignore[arg-type]


def _reading(times: int) -> Job:
    return partial(seqviz.read, "a few words on a line\n" * 4_000 * times)


def _packing(times: int) -> Job:
    return partial(pack, seqviz.read(ragged(12, 100 * times)).batch(range(12), 1_000))


def _tracing(times: int) -> Job:
    packed = pack_sequence([torch.ones(n * times, 8) for n in range(64, 32, -1)])
    return partial(seqviz.trace, nn.LSTM(8, 16), packed)


def _planning(times: int) -> Job:
    return partial(_plan, text_like(100_000 * times, 0), "bucketed")


def concatenating() -> None:
    lengths = np.random.default_rng(0).lognormal(5.5, 0.9, 1_000_000).astype(np.int64).clip(1, ROW)
    some = lengths[:200_000]

    def rows(lengths: Integers) -> list[list[int]]:
        return list(seqviz.plan_batches(lengths, "concatenated", max_cells=ROW))

    with TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "lengths.npy", some)
        script = Path(__file__).parent / "baselines" / "trl_packing.py"
        command = [sys.executable, str(script), str(path), str(ROW)]
        theirs = json.loads(
            subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(TRL)})
        )
    ours = _seconds(partial(rows, some))
    least = -(-some.sum() // ROW)
    found = f"{len(rows(some)):,} rows in {1000 * ours:.0f} ms; no plan has under {least:,}"
    usual = "; ".join(
        f"trl {how}: {n:,} rows in {s:.1f} s ({s / ours:.0f}×)" for how, (n, s) in theirs.items()
    )
    report(f"concatenating 200,000 log-normal lengths into rows of {ROW:,}", found, usual)
    report("the same for 1,000,000", f"{_seconds(partial(rows, lengths)):.2f} s", "–")


def computing() -> None:
    torch.set_num_threads(1)
    for make in (_reading, _packing, _tracing, _planning):
        usual, large = _seconds(make(1)), _seconds(make(10))
        work, found = (
            f"ten times the input:{make.__name__.replace('_', ' ')}",
            f"{large / usual:.1f}×",
        )
        report(work, found, f"{1000 * usual:.1f} ms")

    lengths = text_like(1_000_000, 0)
    sampler = _seconds(lambda: list(BatchSampler(RandomSampler(range(len(lengths))), 32, False)))
    ratios = {key: _seconds(partial(_plan, lengths, key)) / sampler for key in STRATEGIES}
    found = ", ".join(f"{key} {ratio:.2f}×" for key, ratio in ratios.items())
    usual_sampler = f"torch's sampler: {sampler:.2f} s"
    report("planning 1,000,000 lengths", found, usual_sampler)
    whole = _seconds(lambda: (describe(lengths), compare(lengths, batch_size=32)))
    report("comparing all strategies on them", f"{whole:.2f} s", "–")
