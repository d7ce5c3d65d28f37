"""The picture and the table give each strategy's figures, counted again from its plan."""

import numpy as np
import pytest

from seqviz import plan_batches
from seqviz.lessons import batching
from seqviz.lessons.batching.table import comparison_table
from seqviz.settings.table import Settings
from tests.lessons.helpers import drawings

LENGTHS = [1 + n * n % 23 for n in range(21)]


@pytest.mark.parametrize("strategy", ["random", "sorted", "bucketed", "budget"])
def test_a_strategys_figures(strategy):
    lesson = batching.build(np.array(LENGTHS), Settings(plan_size=4, max_cells=70))
    size = {"max_cells": 70} if strategy == "budget" else {"batch_size": 4}
    plan = [[LENGTHS[i] for i in batch] for batch in plan_batches(LENGTHS, strategy, **size)]
    padded = [len(batch) * max(batch) for batch in plan]
    share = 1 - sum(LENGTHS) / sum(padded)

    texts = list(drawings(lesson.scene, strategy)[1].itertext())
    assert texts[1:6:2] == [f"{share:.1%}", str(len(plan)), str(max(padded))]
    for n, batch in enumerate(plan):
        said = f"{len(batch)} × {max(batch)} cells, {1 - sum(batch) / padded[n]:.0%} of them"
        assert said in str(lesson.scene.details[f"{strategy} {n}"])
    row = comparison_table(lesson.result.comparison, "en").set_index("Strategy").loc[strategy]
    assert list(row)[:3] == pytest.approx([100 * share, len(plan), max(padded)], abs=0.0051)
