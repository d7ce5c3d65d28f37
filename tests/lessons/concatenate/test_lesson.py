"""What /concatenate draws and says, held against its own script."""

from itertools import chain, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqviz.batch import Batch, InputError
from seqviz.lessons import concatenate
from seqviz.lessons.concatenate.layouts import costs
from seqviz.settings.table import DEFAULTS, Settings
from tests.batches import batches
from tests.lessons.helpers import run
from tests.pictures import CHARACTERS, SCREENS, SENTENCES, seen

BATCH = Batch.of([[4, 5], [7], [1, 2, 3]])


@settings(max_examples=12)
@given(batches().filter(lambda batch: not batch.features), st.sampled_from([None, 5, 24]))
def test_the_first_sequence_is_always_right_and_the_rest_need_both_safeguards(batch, length):
    ran, result = run(concatenate.build(batch, Settings(v=2, row_length=length)))
    assert sorted(chain(*result.rows)) == list(range(result.batch.size))
    assert max(map(result.filled, result.rows)) <= result.row_length
    for name, way in (
        ("output", (True, True)),
        ("no_mask", (False, True)),
        ("run_on", (True, False)),
    ):
        gaps = (ran[name] - ran["alone"]).abs().amax(dim=2)[0].tolist()
        assert result.outputs[way].gaps == pytest.approx(gaps, abs=1e-5)
        later = [b != result.rows[0][0] and name != "output" for b, _ in result.places(0)]
        assert [gap > 1e-4 for gap in gaps] == later


@pytest.mark.parametrize(
    ("step", "positions", "labels", "across"),
    [
        ("check", "0 1 0 0 1 2", "−100 5 −100 −100 2 3", 0),
        ("check.no_mask", "0 1 0 0 1 2", "−100 5 −100 −100 2 3", 11),
        ("check.run_on.plain", "0 1 2 3 4 5", "4 5 7 1 2 3", 0),
    ],
)
def test_each_switch_changes_its_own_part(step, positions, labels, across):
    picture = seen(concatenate.build(BATCH, DEFAULTS).scene, step)
    drawn = [" ".join(cell.text for cell in line) for line in picture.rows(picture.cells("row"))]
    assert drawn == ["4 5 7 1 2 3", positions, labels]
    assert sum(len(part.squares) for part in picture.find("harmed", kind="weight")) == across


@pytest.mark.parametrize("batch", [SENTENCES, CHARACTERS], ids=["trained", "untrained"])
@pytest.mark.parametrize("step", ["check", "check.no_mask", "check.run_on", "check.no_mask.run_on"])
def test_the_marks_and_the_words_come_from_the_line_that_is_lit(batch, step):
    lesson = concatenate.build(batch, DEFAULTS)
    (ran, _), picture = run(lesson), seen(lesson.scene, step)
    output = ran[picture.line.partition(",")[0]][0]
    wrong = ((output - ran["alone"][0]).abs().amax(dim=1) > 1e-4).tolist()
    assert picture.verdicts() == wrong and any(wrong) == (step != "check")
    if lesson.files:
        *_, words, alone = picture.rows(picture.cells("row"))
        for line, h in ((words, output), (alone, ran["alone"][0])):
            assert [cell.text for cell in line] == [
                ran["names"][n] for n in ran["model"].logits(h).argmax(dim=1)
            ]
        assert any("wrong" in cell.classes for cell in words) == any(wrong)


@pytest.mark.parametrize("screen", SCREENS[:2])
def test_the_tokens_lie_end_to_end_in_every_row(screen):
    lesson = concatenate.build(SENTENCES, DEFAULTS)
    picture = seen(lesson.scene, "rows", screen)
    lines = picture.rows(picture.cells("rows"))
    wanted = [[token for b in row for token in SENTENCES.tokens[b]] for row in lesson.result.rows]
    assert [[cell.text for cell in line] for line in lines] == wanted
    assert all(a.box[2] <= b.box[0] for line in lines for a, b in pairwise(line))
    assert "the first of 2 rows" in " ".join(seen(lesson.scene, "check", screen).texts("row"))


def test_every_combination_of_switches_has_a_step():
    assert (
        len({step.positions for step in concatenate.build(BATCH, DEFAULTS).scene.steps} - {()}) == 8
    )


def test_what_each_layout_costs():
    result = concatenate.build(BATCH, Settings(row_length=4)).result
    assert result.rows == [[1, 2], [0]]
    assert [row[1:] for row in costs(result)] == [(9, 27), (6, None), (8, 32), (8, 14), (6, 14)]


def test_a_sequence_longer_than_a_row_is_named_and_not_cut():
    with pytest.raises(InputError, match="Sequence 0 has 16 tokens"):
        concatenate.build(CHARACTERS, Settings(row_length=8))
