"""What /concatenate draws and says, held against its own script."""

from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqviz.batch import Batch, InputError
from seqviz.lessons import concatenate
from seqviz.lessons.concatenate.layouts import costs
from seqviz.settings.table import DEFAULTS, Settings
from tests.batches import batches
from tests.lessons.helpers import cells, run
from tests.lessons.network import step_of

BATCH = Batch.of([[4, 5], [7], [1, 2, 3]])


@settings(max_examples=12)
@given(batches().filter(lambda batch: not batch.features), st.sampled_from([None, 5, 24]))
def test_the_first_sequence_is_always_right_and_the_rest_need_both_safeguards(batch, length):
    ran, result = run(concatenate.build(batch, Settings(row_length=length)))
    assert sorted(chain(*result.rows)) == list(range(result.batch.size))
    assert max(map(result.filled, result.rows)) <= result.row_length
    for name, way in (
        ("output", (True, True)),
        ("no_mask", (False, True)),
        ("run_on", (True, False)),
    ):
        gaps = (ran[name] - ran["alone"]).abs().amax(dim=2)[0].tolist()
        assert result.readings[way].gaps == pytest.approx(gaps, abs=1e-5)
        later = [b != result.rows[0][0] and name != "output" for b, _ in result.places]
        assert [gap > 1e-4 for gap in gaps] == later


@pytest.mark.parametrize(
    ("step", "positions", "targets", "astray"),
    [
        ("check", "0 1 0 0 1 2", "5 −100 −100 2 3", 0),
        ("check.no_mask", "0 1 0 0 1 2", "5 −100 −100 2 3", 11),
        ("check.run_on.plain", "0 1 2 3 4 5", "5 7 1 2 3", 0),
    ],
)
def test_each_switch_changes_its_own_part(step, positions, targets, astray):
    scene = concatenate.build(BATCH, DEFAULTS).scene
    at = step_of(scene, step)
    drawn = [text for _, text, _ in cells(scene, "row", at)]
    assert drawn == f"4 5 7 1 2 3 {positions} {targets}".split()
    [matrix] = [block for name, block in scene.blocks() if name == "matrix"][1:]
    [shown] = [
        g
        for g in matrix.node.children
        if g.children and not any(a <= at < b for _, a, b in g.spans)
    ]
    assert shown.markup("en", at).count("astray") == astray


def test_every_combination_of_switches_has_a_step():
    assert (
        len({step.positions for step in concatenate.build(BATCH, DEFAULTS).scene.steps} - {()}) == 8
    )


def test_what_each_layout_costs():
    result = concatenate.build(BATCH, Settings(row_length=4)).result
    assert result.rows == [[1, 2], [0]]
    assert [row[1:] for row in costs(result)] == [(9, 27), (6, None), (8, 32), (8, 14), (6, 14)]


def test_a_sequence_longer_than_a_row_is_named_and_not_cut():
    with pytest.raises(InputError, match="Sequence 2 has 3 tokens"):
        concatenate.build(BATCH, Settings(row_length=2))
