import tracemalloc
from itertools import combinations

import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from seqviz.batch import InputError
from seqviz.lessons.batching.distribution import speech_like, text_like
from seqviz.lessons.batching.run import KEYS, compare
from seqviz.tools.plan_batches.plan import plan_batches


def plan_of(comparison, key, lengths):
    size = "max_cells" if key in ("budget", "concatenated") else "batch_size"
    options = {name: getattr(comparison, name) for name in (size, "pool_batches", "seed")}
    return plan_batches(lengths, "random" if key == "global" else key, **options)


def mates(plan):
    return {pair for batch in plan for pair in combinations(sorted(batch), 2)}


@given(st.lists(st.integers(0, 20), min_size=1, max_size=60), st.integers(1, 8), st.integers(0, 9))
@example([0, 0, 0], 2, 0)
@example(list(range(60)), 1, 0)
def test_figures_equal_a_count_over_a_real_loader(lengths, batch_size, seed):
    comparison = compare(lengths, batch_size=batch_size, pool_batches=3, seed=seed)
    assert tuple(comparison.figures) == KEYS
    ones = [torch.ones(length) for length in lengths]
    for key, figures in comparison.figures.items():
        plan = plan_of(comparison, key, lengths)
        loader = DataLoader(
            list(pad_sequence(ones, batch_first=True)) if key == "global" else ones,
            batch_sampler=plan,
            collate_fn=lambda items: pad_sequence(items, batch_first=True),
        )
        batches = list(loader)
        if key == "concatenated":
            rows = [batch[batch == 1] for batch in batches]
            batches = [
                torch.nn.functional.pad(row, (0, comparison.max_cells - len(row)))[None]
                for row in rows
            ]
        cells = [batch.numel() for batch in batches]
        padding = sum(int((batch == 0).sum()) for batch in batches)
        assert (figures.batches, figures.largest_batch) == (len(loader), max(cells))
        assert figures.padded_cells == sum(cells)
        assert figures.padding_share == pytest.approx(padding / max(1, sum(cells)))
        for shown in figures.sample:
            batch = batches[shown.index]
            if shown.is_one_row:
                assert (shown.width, shown.real_cells) == (batch.numel(), batch.sum())
                continue
            assert (shown.count, shown.width, shown.real_cells) == (*batch.shape, batch.sum())
            if shown.count <= 32:
                assert list(shown.lengths) == sorted(batch.sum(1).tolist(), reverse=True)

        first = mates(plan)
        plan.set_epoch(1)
        assert figures.meet_again == (len(first & mates(plan)) / len(first) if first else None)


def test_the_picture_is_a_bounded_sample_from_first_to_last():
    figures = compare(range(10_000), batch_size=100).figures["sorted"]
    indices = [batch.index for batch in figures.sample]
    assert (len(indices), indices[0], indices[-1]) == (48, 0, 99)
    assert indices == sorted(set(indices))
    shown = figures.sample[0].lengths
    assert (len(shown), shown[0], shown[-1]) == (32, 99, 0)


def test_a_sequence_over_budget_fails_that_strategy_alone():
    comparison = compare([2, 50, 3], batch_size=2, max_cells=10)
    assert list(comparison.figures) == ["global", "random", "sorted", "bucketed"]
    assert "Sequence 1 has length 50" in comparison.failures["budget"].text()
    assert comparison.recommendation.strategy in comparison.figures


def test_a_bad_setting_fails_the_comparison():
    with pytest.raises(InputError, match="pool_batches"):
        compare([1], batch_size=2, pool_batches=0)


def test_memory_follows_the_count_of_lengths_and_not_their_values():
    lengths = text_like(50_000, 0) * 10**7
    tracemalloc.start()
    comparison = compare(lengths, batch_size=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * len(lengths)
    assert comparison.figures["global"].padded_cells == int(lengths.max()) * len(lengths)


@pytest.mark.parametrize(
    ("lengths", "batch_size", "strategy", "caveat"),
    [
        ([99, 100] * 50, 8, "global", None),
        ([0, 0], 8, "global", None),
        (speech_like(200, 0), 1, "random", None),
        (speech_like(10_000, 0), 32, "bucketed", None),
        (speech_like(300, 0), 32, "bucketed", "meet again"),
        (text_like(10_000, 0), 32, "budget", None),
        ([*text_like(5_000, 0), 10**9], 32, "random", "truncating"),
    ],
)
def test_the_recommendation_follows_the_data(lengths, batch_size, strategy, caveat):
    comparison = compare(lengths, batch_size=batch_size)
    advice = comparison.recommendation
    assert advice.strategy == strategy
    assert f"{comparison.figures[strategy].padding_share:.1%}" in advice.reason.text()
    assert [caveat in note.text() for note in advice.caveats] == ([True] if caveat else [])
