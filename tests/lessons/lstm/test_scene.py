"""What is drawn, read back from the SVG and held against torch."""

import re

import pytest
import torch
from hypothesis import given

from seqviz.lessons import lstm
from seqviz.lessons.lstm.equations import equations
from seqviz.lessons.lstm.run import trace_batch
from tests.batches import architectures, batches, networks
from tests.lessons.helpers import cells, value, windowed


@given(windowed(batches()), networks())
def test_the_board_shows_the_trace(case, settings):
    batch, chosen = case
    lesson = lstm.build(batch, settings.changed(**chosen))
    scene, window = lesson.scene, lesson.window
    traced = lesson.result
    frame, order = traced.trace.to_frame(), traced.packing.order
    at = len(scene.steps) - 2
    layer, way, t = re.fullmatch(r"l(\d)([fr])\.(\d+)", scene.steps[at].name).groups()
    now = frame[
        (frame.layer == int(layer)) & (frame.direction == (way == "r")) & (frame.t == int(t))
    ]
    expected = [
        number
        for gate in frame.columns[5:]
        for b in order
        if b in window.rows
        for number in now[now.sequence == b][gate]
    ]
    drawn = [value(text) for key, text, look in cells(scene, "board", at) if key and "heat" in look]
    assert drawn == pytest.approx(expected, abs=0.0051)
    final = traced.trace.h_n[-1, [b for b in order if b in window.rows]].flatten().tolist()
    frozen = [value(text) for _, text, _ in cells(scene, "board")]
    assert frozen[-len(final) :] == pytest.approx(final, abs=0.0051)


@given(batches(), architectures())
def test_the_equations_add_up(batch, architecture):
    traced = trace_batch(batch, architecture)
    functions = {"σ": lambda x: torch.tensor(x).sigmoid(), "tanh": lambda x: torch.tensor(x).tanh()}
    for done in traced.passes:
        for t in range(batch.lengths[0]):
            for _, numbers in equations(traced, done, 0, t, architecture.hidden - 1):
                _, sum_, result = numbers.replace("−", "-").replace("·", "*").split(" = ")
                assert float(eval(sum_, dict(functions))) == pytest.approx(float(result), abs=0.004)
