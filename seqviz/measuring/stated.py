"""The ways in which a batch states its lengths, trusted in the order that `read` trusts them.

Each takes a batch's parts and gives its rows, or None where it does not hold.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from seqviz.measuring.grid import Grid, equal, grids_of
from seqviz.measuring.parts import Parts, is_dense, is_whole_numbers, key_of
from seqviz.messages import Message, msg
from seqviz.reading.names import role, says
from seqviz.tools.plan_batches.strategies import Integers

MATRIX = range(2, 3)


@dataclass(frozen=True)
class Rows:
    lengths: Integers
    cells: int  # real ones and padding
    is_telling: bool = True  # False where a wrong way would hold just as well

    @classmethod
    def of(cls, lengths: Tensor, cells: int, is_telling: bool = True) -> "Rows":
        return cls(np.array(lengths.tolist(), np.int64), cells, is_telling)


@dataclass(frozen=True)
class Way:
    how: Message
    read: Callable[[Parts], Rows | None]


def declared_ways(parts: Parts) -> Iterator[Way]:
    """By a type or a name that leaves no doubt."""
    keys = {name: key_of(name) for name in parts}
    masks = [name for name, key in keys.items() if role(key) == "mask" and says(key, "attention")]
    masks.sort(key=lambda name: keys[name] != "attention_mask")
    for name, part in parts.items():
        if isinstance(part, PackedSequence) or part.is_nested:
            yield Way(msg("`{name}`, which holds no padding", name=name), partial(_unpadded, name))
    for name, key in keys.items():
        if says(key, "positions?"):
            how = msg("`{name}`: a sequence starts wherever they start again", name=name)
            yield Way(how, partial(_by_positions, name, masks[0] if masks else None))
    for name in masks:
        yield Way(msg("the ones in `{name}`", name=name), partial(_by_attention_mask, name))
    for name, key in keys.items():
        if role(key) == "offsets" and says(key, "cu"):
            yield Way(msg("the gaps in `{name}`", name=name), partial(_by_offsets, name))


def companion_ways(parts: Parts) -> Iterator[Way]:
    """By a vector or a mask that may as well be labels, and so has to agree with the tensor."""
    grids = list(grids_of(parts))
    vectors = [name for name, part in parts.items() if is_whole_numbers(part)]
    named = [name for name in vectors if role(key_of(name)) == "lengths"]
    masks = [name for name, part in parts.items() if _is_mask(part)]

    def how(name: str, grid: Grid) -> Message:
        return msg("`{name}`, which agrees with {tensor}", name=name, tensor=grid.described)

    for name, grid in product(dict.fromkeys([*named, *vectors]), grids):
        yield Way(how(name, grid), partial(_by_lengths, name, grid))
    for name, grid, real, is_turned in product(masks, grids, (1, 0), (False, True)):
        if name != grid.name:
            yield Way(how(name, grid), partial(_by_mask, name, grid, real, is_turned))
    # Features that were normalised or augmented after padding agree with nothing.
    for name, grid in product(named, (grid for grid in grids if not grid.is_left)):
        said = msg(
            "`{name}`, whose largest is the width of `{tensor}`", name=name, tensor=grid.name
        )
        yield Way(said, partial(_by_tight_lengths, name, grid))


def _unpadded(name: str, parts: Parts) -> Rows | None:
    part = parts.get(name)
    if isinstance(part, PackedSequence):
        sizes = part.batch_sizes
        lengths = (sizes > torch.arange(int(sizes[0]))[:, None]).sum(dim=1)
        if part.unsorted_indices is not None:
            lengths = lengths[part.unsorted_indices.cpu()]
    elif isinstance(part, Tensor) and part.is_nested:
        lengths = torch.tensor([len(row) for row in part.unbind()])
    else:
        return None
    return Rows.of(lengths, int(lengths.sum()))


def _is_mask(part: Tensor | None) -> bool:
    if part is None or not is_dense(part, range(2, 5)) or part.shape[1:-1].numel() != 1:
        return False
    return bool(((part == 0) | (part == 1)).all())


def _by_attention_mask(name: str, parts: Parts) -> Rows | None:
    if not _is_mask(parts.get(name)):
        return None
    mask = parts[name].flatten(1).bool()
    is_one_piece = (mask[:, 1:] & ~mask[:, :-1]).sum(dim=1) + mask[:, 0] <= 1
    # A mask with holes is time-first, or hides more than padding, unless its rows are two texts.
    is_whole = is_one_piece.all() or key_of(name) == "attention_mask"
    return Rows.of(mask.sum(dim=1), mask.numel()) if is_whole and mask.any() else None


def _by_positions(name: str, mask_name: str | None, parts: Parts) -> Rows | None:
    if not is_dense(parts.get(name), MATRIX):
        return None
    positions = parts[name]
    if mask_name is None:
        tail = (positions == 0).flip(1).cumprod(dim=1).flip(1).bool()
        real = ~tail | (tail.sum(dim=1, keepdim=True) < 2)  # one 0 is a sequence of one token
    elif _is_mask(parts.get(mask_name)) and parts[mask_name].shape == positions.shape:
        real = parts[mask_name].bool()
    else:
        return None
    starts = (real.cumsum(dim=1) == 1) | (positions == 0)
    lengths = torch.bincount(starts[real].cumsum(dim=0))[1:]
    return Rows.of(lengths, positions.numel(), len(lengths) > len(positions))


def _by_offsets(name: str, parts: Parts) -> Rows | None:
    grid = next(grids_of(parts), None)
    if not is_whole_numbers(parts.get(name)) or grid is None:
        return None
    lengths, cells = parts[name].long().diff(), parts[grid.name].shape[:2].numel()
    fits = len(lengths) and (lengths >= 0).all() and lengths.sum() <= cells
    return Rows.of(lengths, cells) if fits else None


def _by_lengths(name: str, grid: Grid, parts: Parts) -> Rows | None:
    return _agreeing(parts[name].long(), grid, parts) if is_whole_numbers(parts.get(name)) else None


def _by_mask(name: str, grid: Grid, real: int, is_turned: bool, parts: Parts) -> Rows | None:
    cells = grid.cells(parts)
    if cells is None or not _is_mask(parts.get(name)):
        return None
    mask = parts[name].flatten(1) == real
    mask = mask.T if is_turned else mask
    mask = mask.flip(1) if grid.is_left else mask
    is_whole = mask.shape == cells.shape[:2] and not (mask[:, 1:] & ~mask[:, :-1]).any()
    return _agreeing(mask.sum(dim=1), grid, parts) if is_whole else None


def _agreeing(lengths: Tensor, grid: Grid, parts: Parts) -> Rows | None:
    """One filler lies past the lengths, and it starts there."""
    cells = grid.cells(parts)
    if cells is None or len(lengths) != len(cells):
        return None
    size, width = cells.shape[:2]
    if lengths.min() < 0 or not 0 < lengths.max() <= width:
        return None
    outside = cells[torch.arange(width) >= lengths[:, None]]
    if len(outside):
        # Not the last step, which may be an end token that equals the filler.
        before_last = cells[torch.arange(size), (lengths - 2).clamp(min=0)][lengths > 1]
        is_late = len(before_last) > 0 and equal(before_last, outside[0]).all()
        if is_late or not equal(outside, outside[0]).all():
            return None
    return Rows.of(lengths, size * width, len(outside) > 0)


def _by_tight_lengths(name: str, grid: Grid, parts: Parts) -> Rows | None:
    cells = grid.cells(parts)
    if cells is None or not is_whole_numbers(parts.get(name)):
        return None
    lengths = parts[name].long()
    fits = len(lengths) == len(cells) and lengths.min() >= 0 and lengths.max() == cells.shape[1]
    return Rows.of(lengths, cells.shape[:2].numel()) if fits else None
