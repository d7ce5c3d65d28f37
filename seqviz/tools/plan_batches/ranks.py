"""An epoch's batches dealt out to several processes, which must all take as many steps."""

from dataclasses import dataclass

import numpy as np

from seqviz.tools.plan_batches.strategies import Epoch, Indices, PlanArguments


@dataclass(frozen=True, eq=False)
class Deal:
    batches: Indices  # (steps, world_size): the number of each rank's batch at each step
    repeated: Indices  # the batches that come again, to fill the last step


def deal(epoch: Epoch, arguments: PlanArguments, number: int, world_size: int) -> Deal:
    """The batches of one step cost about the same, since every rank waits for the slowest."""
    # Every rank draws the same numbers, from a stream apart from that of the epoch itself.
    rng = np.random.default_rng(np.random.SeedSequence(arguments.seed, spawn_key=(number, 1)))
    is_sorted = arguments.strategy == "sorted"
    batches = np.arange(len(epoch)) if is_sorted else rng.permutation(len(epoch))
    repeated = batches[:0]
    if arguments.drop_last:
        batches = batches[: len(batches) - len(batches) % world_size]
    else:
        repeated = np.resize(batches, -len(batches) % world_size)
        batches = np.concatenate([batches, repeated])

    cost = arguments.cells(epoch)[batches]
    steps = batches[np.argsort(cost, kind="stable")].reshape(-1, world_size)
    steps[1::2] = steps[1::2, ::-1].copy()  # or the last rank would always get the costliest
    return Deal(steps if is_sorted else rng.permutation(steps), repeated)
