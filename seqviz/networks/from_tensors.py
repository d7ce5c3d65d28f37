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
from seqviz.messages import msg
from seqviz.networks.recurrent import Architecture, Embedder, Network
from seqviz.tensors.packing import Packing, pack
from seqviz.tensors.padding import pad
from seqviz.tensors.tensor_batch import TensorBatch
from seqviz.tools.check.call import check
from seqviz.tools.tensors import as_array, as_tensor, real_values
from seqviz.tools.trace.arguments import check_call, check_packed, weight_of
from seqviz.tools.trace.module import plain_twin

# A notebook draws one figure for one person, so it takes far more than a page does.
MAX_ROWS, MAX_CELLS = 4_096, 2**23
MAX_NETWORK_STEPS = 8_192


def as_packing(x: Any, lengths: Any, batch_first: bool) -> tuple[Packing, PackedSequence]:
    """The packing to draw, and the same packing of the values at their own precision."""
    if isinstance(x, PackedSequence):
        if lengths is not None:
            raise InputError(msg("A `PackedSequence` knows its lengths: leave `lengths` out."))
        packed = check_packed(x)
        _check_extent([len(packed.batch_sizes)] * int(packed.batch_sizes[0]))
        packed = packed._replace(data=real_values(packed.data, "packed.data")).cpu()
        batch = _batch(unpack_sequence(packed))
        return Packing(pad(batch), packed), packed

    rows: Sequence[Any]
    pad_id: float = 0
    named: dict[str, Any] = {}
    if isinstance(x, Mapping) and "input_ids" in x:
        named = {name: _listed(value, name) for name, value in x.items()}
        rows = _unmasked(named)
    elif lengths is not None:
        rows, pad_id, named["input_ids"] = _unpadded(x, lengths, batch_first)
    elif isinstance(x, Tensor) and x.is_nested:
        rows = [_row(row, b) for b, row in enumerate(x.unbind())]
    elif isinstance(x, list | tuple) or _is_column_of_sequences(x):
        rows = [_row(row, b) for b, row in enumerate(x)]
    elif hasattr(x, "shape"):
        raise InputError(msg("A padded tensor needs its `lengths`."))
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
    if isinstance(rnn, nn.RNNBase) and features.data.is_floating_point():
        data, weight = features.data, weight_of(rnn)
        features = features._replace(data=data.reshape(len(data), -1))  # a number is one feature
        features = features.to(weight.device, weight.dtype)  # type: ignore[arg-type]
    check_call(rnn, features, None)
    if len(features.batch_sizes) > MAX_NETWORK_STEPS:
        raise InputError(
            msg("With `rnn`, a sequence has {n:,} steps at most.", n=MAX_NETWORK_STEPS)
        )

    dtype = torch.promote_types(features.data.dtype, torch.float32)
    copy = plain_twin(rnn, features, None)[0].to("cpu", dtype)
    copy.batch_first = True
    x, _ = pad_packed_sequence(features.cpu().to(dtype), batch_first=True, padding_value=pad_id)
    return Network(Architecture(), Embedder(rnn.input_size, True), copy, None, torch.Generator()), x


def _is_column_of_sequences(x: Any) -> bool:
    """Such as a pandas column of texts or of lists."""
    is_column = getattr(x, "ndim", 0) == 1 and not isinstance(x, Tensor)
    return is_column and np.asarray(x).dtype.kind in "OU"


def _row(row: Any, b: int) -> Any:
    """A tensor, if it is some kind of array of numbers. Lists and strings stay as they are."""
    if not hasattr(row, "shape"):
        return row
    if (tensor := as_tensor(row, f"x[{b}]")) is not None:
        return tensor
    if _is_column_of_sequences(row):
        return list(row)
    raise InputError(
        msg(
            "Sequence {b} holds more than real numbers. Of a table, give only the numeric columns.",
            b=b,
        )
    )


def _unpadded(x: Any, lengths: Any, batch_first: bool) -> tuple[list[Tensor], float, Any]:
    padded, counts = as_tensor(x, "x"), as_tensor(lengths, "lengths")
    if padded is None or counts is None:
        raise InputError(
            msg("With `lengths`, `x` must be a padded tensor and `lengths` a list of numbers.")
        )
    for finding in check(padded, counts, batch_first=batch_first, enforce_sorted=False):
        if finding.severity == "error":
            raise InputError(
                msg("{cause} {fix}", cause=finding.cause_message, fix=finding.fix_message)
            )
    rows = padded if batch_first else padded.transpose(0, 1)
    mask = length_mask(counts, rows.shape[1])
    fills, in_front = _extremes(rows[~mask]), _extremes(rows[~mask.flip(1)])
    # One cell agrees with itself, which proves nothing unless it is 0.
    if len(in_front) == 1 and (len(fills) > 1 or (in_front.eq(0).all() and fills.ne(0).all())):
        mask, fills = mask.flip(1), in_front
    pad_id = fills.item() if len(fills) == 1 and abs(fills.item()) <= MAX_FLOAT else 0
    return (
        [row[real] for row, real in zip(rows, mask, strict=True)],
        pad_id,
        rows.tolist() if rows.ndim == 2 and not rows.is_floating_point() else None,
    )


def _extremes(values: Tensor) -> Tensor:
    """One value if all are the same, which is far quicker to find than `unique`."""
    return torch.stack([values.min(), values.max()]).unique() if values.numel() else values.ravel()


def _listed(value: Any, name: str) -> Any:
    """Nested lists with a batch axis, from tensors, arrays or lists of them."""

    def plain(part: Any) -> Any:
        array = as_array(part, name)
        return part if array is None else array.tolist()

    is_ragged = isinstance(value, list | tuple) or _is_column_of_sequences(value)
    rows = list(map(plain, value)) if is_ragged else plain(value)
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
    rows = [list(compress(row, flags)) for row, flags in zip(ids, mask, strict=True)]
    if not all(rows) and len({str(token) for row in rows for token in row}) == 1:
        raise InputError(
            msg(
                "`attention_mask` looks inverted: it hides a whole row, and its ones all lie on "
                "the same id. It must be 1 on real tokens, and 0 on padding."
            )
        )
    return rows


def _batch(rows: Sequence[Any], pad_id: float = 0) -> Batch:
    for b, row in enumerate(rows):
        axes = getattr(row, "ndim", 1 if isinstance(row, list | tuple | str | range) else 0)
        if axes not in (1, 2):
            raise InputError(
                msg("Sequence {b} must be a list, or a tensor of shape (L,) or (L, F).", b=b)
            )
    _check_extent([len(row) for row in rows])
    if TensorBatch.takes(rows):
        return TensorBatch.of_tensors(rows, pad_id)
    # As with `read`, a string is words if it has spaces, and otherwise characters.
    by_word = any(isinstance(row, str) and len(row.split()) > 1 for row in rows)
    return Batch.of([_items(row, by_word) for row in rows], pad_id, any_size=True)


def _check_extent(lengths: Sequence[int]) -> None:
    if not any(lengths):
        check_size(lengths)
    if len(lengths) > MAX_ROWS or len(lengths) * max(lengths) > MAX_CELLS:
        raise InputError(
            msg(
                "This is {rows:,} sequences of up to {steps:,} steps. `show` takes one batch: "
                "{most_rows:,} sequences and {cells:,} padded cells at most.",
                rows=len(lengths),
                steps=max(lengths),
                most_rows=MAX_ROWS,
                cells=MAX_CELLS,
            )
        )


def _items(row: Any, by_word: bool) -> list[Any]:
    if isinstance(row, str):
        return row.split() if by_word else list(row)
    if isinstance(row, Tensor):
        return row.tolist()
    return [item.tolist() if hasattr(item, "tolist") else item for item in row]
