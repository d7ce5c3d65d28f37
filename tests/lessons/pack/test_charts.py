"""The chart's data, held against torch."""

from seqviz.batch import Batch
from seqviz.draw.shapes import colour
from seqviz.lessons.pack.charts import batch_sizes_chart
from seqviz.tensors.packing import pack
from tests.batches import SENTENCES


def test_a_few_sequences_are_stacked_longest_first_up_to_batch_sizes():
    totals, *rows = batch_sizes_chart(pack(SENTENCES), "en").data
    assert list(totals.y) == list(map(int, totals.text)) == [4, 3, 2, 1, 1]
    assert [(row.name, row.base, len(row.y), row.marker.color) for row in rows] == [
        (f"b={b}", base, length, colour(b))
        for base, (b, length) in enumerate([(2, 5), (0, 3), (3, 2), (1, 1)])
    ]


def test_many_sequences_are_one_bar_a_step():
    [totals] = batch_sizes_chart(pack(Batch.of([[1], [1, 2, 3]] * 10)), "en").data
    assert list(totals.y) == [20, 10, 10]
