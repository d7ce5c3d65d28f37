"""Exercises that keep padding out of a mean, a maximum and a softmax."""

from dataclasses import replace

import torch
from torch import Tensor

from seqviz.core.masking import masked_max, masked_mean
from seqviz.core.padding import length_mask
from seqviz.exercises.cases import EXAMPLE, Case
from seqviz.exercises.problem import RESULT, Mistake, Problem, Trait
from seqviz.exercises.solutions import masked_softmax
from seqviz.messages import msg

_TRAITS: tuple[Trait, ...] = ("floats", "spare columns", "left padding")
_INVERTED = msg("You kept the padding and dropped the tokens: `mask` is `True` on real tokens.")
_TIMES_INFINITY = msg(
    "`0 * inf` is `nan`. Put `-torch.inf` in with `masked_fill`, not by a product."
)
_RIGHT_ONLY = msg("You took the start of each row, but the padding can be on the left.")


def _frames_and_mask(case: Case) -> tuple[Tensor, Tensor]:
    return case.padded(case.frames()), case.mask()


def _as_if_right_padded(mask: Tensor) -> Tensor:
    return length_mask(mask.sum(dim=1), mask.shape[1])


def _masked_sum(x: Tensor, mask: Tensor) -> Tensor:
    return (x * mask[..., None]).sum(dim=1)


MASKED_MEAN = Problem(
    name="masked_mean",
    summary=msg("Average each row without its padding."),
    statement=msg(
        "`x` is (B, T, F), and `mask` is (B, T), `True` on real tokens. The padding is on either "
        "side, and holds any finite numbers. Return (B, F): the mean of each row's real tokens."
    ),
    hint=msg(
        "Keep the padding out twice: out of the sum, and out of the count. `mask[..., None]` "
        "broadcasts over the features."
    ),
    lesson="masks?case=mean",
    takes={"x": "BTF", "mask": "BT"},
    gives={RESULT: "BF"},
    traits=(*_TRAITS, "features"),
    example=replace(EXAMPLE, filler=9, features=2),
    arguments=_frames_and_mask,
    right=lambda case: torch.stack([row.mean(dim=0) for row in case.frames()]),
    solution=masked_mean,
    is_by_row=True,
    mistakes=[
        Mistake(
            msg("You divided by T, which counts the padding."),
            lambda x, _: x.mean(dim=1),
            lambda x, mask: _masked_sum(x, mask) / x.shape[1],
        ),
        Mistake(
            msg("Your sum takes in the padding, which is not always 0."),
            lambda x, mask: x.sum(dim=1) / mask.sum(dim=1, keepdim=True),
        ),
        Mistake(
            msg("You divided by the tokens of the whole batch. Each row has its own count."),
            lambda x, mask: _masked_sum(x, mask) / mask.sum(),
        ),
        Mistake(
            msg("Your counts are (B,), so they line up with the features. Make them (B, 1)."),
            lambda x, mask: _masked_sum(x, mask) / mask.sum(dim=1),
        ),
        Mistake(msg("That is the sum. Divide it by the number of real tokens."), _masked_sum),
        Mistake(
            _INVERTED,
            lambda x, mask: masked_mean(x, ~mask),
            lambda x, mask: _masked_sum(x, ~mask) / mask.sum(dim=1, keepdim=True),
        ),
        Mistake(_RIGHT_ONLY, lambda x, mask: masked_mean(x, _as_if_right_padded(mask))),
    ],
)

MASKED_MAX = Problem(
    name="masked_max",
    summary=msg("Take each row's maximum without its padding."),
    statement=msg(
        "`x` is (B, T, F), and `mask` is (B, T), `True` on real tokens. The padding is on either "
        "side. Any value can be in the thousands, of either sign. Return (B, F): each feature's "
        "maximum over the row's real tokens."
    ),
    hint=msg("Replace the padding with a value that can never win. `masked_fill` makes a copy."),
    lesson="masks?case=max",
    takes={"x": "BTF", "mask": "BT"},
    gives={RESULT: "BF"},
    traits=(*_TRAITS, "features"),
    example=Case(((4, 5), (-7,), (1, 2, 3, 6)), features=2),
    arguments=_frames_and_mask,
    right=lambda case: torch.stack([row.amax(dim=0) for row in case.frames()]),
    solution=masked_max,
    is_by_row=True,
    at_extremes=msg("It fails only on values in the thousands. A fill of `-torch.inf` never wins."),
    mistakes=[
        Mistake(
            msg("The padding takes part in your maximum, and wins."), lambda x, _: x.amax(dim=1)
        ),
        Mistake(
            msg("You set the padding to 0, which wins when every real value is negative."),
            lambda x, mask: (x * mask[..., None]).amax(dim=1),
        ),
        Mistake(
            msg("Your maximum is never below 0, but every real value can be."),
            lambda x, mask: masked_max(x, mask).clamp(min=0),
        ),
        Mistake(_TIMES_INFINITY, lambda x, mask: (x + ~mask[..., None] * -torch.inf).amax(dim=1)),
        Mistake(_INVERTED, lambda x, mask: masked_max(x, ~mask)),
        Mistake(_RIGHT_ONLY, lambda x, mask: masked_max(x, _as_if_right_padded(mask))),
    ],
)


def _softmax_of_each_row(case: Case) -> Tensor:
    return case.padded_with_zeros([row.softmax(dim=0) for row in case.sequences()])


MASKED_SOFTMAX = Problem(
    name="masked_softmax",
    summary=msg("Give the padding no attention."),
    statement=msg(
        "`scores` and `mask` are (B, T), and `mask` is `True` on real tokens. The padding is on "
        "either side. Any score can be in the thousands, of either sign. Return (B, T): the "
        "softmax of each row's real scores, with 0 at the padding."
    ),
    hint=msg("Mask before the softmax. Which score has an `exp` of exactly 0?"),
    lesson="masks?case=attention",
    takes={"scores": "BT", "mask": "BT"},
    gives={RESULT: "BT"},
    traits=_TRAITS,
    example=Case(((2, 3), (1,), (1, 2, 2, 0)), filler=9),
    arguments=lambda case: (case.padded(case.sequences()), case.mask()),
    right=_softmax_of_each_row,
    solution=masked_softmax,
    is_by_row=True,
    at_extremes=msg(
        "It fails only on scores in the thousands, where `exp` overflows or a small fill wins. "
        "Fill with `-torch.inf`, and let `softmax` do the rest."
    ),
    mistakes=[
        Mistake(
            msg("The padding takes a share of your softmax."),
            lambda scores, _: scores.softmax(dim=1),
        ),
        Mistake(
            msg("You set the padding's scores to 0, but `exp(0)` is 1, so it still takes a share."),
            lambda scores, mask: (scores * mask).softmax(dim=1),
            lambda scores, mask: (scores * mask).softmax(dim=1) * mask,
        ),
        Mistake(
            msg("You masked after the softmax, so the weights no longer add up to 1."),
            lambda scores, mask: scores.softmax(dim=1) * mask,
        ),
        Mistake(_TIMES_INFINITY, lambda scores, mask: (scores + ~mask * -torch.inf).softmax(dim=1)),
        Mistake(
            msg("Your softmax runs down the batch. It should run along each row, over T."),
            lambda scores, mask: masked_softmax(scores.T, mask.T).T,
            lambda scores, mask: scores.masked_fill(~mask, -1e9).softmax(dim=0),
        ),
        Mistake(
            _INVERTED,
            lambda scores, mask: masked_softmax(scores, ~mask),
            lambda scores, mask: scores.masked_fill(mask, -1e9).softmax(dim=1),
        ),
    ],
)
