"""What the batch is compared with: each sequence truly alone, unpadded and unpacked.

A collate that pads to a fixed width pads a single sample too, and an item that was packed
beforehand holds several sequences. Such a reference would have the batch's own fault.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from seqviz.tools.audit.runner import Feed

IGNORED_LABEL = -100
_MASK = "attention_mask"


@dataclass(frozen=True)
class Reference:
    sample: int  # an item that was packed gives several
    feed: Feed


@dataclass(frozen=True)
class Cut:
    """Keeps the steps from `start` to `stop` of some of a batch's tensors."""

    keys: frozenset[str]
    width: int
    start: int
    stop: int

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: self._cut(key, item) if key in self.keys else item for key, item in batch.items()
        }

    def _cut(self, key: str, tensor: Tensor) -> Tensor:
        axes = _time_axes(tensor, self.width)
        for axis in axes if "mask" in key else axes[:1]:  # a block mask has two
            tensor = tensor.narrow(axis, self.start, self.stop - self.start)
        return tensor.clone(memory_format=torch.contiguous_format)


def references_of(
    batch: Feed, given: Any, alone: Callable[..., Any] | None, config: Any
) -> list[Reference]:
    """`given` is what the collate made of all the samples."""
    feeds = [Feed([sample], alone or batch.collate) for sample in batch.samples]
    if not isinstance(given, Mapping):
        return [Reference(b, feed) for b, feed in enumerate(feeds)]
    if batch.edits:  # the batch was frozen, so a sample is one of its rows
        feeds = [batch.then(partial(_row, b)) for b in range(len(feeds))]
    singles = [feed.made() for feed in feeds]
    if not all(isinstance(single, Mapping) for single in singles):
        return [Reference(b, feed) for b, feed in enumerate(feeds)]
    groups = {} if alone else _groups([given, *singles], config)
    references = []
    for b, (feed, single) in enumerate(zip(feeds, singles, strict=True)):
        trims = [*_trims_to_masks(single, groups)]
        trims += [] if alone else _trims_of_labels(single, given, groups, config)
        for trim in trims:
            single = trim(single)
        references += [Reference(b, feed.then(*trims, *edits)) for edits in _documents(single)]
    return references


def frozen(batch: Feed) -> Feed | None:
    """For a collate that draws at random, as one that masks tokens: one batch for all runs."""
    first, second = batch.made(), batch.made()
    if not isinstance(first, Mapping) or not isinstance(mask := first.get(_MASK), Tensor):
        return None
    rows = len(batch.samples)
    if len(mask) != rows or not all(_has_rows(item, rows) for item in first.values()):
        return None
    if all(first[key].equal(second[key]) for key in first):
        return None
    return batch.then(lambda _: {key: item.clone() for key, item in first.items()})


def pad_id_of(given: Any) -> int | None:
    """What a batch has in `input_ids` where its mask is 0."""
    ids, mask = (given.get(k) if isinstance(given, Mapping) else None for k in ("input_ids", _MASK))
    if not (isinstance(ids, Tensor) and isinstance(mask, Tensor) and ids.shape == mask.shape):
        return None
    fillers = ids[mask == 0].unique().tolist()
    return fillers[0] if len(fillers) == 1 else None


def _has_rows(item: Any, rows: int) -> bool:
    return isinstance(item, Tensor) and item.shape[:1] == (rows,)


def _row(b: int, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key: tensor[b : b + 1] for key, tensor in batch.items()}


def _time_axes(item: Any, width: int) -> list[int]:
    if not isinstance(item, Tensor):
        return []
    return [axis for axis in range(1, item.ndim) if item.shape[axis] == width]


def _groups(batches: Sequence[Mapping[str, Any]], config: Any) -> dict[str, frozenset[str]]:
    """For each mask, the tensors that it is the mask of: those of its prefix and its width."""
    first = batches[0]
    keys = [key for key in first if isinstance(key, str) and all(key in each for each in batches)]
    masks = [
        key
        for key in keys
        if key.endswith(_MASK) and key != "global_attention_mask"
        if isinstance(first[key], Tensor) and 2 <= first[key].ndim <= 3
    ]
    if hasattr(config, "num_mel_bins") and hasattr(config, "max_source_positions"):
        masks = [mask for mask in masks if mask != _MASK]  # Whisper takes its full window only
    has_decoder = getattr(config, "is_encoder_decoder", False) or "decoder_input_ids" in keys

    def mask_of(key: str) -> str | None:
        if has_decoder and (key == "labels" or key.startswith("decoder_")):
            return f"decoder_{_MASK}"
        prefixed = (mask for mask in masks if key.startswith(mask.removesuffix(_MASK)))
        return max(prefixed, key=len, default=None)

    return {
        mask: frozenset(
            key
            for key in keys
            if mask_of(key) == mask and all(_follows(each, key, mask) for each in batches)
        )
        for mask in masks
    }


def _follows(batch: Mapping[str, Any], key: str, mask_key: str) -> bool:
    item, mask = batch[key], batch[mask_key]
    if not _time_axes(item, mask.shape[-1]):
        return False
    # Labels of the mask's width may still be another sequence, which goes on where it ends.
    is_other_text = key == "labels" and item.shape == mask.shape
    return not is_other_text or len(item[mask == 0].unique()) <= 1


def _trims_to_masks(
    single: Mapping[str, Any], groups: Mapping[str, frozenset[str]]
) -> Iterator[Cut]:
    for key, keys in groups.items():
        width = single[key].shape[-1]
        real = single[key].reshape(-1, width).ne(0).any(0).nonzero().flatten().tolist()
        if real and real[-1] + 1 - real[0] < width:
            yield Cut(keys, width, real[0], real[-1] + 1)


def _trims_of_labels(
    single: Mapping[str, Any], given: Any, groups: Mapping[str, frozenset[str]], config: Any
) -> list[Cut]:
    """A decoder's labels have no mask. They end where -100 or the pad id begins."""
    labels = single.get("labels")
    if not getattr(config, "is_encoder_decoder", False) or f"decoder_{_MASK}" in groups:
        return []
    if not isinstance(labels, Tensor) or labels.ndim != 2 or len(labels) != 1:
        return []
    end = getattr(config, "eos_token_id", None)
    pads = {getattr(config, "pad_token_id", None), pad_id_of(given)}
    row = labels[0].tolist()
    if row[-1] not in {IGNORED_LABEL, *pads} - set(end if isinstance(end, list) else [end]):
        return []
    length = max((t + 1 for t, label in enumerate(row) if label != row[-1]), default=0)
    keys = (key for key in single if key == "labels" or key.startswith("decoder_"))
    fitting = frozenset(key for key in keys if _time_axes(single[key], len(row)))
    return [Cut(fitting, len(row), 0, length)] if length else []


def _documents(single: Mapping[str, Any]) -> list[tuple[Callable[[Any], Any], ...]]:
    """The edits that give each sequence of a row in which `position_ids` restart."""
    positions = single.get("position_ids")
    if not isinstance(positions, Tensor) or positions.ndim != 2 or len(positions) != 1:
        return [()]
    row = positions[0].tolist()
    starts = [0, *(t for t in range(1, len(row)) if row[t] != row[t - 1] + 1)]
    if len(starts) == 1 or any(row[t] != row[0] for t in starts):
        return [()]
    keys = frozenset(key for key, item in single.items() if _time_axes(item, len(row)))
    spans = pairwise([*starts, len(row)])
    return [(Cut(keys, len(row), start, stop), _as_one_document) for start, stop in spans]


def _as_one_document(batch: Mapping[str, Any]) -> dict[str, Any]:
    """Mends the other ways in which a collate tells where the sequences of a row end."""
    length, own = batch["position_ids"].shape[1], dict(batch)
    for key, item in batch.items():
        if key.startswith("cu_seq_lens"):
            own[key] = item.new_tensor([0, length])
        elif key.startswith("max_length_"):
            own[key] = length
        elif key == "seq_idx":
            own[key] = torch.zeros_like(item)
        elif key == _MASK and item.ndim == 2:
            own[key] = torch.ones_like(item)
    return own
