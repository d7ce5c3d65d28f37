"""The user's own lists and tensors as a batch. They are read and never changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence, pad_sequence, unpack_sequence

from seqviz.batch import MAX_FLOAT, Batch, Given, InputError, check_size
from seqviz.core.padding import length_mask
from seqviz.lessons.common.network import CELLS, Architecture, Embedder, Network
from seqviz.lessons.common.packing import Packing, pack
from seqviz.lessons.common.padding import pad
from seqviz.messages import msg
from seqviz.tools.check.call import check
from seqviz.tools.trace.arguments import check_call, check_packed


def as_packing(x: Any, lengths: Any, batch_first: bool) -> tuple[Packing, PackedSequence]:
    """The packing to draw, and the same packing of the values at their own precision."""
    if isinstance(x, PackedSequence):
        if lengths is not None:
            raise InputError(msg("A `PackedSequence` knows its lengths: leave `lengths` out."))
        packed = check_packed(x)
        check_size([len(packed.batch_sizes)] * int(packed.batch_sizes[0]))
        packed = packed._replace(data=_readable(packed.data)).cpu()
        batch = _batch(unpack_sequence(packed))
        return Packing(pad(batch), packed), packed

    rows: Sequence[Any]
    pad_id: float = 0
    named: dict[str, Any] = {}
    if isinstance(x, Mapping) and "input_ids" in x:
        named = {name: _listed(value) for name, value in x.items()}
        rows = _unmasked(named)
    elif lengths is not None:
        rows, pad_id, named["input_ids"] = _unpadded(x, lengths, batch_first)
    elif isinstance(x, Tensor | np.ndarray):
        raise InputError(msg("A padded tensor needs its `lengths`."))
    elif isinstance(x, list | tuple):
        rows = [_readable(row) if isinstance(row, Tensor) else row for row in x]
    else:
        raise InputError(
            msg(
                "`x` must be a list of sequences, a padded tensor or a `PackedSequence`, not "
                "`{found}`.",
                found=type(x).__name__,
            )
        )
    batch = _batch(rows, pad_id)
    packing = pack(replace(batch, given=Given.of(named.get("input_ids"), named, batch)))
    if len({getattr(row, "dtype", None) for row in rows}) == 1 and all(map(torch.is_tensor, rows)):
        return packing, packing.pack_alike(pad_sequence(list(rows), batch_first=True))
    return packing, packing.packed


def as_network(rnn: nn.RNNBase, features: PackedSequence, pad_id: float) -> tuple[Network, Tensor]:
    """A copy of the user's module on the CPU, and its input as (B, T, E)."""
    data, weight = features.data, getattr(rnn, "weight_ih_l0", None)
    if weight is not None and data.is_floating_point():  # one number a step is one feature
        features = features._replace(data=data.reshape(len(data), -1))
        features = features.to(weight.device, weight.dtype)
    check_call(rnn, features, None)

    dtype = torch.promote_types(features.data.dtype, torch.float32)
    names = ["input_size", "hidden_size", "num_layers", "bias", "bidirectional"]
    names += {"LSTM": ["proj_size"], "GRU": []}.get(rnn.mode, ["nonlinearity"])
    options = {name: getattr(rnn, name) for name in names}
    # Made on `meta`, so that it draws nothing from the user's random state.
    cell = CELLS[rnn.mode.partition("_")[0].lower()]
    copy = cell(**options, batch_first=True, device="meta", dtype=dtype)
    copy.to_empty(device="cpu").requires_grad_(False)
    for name, parameter in copy.named_parameters():
        parameter.copy_(getattr(rnn, name).detach())
    x, _ = pad_packed_sequence(features.cpu().to(dtype), batch_first=True, padding_value=pad_id)
    return Network(Architecture(), Embedder(rnn.input_size, True), copy, None, torch.Generator()), x


def _readable(tensor: Tensor) -> Tensor:
    if tensor.is_meta:
        raise InputError(msg("A tensor on the `meta` device has no values to draw."))
    return tensor.detach().cpu()


def _unpadded(x: Any, lengths: Any, batch_first: bool) -> tuple[list[Tensor], float, Any]:
    try:
        padded = _readable(torch.as_tensor(x))
        counts = _readable(torch.as_tensor(lengths))
    except (TypeError, ValueError, RuntimeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            msg("With `lengths`, `x` must be a padded tensor and `lengths` a list of numbers.")
        ) from error
    for finding in check(padded, counts, batch_first=batch_first, enforce_sorted=False):
        if finding.severity == "error":
            raise InputError(
                msg("{cause} {fix}", cause=finding.cause_message, fix=finding.fix_message)
            )
    rows = padded if batch_first else padded.transpose(0, 1)
    mask = length_mask(counts, rows.shape[1])
    fills, in_front = rows[~mask].unique(), rows[~mask.flip(1)]
    # One cell agrees with itself, which proves nothing unless it is 0.
    if len(in_front.unique()) == 1 and (
        len(fills) > 1 or (in_front.eq(0).all() and fills.ne(0).all())
    ):
        mask, fills = mask.flip(1), in_front.unique()
    pad_id = fills.item() if len(fills) == 1 and abs(fills.item()) <= MAX_FLOAT else 0
    return (
        [row[real] for row, real in zip(rows, mask, strict=True)],
        pad_id,
        rows.tolist() if rows.ndim == 2 else None,
    )


def _listed(value: Any) -> Any:
    """Nested lists with a batch axis, from tensors, arrays or lists of them."""
    if isinstance(value, list | tuple):
        rows = [row.tolist() if hasattr(row, "tolist") else row for row in value]
    else:
        rows = (_readable(value) if isinstance(value, Tensor) else np.asarray(value)).tolist()
    is_one_row = isinstance(rows, list) and rows and not isinstance(rows[0], list)
    return [rows] if is_one_row else rows


def _unmasked(named: Mapping[str, Any]) -> list[Any]:
    ids, mask = named["input_ids"], named.get("attention_mask")
    if not isinstance(ids, list) or not all(isinstance(row, list) for row in ids):
        raise InputError(msg("`input_ids` must be rows of token ids."))
    if mask is None:
        return ids
    if not isinstance(mask, list) or [np.shape(row) for row in mask] != [
        (len(row),) for row in ids
    ]:
        raise InputError(msg("`attention_mask` must have the shape of `input_ids`."))
    return [list(compress(row, flags)) for row, flags in zip(ids, mask, strict=True)]


def _batch(rows: Sequence[Any], pad_id: float = 0) -> Batch:
    for b, row in enumerate(rows):
        axes = getattr(row, "ndim", 1 if isinstance(row, list | tuple | str | range) else 0)
        if axes not in (1, 2):
            raise InputError(
                msg("Sequence {b} must be a list, or a tensor of shape (L,) or (L, F).", b=b)
            )
    width = max((row.shape[1] for row in rows if getattr(row, "ndim", 1) == 2), default=1)
    check_size([len(row) for row in rows], width)
    # As with `read`, a string is words if it has spaces, and otherwise characters.
    by_word = any(isinstance(row, str) and len(row.split()) > 1 for row in rows)
    return Batch.of([_items(row, by_word) for row in rows], pad_id)


def _items(row: Any, by_word: bool) -> list[Any]:
    if isinstance(row, str):
        return row.split() if by_word else list(row)
    if hasattr(row, "tolist"):
        return list(row.tolist())
    return [item.tolist() if hasattr(item, "tolist") else item for item in row]
