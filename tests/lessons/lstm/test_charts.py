"""The heatmaps' data, held against the module run on each sequence alone."""

import pytest
import torch
from torch.testing import assert_close

from seqviz.batch import Batch
from seqviz.lessons import lstm
from seqviz.lessons.lstm.charts import batch_heatmap, sequence_heatmap
from seqviz.networks.recurrent import build_network
from seqviz.settings.table import Settings
from seqviz.tensors.padding import tensors

BATCH = Batch.of([["<b>", "cat"], ["Yes"], ["we", "like", "hot", "tea"]])
SETTINGS = Settings(cell="lstm", bidirectional=True)


def alone():
    network = build_network(BATCH, SETTINGS.architecture)
    return [network.rnn(network.embed(row)) for row in tensors(BATCH)]


@pytest.mark.parametrize("direction", [0, 1])
def test_one_sequence_is_its_units_over_its_tokens(direction):
    traced, (output, (_, c_n)) = lstm.build(BATCH, SETTINGS).result, alone()[0]
    figure = sequence_heatmap(traced, traced.passes[direction], "h", 0, "en")
    [heatmap], expected = figure.data, output.chunk(2, dim=1)[direction].T
    assert_close(torch.tensor(heatmap.z), expected)
    assert -heatmap.zmin == heatmap.zmax == pytest.approx(expected.abs().max().item())
    assert figure.layout.xaxis.ticktext == ("&lt;b&gt;", "cat")
    [heatmap] = sequence_heatmap(traced, traced.passes[direction], "c", 0, "en").data
    assert_close(torch.tensor(heatmap.z)[:, 0 if direction else -1], c_n[direction])


def test_one_unit_of_every_sequence_ends_where_the_sequence_does():
    traced = lstm.build(BATCH, SETTINGS).result
    [heatmap] = batch_heatmap(traced, traced.passes[0], "h", 2, "en").data
    expected = torch.full((3, 4), torch.nan)
    for b, (output, _) in enumerate(alone()):
        expected[b, : len(output)] = output[:, 2]
    assert_close(torch.tensor(heatmap.z), expected, equal_nan=True)
