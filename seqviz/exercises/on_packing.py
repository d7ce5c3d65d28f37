"""Exercises that make a `PackedSequence`, or take one apart."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import (
    PackedSequence,
    pack_padded_sequence,
    pack_sequence,
    pad_packed_sequence,
    pad_sequence,
)

from seqviz.core import packing, unpacking
from seqviz.core.padding import length_mask
from seqviz.exercises import solutions
from seqviz.exercises.cases import Case
from seqviz.exercises.on_padding import TIME_FIRST
from seqviz.exercises.problem import PACKED, RESULT, Mistake, Parts, Problem
from seqviz.messages import msg


def _packed(case: Case) -> PackedSequence:
    return pack_sequence(case.sequences(), enforce_sorted=False)


BATCH_SIZES = Problem(
    name="batch_sizes",
    summary=msg("Count the rows that are still running at each step."),
    statement=msg(
        "`lengths` is (B,), in any order. Return the `batch_sizes` that packing gives: an int64 "
        "tensor with one number for each step of the longest sequence, which counts the "
        "sequences that have a token there. Do not call torch's packing functions."
    ),
    hint=msg("Draw the mask. Counting across its rows gives the lengths; count down its columns."),
    lesson="pack",
    takes={"lengths": "B"},
    gives={RESULT: "T"},
    traits=(),
    arguments=lambda case: (case.lengths(),),
    right=lambda case: _packed(case).batch_sizes,
    solution=solutions.batch_sizes,
    forbidden=("pack_padded_sequence",),
    mistakes=[
        Mistake(
            msg("Those are the lengths, one for each row. `batch_sizes` has one for each step."),
            lambda lengths: lengths,
            lambda lengths: lengths.sort(descending=True).values,
        ),
        Mistake(
            msg("A sequence of length t has ended before step t: use `>`, not `>=`."),
            lambda lengths: solutions.batch_sizes(lengths + 1)[:-1],
            lambda lengths: solutions.batch_sizes(lengths + 1),
        ),
        Mistake(
            msg("You took the first row for the longest, but the lengths are not sorted."),
            lambda lengths: solutions.batch_sizes(lengths)[: lengths[0]],
        ),
        Mistake(
            msg("You counted the sequences that end at each step. Longer ones are there too."),
            lambda lengths: lengths.bincount()[1:],
        ),
    ],
)


def _packed_like(case: Case, given: Parts) -> PackedSequence:
    """Rows of equal length may stand in either order, as they do in torch's own."""
    order, lengths = given["sorted_indices"], case.lengths()
    if sorted(order.tolist()) != list(range(len(lengths))) or (lengths[order].diff() > 0).any():
        return _packed(case)
    sequences = case.sequences()
    in_order = pack_sequence([sequences[b] for b in order.tolist()])
    return PackedSequence(in_order.data, in_order.batch_sizes, order)


def _real(padded: Tensor, lengths: Tensor) -> Tensor:
    return length_mask(lengths, padded.shape[1])


def _sorted_rows_end_to_end(padded: Tensor, lengths: Tensor) -> Parts:
    order = lengths.argsort(descending=True)
    return {"data": padded[order][_real(padded, lengths)[order]]}


def _torchs(padded: Tensor, lengths: Tensor) -> PackedSequence:
    return pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)


def _indices_swapped(padded: Tensor, lengths: Tensor) -> PackedSequence:
    data, sizes, sorted_indices, unsorted_indices = _torchs(padded, lengths)
    return PackedSequence(data, sizes, unsorted_indices, sorted_indices)


def _one_index_twice(padded: Tensor, lengths: Tensor) -> PackedSequence:
    packed = _torchs(padded, lengths)
    return packed._replace(unsorted_indices=packed.sorted_indices)


_INDICES = msg(
    "`sorted_indices` says where each sorted row came from. `unsorted_indices` is its inverse: "
    "where each original row went."
)

PACK = Problem(
    name="pack",
    summary=msg("Sort the rows, and read them column by column."),
    statement=msg(
        "`padded` is (B, T), filled on the right with any numbers, perhaps past the longest row. "
        "`lengths` is (B,), in any order. Return `PackedSequence(data, batch_sizes, "
        "sorted_indices, unsorted_indices)`, as `pack_padded_sequence` would, without calling it. "
        "Rows of equal length may go in either order."
    ),
    hint=msg(
        "Sort the rows, longest first. Column t then has its real tokens at the top, and "
        "`batch_sizes[t]` of them. `argsort` inverts an order."
    ),
    lesson="pack",
    takes={"padded": "BT", "lengths": "B"},
    gives=PACKED,
    traits=("integers", "floats", "spare columns"),
    arguments=lambda case: (case.padded(case.sequences()), case.lengths()),
    right=_packed,
    in_order_of=_packed_like,
    solution=packing.pack_padded_sequence,
    forbidden=("pack_padded_sequence",),
    moves_tokens=True,
    mistakes=[
        Mistake(
            msg("You laid the rows end to end. `data` holds columns: all of step 0 comes first."),
            lambda padded, lengths: {"data": padded[_real(padded, lengths)]},
            _sorted_rows_end_to_end,
        ),
        Mistake(
            msg("You read the columns without sorting the rows, longest first."),
            lambda padded, lengths: {"data": padded.T[_real(padded, lengths).T]},
            lambda padded, lengths: {
                "data": torch.cat(
                    [padded[:n, t] for t, n in enumerate(solutions.batch_sizes(lengths))]
                )
            },
        ),
        Mistake(
            msg("You left out `sorted_indices`, so nothing can put the rows back in order."),
            lambda padded, lengths: PackedSequence(*_torchs(padded, lengths)[:2]),
        ),
        Mistake(_INDICES, _indices_swapped, _one_index_twice),
        Mistake(
            msg("`batch_sizes` ends with the longest row. A column of only padding gets no entry."),
            lambda padded, lengths: _torchs(padded, lengths)._replace(
                batch_sizes=_real(padded, lengths).sum(dim=0)
            ),
        ),
    ],
)


def _still_sorted(packed: PackedSequence) -> tuple[Tensor, Tensor]:
    return pad_packed_sequence(PackedSequence(*packed[:2]), batch_first=True)


def _cut_into_rows(packed: PackedSequence, lengths: Tensor) -> Tensor:
    return pad_sequence(list(packed.data.split(lengths.tolist())), batch_first=True)


UNPACK = Problem(
    name="unpack",
    summary=msg("Put packed data back into rows."),
    statement=msg(
        "`packed` is a `PackedSequence` with all four fields, and its `data` has one axis. Return "
        "`padded` (B, T), of that dtype and filled on the right with 0, and `lengths` (B,), of "
        "int64, both in the original order. Do not call `pad_packed_sequence`."
    ),
    hint=msg(
        "`data.split(batch_sizes.tolist())` gives the columns. Each fills the top of its column "
        "in the sorted rectangle, and `unsorted_indices` undoes the sort."
    ),
    lesson="unpack",
    takes={"packed": ""},
    gives={"padded": "BT", "lengths": "B"},
    traits=("integers", "floats"),
    arguments=lambda case: (_packed(case),),
    right=lambda case: pad_packed_sequence(_packed(case), batch_first=True),
    solution=unpacking.pad_packed_sequence,
    forbidden=("pad_packed_sequence",),
    moves_tokens=True,
    mistakes=[
        Mistake(
            msg("Your rows are still sorted by length. Index them with `unsorted_indices`."),
            lambda packed: {"padded": _still_sorted(packed)[0]},
        ),
        Mistake(
            msg(
                "`sorted_indices` sorts the rows a second time. `unsorted_indices` undoes the sort."
            ),
            lambda packed: {"padded": _still_sorted(packed)[0][packed.sorted_indices]},
        ),
        Mistake(
            msg("You cut `data` into rows, but it holds columns: all of step 0 comes first."),
            lambda packed: {"padded": _cut_into_rows(packed, pad_packed_sequence(packed)[1])},
            lambda packed: {
                "padded": _cut_into_rows(packed, _still_sorted(packed)[1])[packed.unsorted_indices]
            },
        ),
        Mistake(
            TIME_FIRST,
            lambda packed: {"padded": pad_packed_sequence(packed)[0]},
            lambda packed: {"padded": _still_sorted(packed)[0].T},
        ),
        Mistake(
            msg("Your lengths are still sorted. They need `unsorted_indices` too."),
            lambda packed: {"lengths": _still_sorted(packed)[1]},
        ),
        Mistake(
            msg("You counted the tokens that are not 0, but 0 can be a real token."),
            lambda packed: {"lengths": pad_packed_sequence(packed)[0].count_nonzero(dim=0)},
        ),
    ],
)
