"""What the values in a tensor say about its padding, its lengths and its layout.

All of it is inference. A real token may equal the pad value, so only a run that reaches an end of
a row counts, and a pad value inside a sequence proves nothing. The stated pad value and the right
side are preferred but not trusted, since either may be the very mistake.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from seqviz.tools.check.arguments import Number, PackCall

# Zero, the labels' markers, and the end tokens that GPT-2, Llama 3 and Qwen are padded with.
_USUAL_FILLERS = (0, -1, -100, 50256, 128001, 128009, 151643)
_ALSO_A_TOKEN = 1  # pads in RoBERTa and torchtext, and is a common token elsewhere
_OTHERS_TRIED = 3  # on each side


@dataclass(frozen=True)
class Padding:
    """One reading of a tensor: what fills its rows up, and where that leaves the tokens."""

    value: Number | None  # None for a frame of several numbers, such as an embedded pad token
    is_stated: bool
    tokens: list[range]  # for each row
    holes: int  # pad values that this reading has to take for real tokens
    weight: int  # how much speaks for it

    @property
    def lengths(self) -> list[int]:
        return [len(span) for span in self.tokens]


@dataclass(frozen=True)
class _Guess:
    value: Number | None
    is_stated: bool
    is_left: bool
    is_filler: Tensor  # (B, T), turned so that the guessed side is on the right


def find_padding(call: PackCall) -> Padding | None:
    """None if there are no values, or if no pad value is stated and none stands out."""
    if call.padded.is_meta:
        return None
    guesses: list[_Guess] = []
    is_marked = False
    if (stated := call.is_padding) is not None and (pad := call.padding_value) is not None:
        guesses.append(_Guess(pad, True, False, stated))
        if not _fits(call, _runs(stated)):
            guesses.append(_Guess(pad, True, True, stated.flip(1)))
        is_marked = not 0 <= pad < math.inf and bool(stated.any())  # no token looks like that
    if not is_marked:
        guesses += _other_guesses(call)
    # Of equal weights the first wins.
    best = max(guesses, key=lambda guess: _weight(call, guess), default=None)
    return _as_padding(call, best) if best and (best.is_stated or _weight(call, best)) else None


def has_axes_swapped(call: PackCall) -> bool:
    """The call makes more sense with the other `batch_first`."""
    other = call.flipped
    if call.count != other.size:
        return False
    ours, theirs = _read_both_ways(call) if call.is_padding is not None else (None, None)
    if ours is None or theirs is None:
        return call.count != call.size and _too_long(other) <= _too_long(call)
    if call.count != call.size:
        if not _misfits(other, theirs):
            return True
        return bool(_misfits(call, ours)) and theirs.holes <= ours.holes
    # A square tensor: the shapes agree either way, so only the values can tell.
    if not _misfits(call, ours):
        return False
    if _misfits(other, theirs):
        return theirs.holes == 0 < ours.holes
    return theirs.holes <= ours.holes


def evident_filler(call: PackCall) -> Number | None:
    """The value that is most like padding in either layout, since that too may be wrong."""
    layouts = (call, call.flipped) if call.count == call.steps else (call,)
    found = [padding for padding in map(find_padding, layouts) if padding]
    return max(found, key=lambda padding: padding.weight).value if found else None


def _read_both_ways(call: PackCall) -> tuple[Padding | None, Padding | None]:
    if (filler := evident_filler(call)) is not None:
        call = replace(call, padding_value=filler)
    return find_padding(call), find_padding(call.flipped)


def _too_long(call: PackCall) -> int:
    return sum(length > call.steps for length in (call.lengths or [])[: call.size])


def _misfits(call: PackCall, padding: Padding) -> int:
    """How many lengths disagree with the row that they are paired with."""
    return sum(a != b for a, b in zip(call.lengths or [], padding.lengths, strict=False))


def _runs(is_filler: Tensor) -> list[int]:
    """For each row, how many cells at its right end are filler."""
    return is_filler.flip(1).cumprod(dim=1).sum(dim=1).tolist()


def _fits(call: PackCall, runs: list[int]) -> bool:
    """There is some padding, and it is just what the lengths leave over."""
    pairs = list(zip(call.lengths or [], runs, strict=False))
    return any(run for _, run in pairs) and all(n + run == call.steps for n, run in pairs)


def _other_guesses(call: PackCall) -> Iterator[_Guess]:
    """The frames with the longest runs at each end of the rows."""
    for is_left in (False, True):
        edge = call.rows[:, 0 if is_left else -1]
        same = call.cells_equal_to(edge.unsqueeze(1))
        runs = _runs(same.flip(1) if is_left else same)
        frames = edge.reshape(call.size, -1).tolist()
        names = [str(frame) for frame in frames]  # as text, NaN equals itself
        cells = Counter[str]()
        for name, frame, run in zip(names, frames, runs, strict=True):
            cells[name] += run + _is_usual(frame[0])
        for name, _ in cells.most_common(_OTHERS_TRIED):
            b = names.index(name)
            is_filler = call.cells_equal_to(edge[b])
            if call.is_padding is None or not torch.equal(is_filler, call.is_padding):
                value = frames[b][0] if len(set(map(str, frames[b]))) == 1 else None
                yield _Guess(value, False, is_left, is_filler.flip(1) if is_left else is_filler)


def _is_usual(value: Number | None) -> bool:
    return value is not None and (value in _USUAL_FILLERS or not abs(value) < math.inf)


def _weight(call: PackCall, guess: _Guess) -> int:
    """The cells that a guess explains, multiplied for each reason to believe it; 0 for chance."""
    all_runs = _runs(guess.is_filler)
    fits, is_usual = _fits(call, all_runs), _is_usual(guess.value)
    runs = [run for run in all_runs if run < call.steps] or [0]
    # One cell in every row may be a start or an end token.
    cells = sum(runs) - len(runs) * (min(runs) > 0)
    if not guess.is_stated:
        is_among_tokens = int(guess.is_filler[:, 1:].sum()) > sum(
            min(run, call.steps - 1) for run in all_runs
        )
        repeats = sum(run - 1 for run in runs if run)
        is_pattern = cells > 1 and (fits or repeats > (0 if guess.value == _ALSO_A_TOKEN else 2))
        if not (is_usual or is_pattern) or (is_among_tokens and not fits):
            return 0
    # Lengths that were counted by a wrong pad value fit it, so a usual filler must outweigh that.
    return (2 * sum(runs) if fits else cells) * (1 + guess.is_stated) * (1 + 2 * is_usual)


def _as_padding(call: PackCall, guess: _Guess) -> Padding:
    steps = call.steps
    near, far = _runs(guess.is_filler), _runs(guess.is_filler.flip(1))
    spare = int(min(far) > 0)  # a start or an end token
    given = [*(call.lengths or []), *[None] * call.size]
    tokens = []
    for length, run, opposite in zip(given, near, far, strict=False):
        # A row may be padded on its other side too, if its length says so.
        skipped = opposite if opposite > spare and length == steps - run - opposite > 0 else 0
        before, after = (run, skipped) if guess.is_left else (skipped, run)
        tokens.append(range(before, steps - after) if run < steps else range(0))
    holes = sum(map(len, tokens)) - int(torch.count_nonzero(~guess.is_filler))
    return Padding(guess.value, guess.is_stated, tokens, holes, _weight(call, guess))
