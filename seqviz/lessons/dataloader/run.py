"""A real `DataLoader` run over the user's sequences, recorded batch by batch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence
from torch.utils.data import DataLoader, Dataset

from seqviz.batch import MAX_STEPS, MAX_VALUES, Batch, InputError
from seqviz.core import collates
from seqviz.messages import msg
from seqviz.tensors.padding import tensors
from seqviz.tensors.torch_error import TorchError, catch_torch_error
from seqviz.tools.plan_batches.plan import whole_number

Items = collates.FixedLengthSequences | collates.LabelledSequences | collates.TaggedSequences

# Sequence b has the label FIRST_LABEL + b, so a label tells which sequence it came with.
FIRST_LABEL = 100


@dataclass(frozen=True)
class Collated:
    """What the loader returned, and what can be read from it. Tuples have one entry per row."""

    output: tuple[Any, ...]  # (x, labels) or (x, lengths, labels)
    rows: tuple[int, ...]  # the sequence behind each row
    labels: tuple[int, ...]
    lengths: tuple[int, ...]  # after any truncation
    width: int  # time steps
    shape: tuple[int, ...]  # of x, or of x.data when packed
    dtype: str
    # Only when packed. The rows stay as drawn; `sorted_indices` lists them longest first.
    batch_sizes: tuple[int, ...] | None = None
    sorted_indices: tuple[int, ...] | None = None
    per_token: Mapping[str, list[list[int]]] = field(default_factory=dict)  # beside x, by name
    is_one_row: bool = False  # the sequences lie end to end


@dataclass(frozen=True)
class LoadedBatch:
    indices: tuple[int, ...]  # as the sampler drew them
    item_shapes: tuple[tuple[int, ...], ...]  # as the Dataset returned them
    result: Collated | TorchError


@dataclass(frozen=True)
class Loading:
    batch: Batch
    collate: str
    batch_size: int
    shuffle: bool
    seed: int
    drop_last: bool
    fixed_length: int
    time_last: bool  # items are (F, T); only ever true for "along"
    labels: tuple[int, ...]  # by sequence
    batches: tuple[LoadedBatch, ...]

    @property
    def dropped(self) -> tuple[int, ...]:
        """The sequences that `drop_last` left out."""
        drawn = {index for loaded in self.batches for index in loaded.indices}
        return tuple(b for b in range(self.batch.size) if b not in drawn)

    @property
    def outcomes(self) -> list[str]:
        """Each batch's shape, or the kind of error that it met."""
        results = (loaded.result for loaded in self.batches)
        return [each.kind if isinstance(each, TorchError) else str(each.shape) for each in results]

    @property
    def pad_cells(self) -> int | None:
        """Over the epoch; None if a batch was refused."""
        return self._total(
            lambda c: 0 if c.batch_sizes or c.is_one_row else len(c.rows) * c.width - sum(c.lengths)
        )

    @property
    def tokens_lost(self) -> int | None:
        """To truncation."""
        return self._total(lambda c: sum(self.batch.lengths[b] for b in c.rows) - sum(c.lengths))

    def _total(self, count: Callable[[Collated], int]) -> int | None:
        merged = [each.result for each in self.batches if isinstance(each.result, Collated)]
        return sum(map(count, merged)) if len(merged) == len(self.batches) else None


def load(
    batch: Batch,
    collate: str,
    *,
    batch_size: int = 2,
    shuffle: bool = False,
    seed: int = 0,
    drop_last: bool = False,
    fixed_length: int | None = None,
    time_last: bool = False,
) -> Loading:
    """Run one epoch. `fixed_length`, by default the longest length, is for "fixed" alone."""
    batch_size = whole_number("batch_size", batch_size, least=1)
    fixed_length = batch.longest if fixed_length is None else fixed_length
    time_last = time_last and collate == "along"
    sequences = tensors(batch)
    if time_last:
        sequences = [sequence.movedim(0, -1) for sequence in sequences]
    labels = [FIRST_LABEL + b for b in range(batch.size)]

    dataset: Items
    if collate == "concatenated" and batch.features:
        raise InputError(
            msg("A language model reads tokens, and these are feature frames. Type words or ids.")
        )
    if collate == "tags":
        dataset = collates.TaggedSequences(
            sequences, [torch.tensor(row, dtype=torch.int64) for row in tag_numbers(batch)]
        )
    elif collate == "fixed":
        _check_fixed_length(batch, fixed_length)
        dataset = collates.FixedLengthSequences(sequences, labels, fixed_length, batch.pad_id)
    else:
        dataset = collates.LabelledSequences(sequences, labels)
    recording = _RecordingDataset(dataset)
    loader = DataLoader(
        recording,
        batch_size=batch_size,
        shuffle=shuffle,
        drop_last=drop_last,
        collate_fn=_collate_fn(collate, batch.pad_id, time_last),
        generator=torch.Generator().manual_seed(seed),  # visitors share the global one
    )

    batches = []
    epoch = iter(loader)
    for _ in range(len(loader)):
        output = catch_torch_error(partial(next, epoch))  # the iterator goes on after an error
        indices, shapes = zip(*recording.asked, strict=True)
        recording.asked.clear()
        result: Collated | TorchError
        if isinstance(output, TorchError):
            result = output
        elif collate in ("tags", "concatenated"):
            result = _read_per_token(tuple(output), indices, batch, collate == "concatenated")
        else:
            result = _read(tuple(output), time_last)
        batches.append(LoadedBatch(indices, shapes, result))
    return Loading(
        batch,
        collate,
        batch_size,
        shuffle,
        seed,
        drop_last,
        fixed_length,
        time_last,
        tuple(labels),
        tuple(batches),
    )


class _RecordingDataset(Dataset[tuple[Any, ...]]):
    """Notes which items the loader asks a data set for, and their shapes."""

    def __init__(self, dataset: Items) -> None:
        self.dataset = dataset
        self.asked: list[tuple[int, tuple[int, ...]]] = []

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        item = self.dataset[index]
        self.asked.append((index, tuple(item[0].shape)))
        return item


def _collate_fn(collate: str, pad_id: float, time_last: bool) -> Callable[..., Any] | None:
    by_key: dict[str, Callable[..., Any] | None] = {
        "default": None,
        "fixed": None,
        "longest": partial(collates.pad_to_longest, padding_value=pad_id),
        "sorted": partial(collates.sort_and_pad, padding_value=pad_id),
        "packed": collates.pack,
        "tags": partial(collates.pad_with_tags, padding_value=pad_id),
        "concatenated": collates.end_to_end,
        "along": collates.PadAlong(-1 if time_last else 0, pad_id),
    }
    return by_key[collate]


def _check_fixed_length(batch: Batch, length: int) -> None:
    # Four times a batch's own limit, so that there is always room to pad past the longest.
    most = min(MAX_STEPS, 4 * MAX_VALUES // (batch.size * (batch.features or 1)))
    if not 1 <= length <= most:
        raise InputError(
            msg("For these sequences the fixed length must be from 1 to {most:,}.", most=most)
        )


def tag_numbers(batch: Batch) -> list[list[int]]:
    """The file's own tags, or else made-up ones."""
    return batch.tag_numbers or [[t % 3 for t in range(length)] for length in batch.lengths]


def _read_per_token(
    output: tuple[Tensor, ...], rows: tuple[int, ...], batch: Batch, is_one_row: bool
) -> Collated:
    """These collates keep the order in which the items were drawn."""
    x, second, last = output
    lengths = tuple(batch.lengths[b] for b in rows) if is_one_row else _integers(second)
    named = {"position_ids": second, "labels": last} if is_one_row else {"tags": last}
    per_token = {name: tensor.tolist() for name, tensor in named.items()}
    return Collated(
        output,
        rows,
        (),
        lengths,
        x.size(1),
        tuple(x.shape),
        str(x.dtype),
        per_token=per_token,
        is_one_row=is_one_row,
    )


def _read(output: tuple[Any, ...], time_last: bool) -> Collated:
    x, labels = output[0], output[-1]
    batch_sizes = sorted_indices = None
    if isinstance(x, PackedSequence):
        assert x.sorted_indices is not None  # packed with enforce_sorted=False
        batch_sizes, sorted_indices = _integers(x.batch_sizes), _integers(x.sorted_indices)
        lengths, width, x = _integers(pad_packed_sequence(x)[1]), len(batch_sizes), x.data
    else:
        width = x.size(-1 if time_last else 1)
        # The default collate returns no lengths: it stacks only what is equally long.
        lengths = _integers(output[1]) if len(output) == 3 else (width,) * len(x)
    return Collated(
        output=output,
        rows=_integers(labels - FIRST_LABEL),
        labels=_integers(labels),
        lengths=lengths,
        width=width,
        shape=tuple(x.shape),
        dtype=str(x.dtype),
        batch_sizes=batch_sizes,
        sorted_indices=sorted_indices,
    )


def _integers(tensor: Tensor) -> tuple[int, ...]:
    return tuple(tensor.tolist())
