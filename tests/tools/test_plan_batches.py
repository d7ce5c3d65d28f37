import pickle
from itertools import chain

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import seqviz
from seqviz.batch import InputError
from seqviz.lessons.batching.distribution import text_like
from seqviz.tools.plan_batches.plan import checked_arguments, plan_batches
from seqviz.tools.plan_batches.strategies import BY_CELLS, STRATEGIES

LENGTHS = st.lists(st.integers(0, 30) | st.integers(0, 2**63 - 1), min_size=1, max_size=60)
SMALL = st.integers(1, 9)
SEEDS = st.integers(0, 2**70)


def planned(lengths, strategy, size=4, **options):
    if strategy in BY_CELLS:
        return plan_batches(lengths, strategy, max_cells=size * max(1, *lengths), **options)
    return plan_batches(lengths, strategy, batch_size=size, **options)


@pytest.mark.parametrize("strategy", STRATEGIES)
@given(lengths=LENGTHS, size=SMALL, pool=SMALL, seed=SEEDS, epoch=SMALL)
def test_an_epoch_holds_every_index_once_and_repeats(strategy, lengths, size, pool, seed, epoch):
    plan, twin = (planned(lengths, strategy, size, pool_batches=pool, seed=seed) for _ in range(2))
    assert len(plan) == len(list(plan))
    plan.set_epoch(epoch)
    twin.set_epoch(epoch)
    batches = list(plan)
    assert sorted(chain(*batches)) == list(range(len(lengths)))
    assert all(batches)
    assert len(plan) == len(batches)
    assert batches == list(twin) == list(plan)


@pytest.mark.parametrize("strategy", ["random", "sorted", "bucketed"])
@given(lengths=LENGTHS, size=SMALL, pool=SMALL, drop_last=st.booleans())
def test_only_one_batch_is_short_and_drop_last_drops_it(strategy, lengths, size, pool, drop_last):
    plan = planned(lengths, strategy, size, pool_batches=pool, drop_last=drop_last)
    full, rest = divmod(len(lengths), size)
    expected = [size] * full + ([rest] if rest and not drop_last else [])
    assert sorted(map(len, plan), reverse=True) == expected
    assert len(plan) == len(expected)
    assert len(set(chain(*plan))) == sum(expected)


@given(lengths=LENGTHS, slack=st.integers(1, 99), most=st.none() | SMALL, pool=SMALL)
def test_budget_is_never_exceeded(lengths, slack, most, pool):
    cells = max(lengths) + slack
    plan = plan_batches(lengths, "budget", max_cells=cells, batch_size=most, pool_batches=pool)
    for batch in plan:
        assert len(batch) * max(1, *(lengths[i] for i in batch)) <= cells
        assert len(batch) <= (most or len(lengths))


@given(lengths=LENGTHS, slack=st.integers(1, 99), most=st.none() | SMALL, pool=SMALL, number=SMALL)
def test_an_epoch_can_have_as_many_batches_as_the_first(lengths, slack, most, pool, number):
    cells = max(lengths) + slack
    options = {"batch_size": most, "pool_batches": pool, "drop_last": False, "seed": 0}
    arguments = checked_arguments(np.array(lengths), "budget", max_cells=cells, **options)
    epoch = arguments.epoch_like_first(number)
    assert len(epoch) == len(arguments.epoch(0))
    assert sorted(epoch.order) == list(range(len(lengths)))
    for batch in np.split(epoch.order, epoch.bounds[1:-1]):
        assert len(batch) * max(1, *(lengths[i] for i in batch)) <= cells
        assert len(batch) <= (most or len(lengths))


def test_budget_fills_its_batches():
    lengths = [6, 3, 2, 3, 2, 2, 1]
    plan = plan_batches(lengths, "budget", max_cells=6)
    assert sorted([lengths[i] for i in batch] for batch in plan) == [[1], [2, 2, 2], [3, 3], [6]]


@given(lengths=LENGTHS, size=SMALL)
def test_sorted_is_a_stable_sort(lengths, size):
    order = list(chain(*planned(lengths, "sorted", size)))
    assert order == sorted(range(len(lengths)), key=lengths.__getitem__)


@pytest.mark.parametrize("strategy", ["random", "bucketed", "budget"])
def test_batch_mates_change_with_seed_and_epoch_though_no_lengths_tie(strategy):
    def mates(seed, epoch):
        plan = planned(list(range(1, 401)), strategy, pool_batches=5, seed=seed)
        plan.set_epoch(epoch)
        return frozenset(map(frozenset, plan))

    assert len({mates(0, 0), mates(0, 1), mates(1, 0)}) == 3


@pytest.mark.parametrize("strategy", ["bucketed", "budget"])
def test_grouped_batches_are_alike_within_and_come_in_no_order(strategy):
    batches = list(planned(list(range(1, 201)), strategy))
    assert all(max(batch) - min(batch) == len(batch) - 1 for batch in batches)
    assert sorted(batches) not in (batches, batches[::-1])


def test_bucketed_drop_last_does_not_always_lose_the_longest():
    plan = plan_batches(range(9), "bucketed", batch_size=4, drop_last=True)
    lost = set()
    for epoch in range(10):
        plan.set_epoch(epoch)
        lost |= set(range(9)) - set(chain(*plan))
    assert len(lost) > 3


def test_a_plan_stands_alone():
    lengths = text_like(50, 0)
    plan = seqviz.plan_batches(lengths, "bucketed", batch_size=4)
    expected = list(plan_batches(lengths.tolist(), "bucketed", batch_size=4))
    lengths[:] = 0
    running = iter(plan)
    assert list(pickle.loads(pickle.dumps(plan))) == expected
    plan.set_epoch(1)
    assert list(running) == expected
    assert {type(index) for index in chain(*plan)} == {int}
    assert [name for name in dir(plan) if not name.startswith("_")] == [
        "dropped",
        "repeated",
        "sampler",
        "set_epoch",
    ]


@pytest.mark.parametrize(
    "lengths",
    [
        (3, 1, 2),
        np.array([3, 1, 2], np.uint8),
        np.array([3, 1, 2], np.float16),
        torch.tensor([3, 1, 2], dtype=torch.int32),
        torch.tensor([3.0, 1.0, 2.0], requires_grad=True),
    ],
)
def test_lengths_come_in_any_container(lengths):
    assert list(plan_batches(lengths, "sorted", batch_size=np.int64(2))) == [[1, 2], [0]]


def test_sizes_beyond_64_bits_mean_no_limit():
    huge = 10**30
    assert len(plan_batches([1, 2], "bucketed", batch_size=huge, pool_batches=huge)) == 1
    assert len(plan_batches([1, 2], "budget", max_cells=huge)) == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"lengths": []}, "empty"),
        ({"lengths": [1, -2]}, r"lengths\[1\] is -2"),
        ({"lengths": [2.9]}, r"lengths\[0\] is 2.9"),
        ({"lengths": [1, float("nan")]}, r"lengths\[1\] is nan"),
        ({"lengths": [2**63]}, r"lengths\[0\]"),
        ({"lengths": [10**30]}, "whole numbers below"),
        ({"lengths": [[1], [2, 3]]}, "flat"),
        ({"lengths": ["3"]}, "flat"),
        ({"lengths": [True]}, "flat"),
        ({"lengths": torch.ones(2, device="meta")}, "meta"),
        ({"strategy": "global"}, "no strategy 'global'"),
        ({"batch_size": None}, "needs batch_size"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"batch_size": 2.5}, "batch_size must be"),
        ({"batch_size": True}, "batch_size must be"),
        ({"pool_batches": 0}, "pool_batches must be"),
        ({"seed": -1}, "seed must be"),
        ({"max_cells": 9}, "does not take max_cells"),
        ({"strategy": "budget"}, "needs max_cells"),
        ({"strategy": "budget", "max_cells": 9, "drop_last": True}, "does not take drop_last"),
        ({"strategy": "budget", "max_cells": 6}, "Sequence 1 has length 7"),
    ],
)
def test_bad_arguments_name_their_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        plan_batches(**{"lengths": [2, 7], "strategy": "random", "batch_size": 2} | changes)


def test_a_negative_epoch_is_refused():
    with pytest.raises(InputError, match="epoch must be"):
        planned([1], "random").set_epoch(-1)
