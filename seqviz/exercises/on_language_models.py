"""Exercises on left padding and on concatenated rows."""

from dataclasses import replace
from itertools import accumulate

import torch
from torch import Tensor

from seqviz.core.concatenation import block_mask
from seqviz.core.transformer import position_ids_for
from seqviz.exercises.cases import EXAMPLE, Case
from seqviz.exercises.problem import RESULT, Mistake, Problem
from seqviz.messages import msg


def _positions_of_each_row(case: Case) -> Tensor:
    return case.padded_with_zeros([torch.arange(len(row)) for row in case.rows])


POSITION_IDS = Problem(
    name="position_ids",
    summary=msg("Number the tokens, wherever the padding is."),
    statement=msg(
        "`mask` is (B, T), `True` on real tokens, with the padding on either side. Return an int64 "
        "tensor (B, T) that numbers each row's real tokens 0, 1, 2 and so on. The padding may "
        "get any number that is not negative."
    ),
    hint=msg("A running sum of the mask counts the real tokens so far, including this one."),
    lesson="generate",
    takes={"mask": "BT"},
    gives={RESULT: "BT"},
    traits=("spare columns", "left padding"),
    example=replace(EXAMPLE, is_left=True),
    arguments=lambda case: (case.mask(),),
    right=_positions_of_each_row,
    solution=position_ids_for,
    is_by_row=True,
    has_free_padding=True,
    mistakes=[
        Mistake(
            msg("You numbered the columns, so padding on the left shifts every position."),
            lambda mask: torch.arange(mask.shape[1]).expand_as(mask),
        ),
        Mistake(
            msg("Your positions start at 1. The first token is at 0."),
            lambda mask: mask.cumsum(dim=1),
        ),
        Mistake(
            msg("The tokens are right, but an embedding has no row for a negative position."),
            lambda mask: mask.cumsum(dim=1) - 1,
        ),
        Mistake(
            msg("You counted down the batch. Count along each row, over T."),
            lambda mask: position_ids_for(mask.T).T,
        ),
    ],
)


def _causal(size: int) -> Tensor:
    return torch.ones(size, size, dtype=torch.bool).tril()


BLOCK_MASK = Problem(
    name="block_mask",
    summary=msg("Keep concatenated sequences from reading each other."),
    statement=msg(
        "Sequences lie end to end in one row of N tokens. `cu_seqlens` is a tensor of where each "
        "starts, and then N. Return a bool tensor (N, N) that is `True` at (i, j) if token i may "
        "read token j: itself, or an earlier one of its own sequence."
    ),
    hint=msg(
        "Give each token the number of its sequence, with `diff` and `repeat_interleave`. Compare "
        "those numbers with each other, and keep the lower triangle."
    ),
    lesson="concatenate",
    takes={"cu_seqlens": "n"},
    gives={RESULT: "NN"},
    traits=(),
    example=Case(((4, 5), (7,), (1, 2, 3))),
    arguments=lambda case: (torch.tensor([0, *accumulate(map(len, case.rows))]),),
    right=lambda case: torch.block_diag(*(_causal(len(row)) for row in case.rows)),
    solution=block_mask,
    mistakes=[
        Mistake(
            msg("That is the plain causal mask: a token can read the sequences before its own."),
            lambda cu_seqlens: _causal(int(cu_seqlens[-1])),
        ),
        Mistake(
            msg("Your blocks are full, so a token can read the later ones that it must predict."),
            lambda cu_seqlens: block_mask(cu_seqlens) | block_mask(cu_seqlens).T,
        ),
        Mistake(
            msg("You left out the diagonal, so a sequence's first token has nothing to read."),
            lambda cu_seqlens: block_mask(cu_seqlens).tril(-1),
        ),
        Mistake(
            msg("Your mask is transposed: the row is the token that reads."),
            lambda cu_seqlens: block_mask(cu_seqlens).T,
        ),
        Mistake(
            msg("Your mask is inverted: here `True` means that a token may read."),
            lambda cu_seqlens: ~block_mask(cu_seqlens),
        ),
    ],
)
