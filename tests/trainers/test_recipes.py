"""The recipes of docs/training.md under the real trainers.

`make test-trainers` runs this; without those libraries it is skipped.
"""

import json
import subprocess
import sys
from collections import Counter
from itertools import chain, product

import pytest
from torch.utils.data import DataLoader

import seqviz
from tests.trainers import train
from tests.trainers.train import GROWING, HEADINGS, LENGTHS, SHRINKING

pytest.importorskip("lightning")
data_loader = pytest.importorskip("accelerate.data_loader")


@pytest.fixture(scope="module", params=product(HEADINGS, (1, 2)), ids="{0[0]}-{0[1]}".format)
def run(request, tmp_path_factory):
    """The trainer's name, and for each variant the batches by rank and epoch."""
    trainer, world_size = request.param
    folder = tmp_path_factory.mktemp(trainer)
    processes = [
        subprocess.Popen([sys.executable, train.__file__, trainer, f"{n}", f"{world_size}", folder])
        for n in range(world_size)
    ]
    try:
        assert [process.wait(timeout=300) for process in processes] == [0] * world_size
    finally:
        for process in processes:
            process.kill()
    ranks = [json.loads((folder / f"{n}.json").read_text()) for n in range(world_size)]
    return trainer, {variant: [rank[variant] for rank in ranks] for variant in ranks[0]}


def whole_runs(run):
    return {variant: ranks for variant, ranks in run[1].items() if variant != "resumed"}.items()


def by_hand(epoch, **options):
    plan = seqviz.plan_batches(LENGTHS, "budget", **options)
    plan.set_epoch(epoch)
    return list(plan)


def test_the_variants_do_grow_and_shrink():
    first, *later = (len(by_hand(epoch, **GROWING)) for epoch in range(3))
    assert max(later) >= first + 2  # so that two processes take a step more
    first, *later = (len(by_hand(epoch, **SHRINKING)) for epoch in range(3))
    assert min(later) <= first - 2


def test_every_sample_is_seen_and_only_a_last_step_is_filled_up(run):
    for variant, ranks in whole_runs(run):
        for shares in zip(*ranks, strict=True):
            batches = Counter(map(tuple, chain(*shares)))
            assert sorted(chain(*batches)) == list(range(len(LENGTHS))), variant
            assert batches.total() - len(batches) < len(ranks), variant
            assert len(set(map(len, shares))) == 1, variant


def test_the_epochs_differ(run):
    for variant, ranks in whole_runs(run):
        for epochs in ranks:
            assert len({str(batches) for batches in epochs}) == 3, variant


def test_the_budget_holds(run):
    for batch in chain(*chain(*run[1]["growing"], *run[1]["shrinking"])):
        assert len(batch) * max(LENGTHS[item] for item in batch) <= GROWING["max_cells"]


def test_a_plan_changes_only_for_a_trainer_that_counts_once(run):
    trainer, variants = run
    ranks = variants["growing"]
    for rank, epochs in enumerate(ranks):
        planned = [by_hand(n, **GROWING, rank=rank, world_size=len(ranks)) for n in range(3)]
        if trainer in ("loop", "accelerate"):
            assert epochs == planned
        else:
            assert epochs[0] == planned[0] and len(set(map(len, epochs))) == 1


def test_a_resumed_run_goes_on_with_the_same_batches(run):
    variants = run[1]
    if "resumed" not in variants:
        pytest.skip("this recipe does not resume")
    for resumed, whole in zip(variants["resumed"], variants["growing"], strict=True):
        rest, everything = list(chain(*resumed)), list(chain(*whole))
        assert 0 < len(rest) < len(everything) and rest == everything[-len(rest) :]


def test_a_plan_for_other_processes_than_accelerates_is_refused():
    plan = seqviz.plan_batches(LENGTHS, "random", batch_size=8, world_size=2)
    loader = DataLoader(LENGTHS, batch_sampler=plan)
    with pytest.raises(seqviz.InputError, match="among 3 processes, but it has world_size=2"):
        list(data_loader.prepare_data_loader(loader, num_processes=3, process_index=0))
