"""What is drawn, read back from the SVG and held against torch."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seqviz.lessons import unpack
from seqviz.lessons.unpack.scene import h_n_figure
from seqviz.settings.table import DEFAULTS
from tests.batches import SENTENCES, batches, networks
from tests.lessons.helpers import by_place, cells, run, value, windowed
from tests.pictures import seen


@given(windowed(batches()), networks(), st.booleans())
def test_the_unpacked_grid_is_the_tensor(case, settings, batch_first):
    batch, chosen = case
    lesson = unpack.build(batch, settings.changed(batch_first=batch_first, fill=9, **chosen))
    scene, window = lesson.scene, lesson.window
    result = lesson.result
    rows = result.unpacked if batch_first else result.unpacked.transpose(0, 1)
    expected = {(b, t): rows[b, t, 0].item() for b in window.rows for t in window.steps}
    real = {(b, t): n for (b, t), n in expected.items() if t < batch.lengths[b]}
    for panel, numbers in (("unpacked", expected), ("sorted", expected), ("output", real)):
        drawn = {at: value(text) for at, text in by_place(cells(scene, panel)).items()}
        assert drawn == pytest.approx(numbers, abs=0.0051)
    ends = [rows[b, length - 1] for b, length in enumerate(batch.lengths)]
    final = torch.cat(list(result.h_n[-settings.architecture.directions :]), dim=1)
    candidates = [
        each[b][:: settings.hidden] for b in window.rows for each in (final, ends, rows[:, -1])
    ]
    drawn = [value(text) for _, text, _ in cells(scene, "last")]
    assert drawn == pytest.approx(torch.cat(candidates).tolist(), abs=0.0051)
    figure = h_n_figure(result, window)
    for row, states in enumerate(result.h_n):
        drawn = [value(text) for _, text, _ in cells(figure, f"h_n{row}")]
        assert drawn == pytest.approx(states[list(window.rows), 0].tolist(), abs=0.0051)
    claims = [str(detail) for detail in figure.details.values()]
    equalities = [claim for claim in claims if "==" in claim]
    assert len(equalities) == len(window.rows) * settings.architecture.directions
    assert all(eval(c, {"h_n": result.h_n, "unpacked": result.unpacked}).all() for c in equalities)


def test_the_last_column_is_marked_wrong_for_the_short_rows():
    scene = unpack.build(SENTENCES, DEFAULTS).scene
    marks = ["wrong" in look for _, _, look in cells(scene, "last")]
    assert marks[2::3] == [True, True, False, True] and sum(marks) == 3


@pytest.mark.parametrize("fill", [0.001, -0.004, 2e-9, 0.014, 0.05, -1, 0])
def test_a_small_fill_is_not_drawn_as_zero(fill):
    lesson = unpack.build(SENTENCES, DEFAULTS.changed(fill=fill, bidirectional=True))
    h_n = h_n_figure(lesson.result, lesson.window)
    for scene, panel in [
        *((lesson.scene, p) for p in ("sorted", "unpacked", "last")),
        (h_n, "half1"),
    ]:
        assert {value(text) for _, text, look in cells(scene, panel) if "pad" in look} == {fill}


def test_the_line_that_is_lit_made_the_tensor_that_is_drawn():
    lesson = unpack.build(SENTENCES, DEFAULTS)
    ran, _ = run(lesson)
    for step in ("round_trip", "total_length"):
        picture = seen(lesson.scene, step)
        made = ran[picture.line.partition(",")[0]]
        assert [len(row) for row in picture.rows(picture.cells("back"))] == [made.shape[1]] * 4


def test_the_reviewers_outputs_are_drawn_as_how_positive_they_are():
    lesson = unpack.build(SENTENCES, DEFAULTS)
    ran, _ = run(lesson)
    positive = ran["head"](ran["unpacked"]).sigmoid()[..., 0]
    for (b, t), text in by_place(cells(lesson.scene, "output")).items():
        assert text == f"{positive[b, t]:.0%}"
