"""Exercises that make a rectangle of ragged rows, or read one."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqviz.core import collates, padding, unpacking
from seqviz.exercises.cases import EXAMPLE, Case
from seqviz.exercises.problem import RESULT, Mistake, Parts, Problem
from seqviz.messages import msg

Items = list[tuple[Tensor, int]]

TIME_FIRST = msg("Your axes are (T, B). Here the batch comes first.")


def _cut_to(sequences: list[Tensor], steps: int, value: int) -> Tensor:
    return pad_sequence(sequences, True, value)[:, :steps]


PAD = Problem(
    name="pad",
    summary=msg("Make one rectangle of ragged rows."),
    statement=msg(
        "`sequences` is a list of B tensors of one axis and one dtype. Return them as the rows of "
        "a (B, T) tensor of that dtype, where T is the longest length, filled on the right with "
        "`padding_value`. Do not call `pad_sequence`."
    ),
    hint=msg(
        "Start with a rectangle that is all padding: `new_full` keeps a tensor's dtype. Then copy "
        "each sequence into the start of its row."
    ),
    lesson="pad",
    takes={"sequences": "", "padding_value": ""},
    gives={RESULT: "BT"},
    traits=("integers", "floats"),
    arguments=lambda case: (case.sequences(), case.filler),
    right=lambda case: pad_sequence(case.sequences(), True, case.filler),
    solution=padding.pad_sequence,
    forbidden=("pad_sequence", "to_padded_tensor", "nested_to_padded_tensor"),
    moves_tokens=True,
    mistakes=[
        Mistake(
            msg("You fill with 0, whatever `padding_value` is."),
            lambda sequences, _: pad_sequence(sequences, True),
        ),
        Mistake(
            msg("Your padding is on the left. The tokens go first."),
            lambda sequences, value: pad_sequence(sequences, True, value, "left"),
        ),
        Mistake(TIME_FIRST, lambda sequences, value: pad_sequence(sequences, False, value)),
        Mistake(
            msg("T must be the longest length, or tokens are cut off."),
            lambda sequences, value: _cut_to(sequences, len(sequences[0]), value),
            lambda sequences, value: _cut_to(sequences, min(map(len, sequences)), value),
        ),
        Mistake(
            msg("You sorted the rows. Padding leaves them in the order given."),
            lambda sequences, value: pad_sequence(
                sorted(sequences, key=len, reverse=True), True, value
            ),
        ),
    ],
)

MASK = Problem(
    name="mask",
    summary=msg("Say which cells are real."),
    statement=msg(
        "`lengths` is (B,), and the rows are padded on the right to `steps` columns, which may be "
        "more than the longest needs. Return a bool tensor (B, steps) that is `True` on real "
        "tokens."
    ),
    hint=msg(
        "Cell (b, t) is real if `t < lengths[b]`. Compare a row of all steps with a column of all "
        "lengths, and broadcasting does the rest."
    ),
    lesson="pad",
    takes={"lengths": "B", "steps": ""},
    gives={RESULT: "BT"},
    traits=("spare columns",),
    arguments=lambda case: (case.lengths(), case.steps),
    right=lambda case: torch.tensor(
        [[t < len(row) for t in range(case.steps)] for row in case.rows]
    ),
    solution=padding.length_mask,
    mistakes=[
        Mistake(
            msg("A short row has one `True` too many: steps count from 0, so use `<`, not `<=`."),
            lambda lengths, steps: padding.length_mask(lengths + 1, steps),
        ),
        Mistake(
            msg("Your mask is inverted: it is `True` on the padding."),
            lambda lengths, steps: ~padding.length_mask(lengths, steps),
        ),
        Mistake(
            msg("Your mask is as wide as the longest row. It must be `steps` wide."),
            lambda lengths, _: padding.length_mask(lengths, int(lengths.max())),
        ),
        Mistake(TIME_FIRST, lambda lengths, steps: padding.length_mask(lengths, steps).T),
    ],
)

LAST_STATE = Problem(
    name="last_state",
    summary=msg("Take each row's last real state."),
    statement=msg(
        "`output` is (B, T, H): a network's state at each step, padded on the right with any "
        "numbers. `lengths` is (B,). Return (B, H): each row's state at its last real token."
    ),
    hint=msg(
        "Row b ends at step `lengths[b] - 1`. Index with two tensors of B numbers each, one for "
        "the rows and one for the steps."
    ),
    lesson="unpack",
    takes={"output": "BTH", "lengths": "B"},
    gives={RESULT: "BH"},
    traits=("floats", "features", "spare columns"),
    example=replace(EXAMPLE, features=2),
    arguments=lambda case: (case.padded(case.frames()), case.lengths()),
    right=lambda case: torch.stack([states[-1] for states in case.frames()]),
    solution=unpacking.last_real_step,
    is_by_row=True,
    mistakes=[
        Mistake(
            msg("You took the same column of every row, and in a short row that is padding."),
            lambda output, _: output[:, -1],
            lambda output, lengths: output[:, lengths.max() - 1],
        ),
        Mistake(
            msg("Step `lengths[b]` is one past the end. The last token is at `lengths[b] - 1`."),
            lambda output, lengths: unpacking.last_real_step(output, lengths + 1),
            lambda output, lengths: unpacking.last_real_step(
                output, (lengths + 1).clamp(max=output.shape[1])
            ),
        ),
        Mistake(
            msg("`:` gives every row all B steps. Pair each row with its own, by `torch.arange`."),
            lambda output, lengths: output[:, lengths - 1],
        ),
        Mistake(
            msg("You took the first axis for time. Here the batch comes first."),
            lambda output, _: output[-1],
            lambda output, lengths: output[lengths - 1, torch.arange(len(lengths))],
        ),
        Mistake(
            msg("`squeeze()` drops every axis of size 1. Name the one that you mean."),
            lambda output, lengths: unpacking.last_real_step(output, lengths).squeeze(),
        ),
    ],
)


def _items(case: Case) -> Items:
    return list(zip(case.sequences(), case.labels().tolist(), strict=True))


def _collated(case: Case) -> tuple[Tensor, Tensor, Tensor]:
    return pad_sequence(case.sequences(), True), case.lengths(), case.labels()


def _collated_like(case: Case, given: Parts) -> tuple[Tensor, ...]:
    """In the order of the given rows, if they are the right ones. Labels tell equal rows apart."""
    padded, lengths, labels = _collated(case)
    order: list[int] = []
    for row, label in zip(given["padded"], given["labels"], strict=True):
        equal = [b for b in range(len(padded)) if b not in order and torch.equal(padded[b], row)]
        if not equal:
            return padded, lengths, labels
        order.append(next((b for b in equal if labels[b] == label), equal[0]))
    return padded[order], lengths[order], labels[order]


def _counted_after_padding(items: Items) -> Parts:
    padded = collates.pad_to_longest(items)[0]
    return {"lengths": torch.tensor([len(row) for row in padded])}


COLLATE = Problem(
    name="collate",
    summary=msg("Write a `collate_fn` for a `DataLoader`."),
    statement=msg(
        "`items` is a list of B pairs: a tensor of token ids, which can include 0, and an `int` "
        "label. Return three int64 tensors: `padded` (B, T), filled on the right with 0 to the "
        "longest length, `lengths` (B,) and `labels` (B,). The rows may be in any order, the same "
        "in all three. You may call `pad_sequence`."
    ),
    hint=msg(
        "`zip(*items)` parts the sequences from the labels. Take the lengths before you pad, and "
        "mind `batch_first`."
    ),
    lesson="dataloader",
    takes={"items": ""},
    gives={"padded": "BT", "lengths": "B", "labels": "B"},
    traits=("integers",),
    arguments=lambda case: (_items(case),),
    right=_collated,
    in_order_of=_collated_like,
    solution=collates.pad_to_longest,
    moves_tokens=True,
    owns_list=True,
    mistakes=[
        Mistake(
            msg("`pad_sequence` gives (T, B) unless you pass `batch_first=True`."),
            lambda items: {"padded": collates.pad_to_longest(items)[0].T},
            lambda items: {"padded": collates.sort_and_pad(items)[0].T},
        ),
        Mistake(
            msg("You measured the rows after padding, when all are T long."), _counted_after_padding
        ),
        Mistake(
            msg("You counted the tokens that are not 0, but 0 can be a real token."),
            lambda items: {"lengths": collates.pad_to_longest(items)[0].count_nonzero(dim=1)},
            lambda items: {"lengths": collates.sort_and_pad(items)[0].count_nonzero(dim=1)},
        ),
        Mistake(
            msg("You sorted the sequences, and their labels stayed behind."),
            lambda items: {
                "padded": collates.sort_and_pad(items)[0],
                "labels": collates.pad_to_longest(items)[2],
            },
        ),
    ],
)
