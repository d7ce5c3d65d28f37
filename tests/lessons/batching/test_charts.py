"""The charts' data, held against plain counting."""

from seqviz.draw.charts import BLUE, GREY
from seqviz.lessons.batching.charts import histogram, timing_chart
from seqviz.lessons.batching.distribution import describe
from seqviz.lessons.batching.timing import PaddedVsPacked, Spread, Timing
from seqviz.messages import verbatim


def test_the_histogram_counts_the_lengths_and_greys_what_is_cut():
    figure = histogram(describe([2, 2, 2, 3, 5, 5]), 3, "en")
    [bars] = figure.data
    assert (bars.x, bars.y) == ((2, 3, 4, 5), (3, 1, 0, 2))
    assert bars.marker.color == (BLUE, BLUE, GREY, GREY)
    assert {note.x: note.text for note in figure.layout.annotations} == {2: "p50", 5: "p90 p95 p99"}
    assert [line.x0 for line in figure.layout.shapes] == [2, 5, 3.5]


def test_a_wide_bar_stands_over_the_lengths_that_it_counts():
    lengths = [1 + n * n % 170 for n in range(500)]
    [bars] = histogram(describe(lengths), 999, "en").data
    assert sum(bars.y) == len(lengths)
    for x, y, name in zip(bars.x, bars.y, bars.customdata, strict=True):
        low, high = map(int, name.split("–"))
        assert (x, y) == ((low + high) / 2, sum(low <= n <= high for n in lengths))


def test_timings_are_medians_with_their_spread():
    forward = PaddedVsPacked(padded=Spread(1, 2, 4), packed=Spread(5, 8, 12), rounds=9)
    training = PaddedVsPacked(padded=Spread(10, 20, 40), packed=Spread(50, 80, 120), rounds=9)
    timing = Timing("LSTM", 2, ((1, 2),), False, False, (), forward, training, verbatim("a CPU"))
    bars = timing_chart(timing, "en").data
    assert {each.x for each in bars} == {("forward", "forward and backward")}
    assert {each.name: (each.y, each.error_y.arrayminus, each.error_y.array) for each in bars} == {
        "padded": ((2, 20), (1, 10), (2, 20)),
        "packed": ((8, 80), (3, 30), (4, 40)),
    }
