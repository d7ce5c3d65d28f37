"""The ways in which a batch states its lengths, trusted in the order that `read` trusts them.

Each takes a batch's parts and gives its rows, or None where it does not hold.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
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
    name: str  # of the part whose cells are counted
    how: Message
    read: Callable[[Parts], Rows | None]


def declared_ways(parts: Parts) -> Iterator[Way]:
    """By a type or a name that leaves no doubt."""
    keys = {name: key_of(name) for name in parts}
    masks = [name for name, key in keys.items() if role(key) == "mask" and says(key, "attention")]
    masks = [name for name in masks if not says(keys[name], "global")]  # Longformer's marks tokens
    masks.sort(key=lambda name: keys[name] != "attention_mask")
    for name, part in parts.items():
        if isinstance(part, PackedSequence) or part.is_nested:
            how = msg("`{name}`, which holds no padding", name=name)
            yield Way(name, how, partial(_unpadded, name))
    for name, key in keys.items():
        if says(key, "positions?"):
            how = msg("`{name}`: a sequence starts wherever they start again", name=name)
            yield Way(name, how, partial(_by_positions, name, masks[0] if masks else None))
    for name in masks:
        how = msg("the ones in `{name}`", name=name)
        yield Way(name, how, partial(_by_attention_mask, name, False))
        how = msg("the ones in each column of `{name}`", name=name)
        yield Way(name, how, partial(_by_attention_mask, name, True))
    for (name, key), grid in product(keys.items(), islice(grids_of(parts), 1)):
        if role(key) == "offsets" and says(key, "cu"):
            how = msg("the gaps in `{name}`", name=name)
            yield Way(grid.name, how, partial(_by_offsets, name))


def companion_ways(parts: Parts) -> Iterator[Way]:
    """By a vector or a mask that may as well be labels, and so has to agree with the tensor."""
    grids = list(grids_of(parts))
    vectors = [name for name, part in parts.items() if is_whole_numbers(part)]
    named = [name for name in vectors if role(key_of(name)) == "lengths"]
    masks = [name for name, part in parts.items() if _is_mask(part)]

    def how(name: str, grid: Grid) -> Message:
        return msg("`{name}`, which agrees with {tensor}", name=name, tensor=grid.described)

    for name, grid in product(dict.fromkeys([*named, *vectors]), grids):
        yield Way(grid.name, how(name, grid), partial(_by_lengths, name, grid))
    for name, grid, real, is_turned in product(masks, grids, (1, 0), (False, True)):
        if name != grid.name:
            yield Way(grid.name, how(name, grid), partial(_by_mask, name, grid, real, is_turned))
    # Features that were normalised or augmented after padding agree with nothing.
    for name, grid in product(named, (grid for grid in grids if not grid.is_left)):
        said = msg(
            "`{name}`, whose largest is the width of `{tensor}`", name=name, tensor=grid.name
        )
        yield Way(grid.name, said, partial(_by_tight_lengths, name, grid))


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


def _is_binary(part: Tensor | None) -> bool:
    if part is None or not is_dense(part, range(2, 5)):
        return False
    return bool(((part == 0) | (part == 1)).all())


def _is_mask(part: Tensor | None) -> bool:
    return part is not None and _is_binary(part) and part.shape[1:-1].numel() == 1


def _sequences(parts: Parts) -> Tensor | None:
    grid = next(grids_of(parts), None)
    return parts[grid.name] if grid else None


def _is_in_one_piece(mask: Tensor) -> bool:
    return bool(((mask[:, 1:] & ~mask[:, :-1]).sum(dim=1) + mask[:, 0] <= 1).all())


def _by_attention_mask(name: str, is_turned: bool, parts: Parts) -> Rows | None:
    if not _is_binary(parts.get(name)):
        return None
    mask, sequences = parts[name].bool(), _sequences(parts)
    # Multiple choice has several rows a sample, in the ids as in the mask.
    has_own_rows = sequences is not None and sequences.shape == mask.shape
    if not (_is_mask(mask) or has_own_rows) or not mask.any() or _is_inverted(mask, sequences):
        return None
    mask = mask.flatten(0, -2).T if is_turned else mask.flatten(0, -2)
    # A mask with holes is the wrong way round, or hides more than padding, unless each of its
    # rows is two padded texts.
    may_have_holes = key_of(name) == "attention_mask" and not is_turned
    is_whole = _is_in_one_piece(mask) or (may_have_holes and not _is_in_one_piece(mask.T))
    return Rows.of(mask.sum(dim=1), mask.numel()) if is_whole else None


def _is_inverted(mask: Tensor, sequences: Tensor | None) -> bool:
    """The ones lie on the filler, as in torch's own masks."""
    if sequences is None or sequences.shape[: mask.ndim] != mask.shape or mask.all():
        return False
    steps, flags = sequences.reshape(mask.numel(), -1), mask.flatten()
    under_ones, under_zeros = (equal(each, each[0]).all() for each in (steps[flags], steps[~flags]))
    return bool(under_ones and not under_zeros)


def _by_positions(name: str, mask_name: str | None, parts: Parts) -> Rows | None:
    sequences = _sequences(parts)
    if not is_dense(parts.get(name), MATRIX) or sequences is None:
        return None
    positions = parts[name]
    if positions.shape != sequences.shape[:2]:
        return None
    if mask_name is None:
        real = _counting(positions)
    elif _is_mask(parts.get(mask_name)) and parts[mask_name].shape == positions.shape:
        real = parts[mask_name].bool()
    else:
        return None
    if not real.any():
        return None
    counted, opens_row = positions[real], (real.cumsum(dim=1) == 1)[real]
    starts = opens_row | (counted == counted.min())
    if not (starts[1:] | (counted.diff() == 1)).all():
        return None
    lengths = torch.bincount(starts.cumsum(dim=0))[1:]
    shares_a_row = bool((lengths[~opens_row[starts]] > 1).any())
    return Rows.of(lengths, positions.numel(), shares_a_row)


def _counting(positions: Tensor) -> Tensor:
    """All but the zeros that pad the rows. A lone row may begin or end with one-token sequences."""
    is_zero = positions == 0
    tail = is_zero.flip(1).cumprod(dim=1).flip(1).bool()
    if len(positions) == 1:
        return ~tail | (tail.sum() == 1)
    head = is_zero.cumprod(dim=1).bool()
    before_last_zero = pad(head[:, 1:], (0, 1))
    return ~before_last_zero & (~tail | head)


def _by_offsets(name: str, parts: Parts) -> Rows | None:
    sequences = _sequences(parts)
    if not is_whole_numbers(parts.get(name)) or sequences is None:
        return None
    lengths, cells = parts[name].long().diff(), sequences.shape[:2].numel()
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
    return Rows.of(lengths, size * width, len(outside) > 1)


def _by_tight_lengths(name: str, grid: Grid, parts: Parts) -> Rows | None:
    cells = grid.cells(parts)
    if cells is None or not is_whole_numbers(parts.get(name)):
        return None
    lengths = parts[name].long()
    fits = len(lengths) == len(cells) and lengths.min() >= 0 and lengths.max() == cells.shape[1]
    return Rows.of(lengths, cells.shape[:2].numel()) if fits else None
