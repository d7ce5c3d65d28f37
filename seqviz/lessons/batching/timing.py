"""Is packing faster here? Time a padded and a packed RNN on the same batches, on this machine."""

import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from seqviz.batch import InputError
from seqviz.core.padding import length_mask
from seqviz.messages import Message, msg, msg_n
from seqviz.tools.plan_batches.plan import checked_lengths, whole_number
from seqviz.tools.plan_batches.strategies import Integers

CELLS = {"LSTM": nn.LSTM, "GRU": nn.GRU}
BATCHES = 2  # every round runs the same ones, so the spread is the machine's and not the data's
MIN_ROUNDS = 5  # fewer support no verdict
MAX_ROUNDS = 15
SECONDS = 4.0

# The work is cut to these before anything runs.
MAX_HIDDEN = 256
MAX_ROWS = 128
MAX_STEPS = 128  # the backward pass of a packed RNN grows with the square of the steps
MAX_ACTIVATIONS = 2**17  # rows × steps × hidden size; each costs some 200 bytes at the peak
FEWEST_STEPS = 32  # past this, rows are cut instead

NOTICEABLE = 1.05  # a smaller ratio is no reason to choose


@dataclass(frozen=True)
class Spread:
    """Milliseconds per batch over the rounds: the 10th percentile, the median and the 90th."""

    low: float
    median: float
    high: float


@dataclass(frozen=True)
class PaddedVsPacked:
    padded: Spread
    packed: Spread  # packing and unpacking included
    rounds: int

    @property
    def ratio(self) -> float:
        """Packed time over padded time."""
        return self.packed.median / self.padded.median

    @property
    def winner(self) -> str | None:
        """Either "padded" or "packed", but only where the two spreads lie clearly apart."""
        if self.rounds < MIN_ROUNDS:
            return None
        if self.padded.high * NOTICEABLE < self.packed.low:
            return "padded"
        return "packed" if self.packed.high * NOTICEABLE < self.padded.low else None

    @property
    def verdict(self) -> Message:
        if self.rounds < MIN_ROUNDS:
            return msg("Too few rounds finished in time to support a verdict.")
        if self.winner == "padded":
            return msg("Packed is slower here: it takes {ratio:.1f}× as long.", ratio=self.ratio)
        if self.winner == "packed":
            return msg("Packed is faster here: it takes {ratio:.0%} of the time.", ratio=self.ratio)
        return msg("Neither is clearly faster: the timings are too close for their spread.")


@dataclass(frozen=True)
class Timing:
    cell: str
    hidden_size: int  # the input is as wide
    lengths: tuple[tuple[int, ...], ...]  # of the batches as they were timed
    rows_cut: bool
    steps_cut: bool
    notes: tuple[Message, ...]  # how those batches differ from the data
    forward: PaddedVsPacked
    training: PaddedVsPacked  # forward and backward
    hardware: Message

    @property
    def rows(self) -> int:
        return len(self.lengths[0])

    @property
    def steps(self) -> int:
        return max(map(max, self.lengths))

    @property
    def padding_share(self) -> float:
        padded_cells = sum(len(batch) * max(batch) for batch in self.lengths)
        return 1 - sum(map(sum, self.lengths)) / padded_cells

    @property
    def verdict(self) -> Message:
        return msg(
            "Forward only: {forward} With backward: {training}",
            forward=self.forward.verdict,
            training=self.training.verdict,
        )


def time_packing(
    lengths: ArrayLike,
    *,
    cell: str = "LSTM",
    batch_size: int = 32,
    hidden_size: int = 64,
    seed: int = 0,
    seconds: float = SECONDS,
    progress: Callable[[float], object] = lambda done: None,
) -> Timing:
    """Time random batches of `lengths`. `progress` is told the share done, from 0 to 1."""
    if cell not in CELLS or not 1 <= hidden_size <= MAX_HIDDEN:
        raise InputError(
            msg("Timing takes an LSTM or a GRU of hidden size 1 to {most}.", most=MAX_HIDDEN)
        )
    values = checked_lengths(lengths)
    usable = values[values > 0]
    if not len(usable):
        raise InputError(msg("Every sequence is empty, so there is nothing to time."))

    wanted_rows = min(whole_number("batch_size", batch_size, least=1), len(usable))
    rng = np.random.default_rng(seed)
    drawn = np.stack(
        [rng.choice(usable, min(wanted_rows, MAX_ROWS), replace=False) for _ in range(BATCHES)]
    )
    timed = _fit(drawn, hidden_size)
    rows, steps = timed.shape[1], int(timed.max())
    longest = int(drawn[:, :rows].max())

    generator = torch.Generator().manual_seed(seed)
    rnn = CELLS[cell](hidden_size, hidden_size, batch_first=True)
    for weight in rnn.parameters():
        nn.init.uniform_(weight, -(hidden_size**-0.5), hidden_size**-0.5, generator)
    batches = [_random_batch(torch.tensor(row), hidden_size, generator) for row in timed]
    forward, training = _time_both(rnn, batches, seconds, progress)
    return Timing(
        cell=cell,
        hidden_size=hidden_size,
        lengths=tuple(map(tuple, timed.tolist())),
        rows_cut=rows < wanted_rows,
        steps_cut=steps < longest,
        notes=_notes(rows, wanted_rows, steps, longest, empty=len(values) - len(usable)),
        forward=forward,
        training=training,
        hardware=hardware(),
    )


def hardware() -> Message:
    processor = platform.machine()
    with suppress(OSError, StopIteration), Path("/proc/cpuinfo").open() as lines:
        processor = next(line for line in lines if line.startswith("model name")).partition(":")[2]
    return msg_n(
        "CPU: {processor}, {n} thread, PyTorch {version}",
        "CPU: {processor}, {n} threads, PyTorch {version}",
        torch.get_num_threads(),
        processor=processor.strip(),
        version=str(torch.__version__),
    )


def _fit(drawn: Integers, hidden_size: int) -> Integers:
    """The (batches, rows) lengths, made small enough to time."""
    cells = MAX_ACTIVATIONS // hidden_size
    kept = drawn[:, : cells // min(int(drawn.max()), FEWEST_STEPS)]
    steps, longest = min(MAX_STEPS, cells // kept.shape[1]), int(kept.max())
    if longest <= steps:
        return kept
    # Scaled, because truncating would make the lengths equal and leave packing nothing to save.
    scaled: Integers = (kept / longest * steps).round().clip(1).astype(np.int64)
    return scaled


def _notes(
    rows: int, wanted_rows: int, steps: int, longest: int, empty: int
) -> tuple[Message, ...]:
    notes = []
    if rows < wanted_rows:
        notes.append(
            msg(
                "To bound the work, a batch has {rows} sequences instead of {wanted:,}.",
                rows=rows,
                wanted=wanted_rows,
            )
        )
    if steps < longest:
        notes.append(
            msg(
                "To bound the work, lengths were scaled down: {longest:,} steps became {steps}.",
                longest=longest,
                steps=steps,
            )
        )
    if empty:
        notes.append(
            msg_n(
                "{n:,} empty sequence was left out, because it cannot be packed.",
                "{n:,} empty sequences were left out, because they cannot be packed.",
                empty,
            )
        )
    return tuple(notes)


def _random_batch(lengths: Tensor, width: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    mask = length_mask(lengths, int(lengths.max()))
    return torch.randn(*mask.shape, width, generator=generator) * mask[..., None], lengths


def _time_both(
    rnn: nn.Module,
    batches: list[tuple[Tensor, Tensor]],
    seconds: float,
    progress: Callable[[float], object],
) -> tuple[PaddedVsPacked, PaddedVsPacked]:
    """Forward alone and with backward, interleaved so that a busy spell slows both sides."""
    entries = [(backward, packed) for backward in (False, True) for packed in (False, True)]
    times: dict[tuple[bool, bool], list[float]] = {entry: [] for entry in entries}
    started = perf_counter()
    progress(0.0)
    for entry in entries:
        _milliseconds(rnn, batches, *entry)  # a first call also pays for choosing its kernels
    for rounds in range(1, MAX_ROUNDS + 1):
        for entry in entries:
            times[entry].append(_milliseconds(rnn, batches, *entry))
        entries.reverse()  # so that neither side always runs second, on a warm cache
        elapsed = perf_counter() - started
        if elapsed + elapsed / (rounds + 1) > seconds:  # another round would not fit
            break
        progress(max(rounds / MAX_ROUNDS, elapsed / seconds))
    progress(1.0)

    def summary(backward: bool) -> PaddedVsPacked:
        padded, packed = (
            Spread(*np.percentile(times[backward, side], (10, 50, 90)).tolist())
            for side in (False, True)
        )
        return PaddedVsPacked(padded, packed, rounds)

    return summary(backward=False), summary(backward=True)


def _milliseconds(
    rnn: nn.Module, batches: list[tuple[Tensor, Tensor]], backward: bool, packed: bool
) -> float:
    started = perf_counter()
    with torch.set_grad_enabled(backward):
        for x, lengths in batches:
            if packed:
                steps = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
                output, _ = pad_packed_sequence(rnn(steps)[0], batch_first=True)
            else:
                output, _ = rnn(x)
            if backward:
                rnn.zero_grad()
                output.sum().backward()
    return 1000 * (perf_counter() - started) / len(batches)
