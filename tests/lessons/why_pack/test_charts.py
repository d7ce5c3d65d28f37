"""The charts' data, held against the module run on a sequence with and without padding."""

import pytest
import torch

from seqviz.lessons import why_pack
from seqviz.lessons.why_pack.charts import drift_chart, errors_chart
from seqviz.lessons.why_pack.run import drift_curve
from seqviz.settings.table import Settings
from tests.batches import SENTENCES

YES = 1


def error(network, b, pads):
    def last_state(ids):
        return network.rnn(network.embed(torch.tensor(ids)))[0][-1]

    ids = list(SENTENCES.values[b])
    return (last_state(ids + [0] * pads) - last_state(ids)).abs().max().item()


def test_the_error_against_the_number_of_pad_steps():
    result = why_pack.build(SENTENCES, Settings()).result
    figure = drift_chart(result, YES, drift_curve(result, YES), "en")
    lines, [mark] = {line.name: line for line in figure.data}, figure.layout.annotations
    assert list(lines["padded"].x) == list(lines["packed"].x) == list(range(13))
    expected = [error(result.network, YES, pads) for pads in range(13)]
    assert list(lines["padded"].y) == pytest.approx(expected, abs=1e-5)
    assert list(lines["packed"].y) == pytest.approx([0] * 13, abs=1e-5)
    assert (mark.x, mark.y) == (4, pytest.approx(expected[4], abs=1e-5))


def test_the_error_of_each_sequence():
    result = why_pack.build(SENTENCES, Settings()).result
    [bars] = errors_chart(result, "en").data
    expected = [error(result.network, b, 5 - n) for b, n in enumerate(SENTENCES.lengths)]
    assert list(bars.y) == pytest.approx(expected, abs=1e-5)
