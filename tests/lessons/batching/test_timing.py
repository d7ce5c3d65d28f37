from itertools import count

import pytest
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import InputError
from seqviz.lessons.batching import timing
from seqviz.lessons.batching.distribution import speech_like
from seqviz.lessons.batching.timing import PaddedVsPacked, Spread, time_packing


@pytest.fixture
def clock(monkeypatch):
    """Each reading is a millisecond after the last, whatever the machine does."""
    ticks = count()
    monkeypatch.setattr(timing, "perf_counter", lambda: next(ticks) / 1000)


@pytest.mark.parametrize("cell", ["LSTM", "GRU"])
def test_both_sides_really_run_in_turns(cell, clock):
    packed, done = [], []

    def note(module, inputs):
        assert type(module).__name__ == cell
        packed.append(isinstance(inputs[0], PackedSequence))

    with register_module_forward_pre_hook(note):
        result = time_packing([1, 3, 0, 2], cell=cell, hidden_size=2, progress=done.append)
    turns = packed[:: timing.BATCHES]
    assert all(a != b for a, b in zip(turns[::2], turns[1::2], strict=True))
    assert len(turns) == 4 * (1 + timing.MAX_ROUNDS)
    assert (done[0], done[-1]) == (0, 1)
    assert done == sorted(done)
    assert [sorted(batch) for batch in result.lengths] == [[1, 2, 3]] * timing.BATCHES
    assert (result.rows_cut, result.steps_cut) == (False, False)
    assert result.padding_share == pytest.approx(1 / 3)
    assert [note.text()[:16] for note in result.notes] == ["1 empty sequence"]
    assert result.verdict.text().count("Neither") == 2
    assert "1 thread," in result.hardware.text()


def test_it_stops_when_time_is_up_and_then_gives_no_verdict(clock):
    result = time_packing([1, 2], hidden_size=2, seconds=0.03)
    assert result.training.rounds < timing.MIN_ROUNDS
    assert "Too few rounds" in result.verdict.text()


def test_large_work_is_cut_before_it_starts_and_keeps_its_padding(monkeypatch):
    monkeypatch.setattr(timing, "_milliseconds", lambda *_: 1.0)
    result = time_packing(speech_like(2_000, 0) * 10**6, batch_size=1024, hidden_size=256)
    assert result.rows * result.steps * 256 <= timing.MAX_ACTIVATIONS
    assert (result.rows_cut, result.steps_cut, len(result.notes)) == (True, True, 2)
    assert 0.25 < result.padding_share < 0.45


@pytest.mark.parametrize(
    ("packed", "rounds", "winner", "words"),
    [
        (Spread(19, 20, 21), 9, "padded", "2.0× as long"),
        (Spread(4, 5, 6), 9, "packed", "50% of the time"),
        (Spread(10.5, 20, 21), 9, None, "Neither"),
        (Spread(4, 5, 9.5), 9, None, "Neither"),
        (Spread(19, 20, 21), 2, None, "Too few rounds"),
    ],
)
def test_a_verdict_needs_spreads_that_lie_apart(packed, rounds, winner, words):
    timed = PaddedVsPacked(Spread(9, 10, 11), packed, rounds)
    assert timed.winner == winner
    assert words in timed.verdict.text()


@pytest.mark.parametrize(
    ("lengths", "options", "cause"),
    [([0, 0], {}, "empty"), ([1], {"hidden_size": 10**6}, "hidden"), ([1], {"cell": "x"}, "GRU")],
)
def test_what_cannot_be_timed_is_refused(lengths, options, cause):
    with pytest.raises(InputError, match=cause):
        time_packing(lengths, **options)
