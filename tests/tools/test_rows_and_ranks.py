"""`plan_batches` for concatenation, and for several processes."""

import json
import subprocess
import sys
from collections import Counter
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqviz import InputError, plan_batches
from seqviz.core.samplers import best_fit_rows
from seqviz.lessons.batching.distribution import text_like
from seqviz.tools.plan_batches.strategies import BY_CELLS, STRATEGIES

LENGTHS = st.lists(st.integers(0, 20), min_size=1, max_size=80)

TRAINING = """
import json, os, sys
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
import torch, torch.distributed as dist, seqviz

dist.init_process_group("gloo", init_method=sys.argv[2], rank=int(sys.argv[1]), world_size=2)
lengths = [1 + n * n % 23 for n in range(61)]
plan = seqviz.plan_batches(lengths, "budget", max_cells=40, rank=dist.get_rank(), world_size=2)
report = []
for epoch in range(3):
    plan.set_epoch(epoch)
    seen = torch.zeros(len(lengths))
    for batch in torch.utils.data.DataLoader(range(len(lengths)), batch_sampler=plan):
        step = torch.zeros(len(lengths)).index_fill(0, batch, 1)
        dist.all_reduce(step)  # a rank with a step too many would hang here
        seen += step
    report.append([seen.int().tolist(), plan.repeated])
dist.destroy_process_group()
print(json.dumps(report))
"""


def for_ranks(lengths, strategy, world_size, size=3, **options):
    options |= (
        {"max_cells": size * max(1, *lengths)} if strategy in BY_CELLS else {"batch_size": size}
    )
    return [
        plan_batches(lengths, strategy, rank=r, world_size=world_size, **options)
        for r in range(world_size)
    ]


@given(LENGTHS, st.integers(0, 25), st.integers(0, 3))
def test_rows_are_as_full_as_best_fit_decreasing_makes_them(lengths, slack, seed):
    cells = max(1, *lengths) + slack

    def fill(rows):
        return sorted(sum(lengths[i] for i in row) for row in rows)

    found = fill(plan_batches(lengths, "concatenated", max_cells=cells, seed=seed))
    assert found == fill(best_fit_rows(lengths, cells)) and found[-1] <= cells


def test_rows_are_reshuffled_by_seed_and_epoch():
    def rows(seed, epoch):
        plan = plan_batches(text_like(500, 0), "concatenated", max_cells=256, seed=seed)
        plan.set_epoch(epoch)
        return frozenset(map(frozenset, plan))

    assert len({rows(0, 0), rows(0, 1), rows(1, 0)}) == 3 and rows(0, 1) == rows(0, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_cells": 4}, "Sequence 1 has length 9"),
        ({}, "needs max_cells"),
        ({"max_cells": 9, "batch_size": 2}, "does not take batch_size"),
        ({"max_cells": 9, "rank": 2, "world_size": 2}, "rank must be below world_size"),
        ({"max_cells": 9, "world_size": 0}, "world_size must be a whole number"),
    ],
)
def test_refusals_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        plan_batches([3, 9], "concatenated", **options)


@pytest.mark.parametrize("strategy", STRATEGIES)
@given(lengths=LENGTHS, world_size=st.integers(1, 9), drop_last=st.booleans())
def test_ranks_are_level_and_say_what_they_repeat_or_drop(strategy, lengths, world_size, drop_last):
    drop_last &= strategy not in BY_CELLS
    plans = for_ranks(lengths, strategy, world_size, drop_last=drop_last)
    assert (
        len({(len(plan), len(list(plan)), *plan.repeated, None, *plan.dropped) for plan in plans})
        == 1
    )
    seen = Counter(chain(*chain(*plans)))
    assert seen + Counter(plans[0].dropped) == Counter([*range(len(lengths)), *plans[0].repeated])
    assert not (plans[0].repeated if drop_last else plans[0].dropped)


def test_the_batches_of_a_step_cost_about_the_same():
    lengths = text_like(20_000, 0).tolist()
    plans = for_ranks(lengths, "bucketed", 4, size=32)
    costs = [[len(batch) * max(lengths[i] for i in batch) for batch in plan] for plan in plans]
    waited = sum(map(max, *costs)) / (sum(map(sum, costs)) / 4)
    assert waited < 1.05 and max(map(sum, costs)) / min(map(sum, costs)) < 1.05
    assert costs[0] != sorted(costs[0])


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform == "win32", reason="its loopback interface has no fixed name")
def test_two_real_processes_keep_in_step(tmp_path):
    meeting = (tmp_path / "meeting").as_uri()
    commands = [[sys.executable, "-c", TRAINING, str(rank), meeting] for rank in range(2)]
    ranks = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    try:
        first, second = (
            json.loads(rank.communicate(timeout=120)[0].splitlines()[-1]) for rank in ranks
        )
    finally:
        for rank in ranks:
            rank.kill()
    assert first == second and len(first) == 3
    for seen, repeated in first:
        assert seen == [1 + repeated.count(index) for index in range(61)]
