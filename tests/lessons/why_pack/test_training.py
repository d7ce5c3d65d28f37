"""Two models that differ only in packing."""

from seqviz.lessons.why_pack.training import train


def test_both_models_start_alike_and_the_packed_one_learns_first():
    reports = []
    result = train(0, reports.append, steps=20)
    assert result.steps == [0, 5, 10, 15, 20] and reports[-1] == 1
    assert max(result.packed[0], result.padded[0]) < 0.3
    assert result.packed[-1] > 0.95 > result.padded[-1]
