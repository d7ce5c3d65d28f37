"""What the values in a tensor say about its padding, its lengths and its layout.

All of it is inference. A real token may equal the pad value, so only a run that reaches an end of
a row counts, and a pad value inside a sequence proves nothing. The stated pad value and the right
side are preferred but not trusted, since either may be the very mistake. So may the lengths,
which therefore have no say against a stated pad value that the tensor bears out.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from seqviz.tools.check.arguments import Number, PackCall

END_TOKENS = (50256, 128001, 128009, 151643)  # GPT-2, Llama 3 and Qwen are padded with these
_USUAL_FILLERS = (0, -1, -100, *END_TOKENS)
_LLAMA_2_START, _LLAMA_2_END = 1, 2  # Mistral's too; both are ordinary tokens elsewhere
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
    stated, others = _stated_guesses(call), list(_other_guesses(call))
    if any(_is_beyond_doubt(call, guess, others) for guess in stated):
        others = []
    # One cell of 0 or 1 may well be a token.
    enough = 2 if call.padding_value in (0, _ALSO_A_TOKEN) else 1
    is_borne_out = any(_cells(call, guess) >= enough for guess in stated)

    def weighed_guess(guess: _Guess) -> tuple[int, _Guess]:
        lengths_count = guess.is_stated or not is_borne_out or _borders_on_one_token(call, guess)
        return _weight(call, guess, lengths_count), guess

    weighed = map(weighed_guess, stated + others)
    # Of equal weights the first wins.
    weight, best = max(weighed, key=lambda pair: pair[0], default=(0, None))
    return _as_padding(call, best, weight) if best and (best.is_stated or weight) else None


def counted_by(call: PackCall, padding: Padding) -> Number | None:
    """Another pad id, if the lengths are just the counts of the cells that differ from it."""
    if call.rows.ndim != 2 or call.lengths is None or set(call.lengths) == {call.steps}:
        return None
    for value in (call.padding_value, *_USUAL_FILLERS, _ALSO_A_TOKEN):
        is_value = replace(call, padding_value=value).is_padding
        if (
            value != padding.value
            and is_value is not None
            and (~is_value).sum(dim=1).tolist() == call.lengths
        ):
            return value
    return None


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
    if not _misfits(call, ours) or (_is_tokenized(call) and not _is_tokenized(other)):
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


def _is_tokenized(call: PackCall) -> bool:
    """The stated padding leaves sequences of several lengths, with one start or one end token."""
    padding = find_padding(call)
    if not (padding and padding.is_stated and all(padding.tokens) and len({*padding.lengths}) > 1):
        return False
    edges = (call.rows[range(call.size), [span[end] for span in padding.tokens]] for end in (0, -1))
    return any(bool((edge == edge[0]).all()) for edge in edges)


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


def _stated_guesses(call: PackCall) -> list[_Guess]:
    if call.is_padding is None:
        return []
    right = _Guess(call.padding_value, True, False, call.is_padding)
    left = _Guess(call.padding_value, True, True, call.is_padding.flip(1))
    # A tokenizer may pad with the token that starts or ends every row.
    for column, other in ((right, left), (left, right)):
        if call.size > 1 and _is_one_column(column) and _cells(call, other):
            return [other]
    return [right] if _fits(call, _runs(right.is_filler)) else [right, left]


def _is_one_column(guess: _Guess) -> bool:
    return set(_runs(guess.is_filler)) == {1}


def _cells(call: PackCall, guess: _Guess) -> int:
    """How many cells only padding explains. One in every row may be a start or an end token."""
    runs = [run for run in _runs(guess.is_filler) if run < call.steps] or [0]
    return sum(runs) - len(runs) * (min(runs) > 0)


def _is_beyond_doubt(call: PackCall, stated: _Guess, others: list[_Guess]) -> bool:
    if _is_marker(stated.value):
        return bool(stated.is_filler.any())
    if stated.value in END_TOKENS and _cells(call, stated):
        # It may be only the end token, and the padding follows it.
        return not any(_borders_on_one_token(call, each) for each in others if not each.is_left)
    return _borders_on_one_token(call, stated)


def _borders_on_one_token(call: PackCall, guess: _Guess) -> bool:
    """Without padding of several lengths, every row ends (or starts) with the same token."""
    runs = _runs(guess.is_filler)
    if len(set(runs)) < 2 or max(runs) == call.steps:
        return False
    borders = call.rows[range(call.size), [run if guess.is_left else -1 - run for run in runs]]
    return bool((borders == borders[0]).all())


def _is_marker(value: Number | None) -> bool:
    """No token looks like that."""
    return value is not None and not 0 <= value < math.inf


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


def _weight(call: PackCall, guess: _Guess, lengths_count: bool) -> int:
    """The cells that a guess explains, multiplied for each reason to believe it; 0 for chance."""
    all_runs, cells = _runs(guess.is_filler), _cells(call, guess)
    fits, is_usual = lengths_count and _fits(call, all_runs), _is_usual(guess.value)
    runs = [run for run in all_runs if run < call.steps] or [0]
    if not guess.is_stated and _is_one_column(guess) and not _is_marker(guess.value):
        # More likely a start or an end token, which lengths that are one short would fit too.
        return int(fits and is_usual and call.padding_value is None and not guess.is_left)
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


def _as_padding(call: PackCall, guess: _Guess, weight: int) -> Padding:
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
    if _starts_with_end_token(call, guess):
        tokens = [range(span.start, span.stop + 1) for span in tokens]
    return Padding(guess.value, guess.is_stated, tokens, holes, weight)


def _starts_with_end_token(call: PackCall, guess: _Guess) -> bool:
    """Whether the first cell of each row's padding is really the end token that it repeats."""
    runs = _runs(guess.is_filler)
    is_end_token = guess.value in END_TOKENS or (
        guess.value == _LLAMA_2_END and bool((call.rows[:, 0] == _LLAMA_2_START).all())
    )
    if guess.is_left or not is_end_token or not min(runs) or _fits(call, runs):
        return False
    # Padding to the longest row leaves that row with none.
    return min(runs) == 1 or _fits(call, [run - 1 for run in runs])
