"""Ways to get sequences of different lengths through a `DataLoader`.

The page shows the source of what ran, so this file imports only torch and each part stands alone.
"""

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence, pack_sequence, pad_sequence
from torch.utils.data import Dataset


class LabelledSequences(Dataset[tuple[Tensor, int]]):
    """Item i is sequence i, as long as it is, with its label."""

    def __init__(self, sequences: list[Tensor], labels: list[int]) -> None:
        self.sequences = sequences
        self.labels = labels

    def __len__(self) -> int:
        return len(self.sequences)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return self.sequences[index], self.labels[index]


class FixedLengthSequences(Dataset[tuple[Tensor, int, int]]):
    """Every item is padded or truncated to one length, so the default collate can stack them."""

    def __init__(
        self, sequences: list[Tensor], labels: list[int], length: int, padding_value: float = 0
    ) -> None:
        self.sequences = sequences
        self.labels = labels
        self.length = length
        self.padding_value = padding_value

    def __len__(self) -> int:
        return len(self.sequences)

    def __getitem__(self, index: int) -> tuple[Tensor, int, int]:
        kept = self.sequences[index][: self.length]  # the rest is lost
        # new_full keeps the dtype; torch.zeros would turn ids into floats.
        padded = kept.new_full((self.length, *kept.shape[1:]), self.padding_value)
        padded[: len(kept)] = kept
        return padded, len(kept), self.labels[index]


def pad_to_longest(
    items: list[tuple[Tensor, int]], padding_value: float = 0
) -> tuple[Tensor, Tensor, Tensor]:
    """Pad to the longest sequence of this batch, and keep the lengths that padding hides."""
    sequences = [sequence for sequence, _ in items]
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    labels = torch.tensor([label for _, label in items])
    padded = pad_sequence(sequences, batch_first=True, padding_value=padding_value)
    return padded, lengths, labels


def sort_and_pad(
    items: list[tuple[Tensor, int]], padding_value: float = 0
) -> tuple[Tensor, Tensor, Tensor]:
    """Longest first, as packing with enforce_sorted=True requires."""
    # Sort whole items, so that each label moves with its sequence.
    items = sorted(items, key=lambda item: len(item[0]), reverse=True)
    sequences = [sequence for sequence, _ in items]
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    labels = torch.tensor([label for _, label in items])
    padded = pad_sequence(sequences, batch_first=True, padding_value=padding_value)
    return padded, lengths, labels


def pack(items: list[tuple[Tensor, int]]) -> tuple[PackedSequence, Tensor]:
    """A PackedSequence, ready for an RNN."""
    sequences = [sequence for sequence, _ in items]
    # The labels stay as drawn: an RNN undoes the sort, and returns h_n in this order too.
    labels = torch.tensor([label for _, label in items])
    return pack_sequence(sequences, enforce_sorted=False), labels


class PadAlong:
    """Pad along `dim`: 0 for frames shaped (T, F), -1 for (F, T). The dtype is kept.

    It is a class because a lambda or a closure cannot be pickled for worker processes.
    """

    def __init__(self, dim: int, padding_value: float = 0) -> None:
        self.dim = dim
        self.padding_value = padding_value

    def __call__(self, items: list[tuple[Tensor, int]]) -> tuple[Tensor, Tensor, Tensor]:
        lengths = [sequence.size(self.dim) for sequence, _ in items]
        first = items[0][0]
        shape = list(first.shape)
        shape[self.dim] = max(lengths)
        padded = first.new_full((len(items), *shape), self.padding_value)
        for row, (sequence, _) in enumerate(items):
            padded[row].narrow(self.dim, 0, lengths[row]).copy_(sequence)
        labels = torch.tensor([label for _, label in items])
        return padded, torch.tensor(lengths), labels


class TaggedSequences(Dataset[tuple[Tensor, Tensor]]):
    """Item i is sequence i, with a tag for each of its tokens."""

    def __init__(self, sequences: list[Tensor], tags: list[Tensor]) -> None:
        self.sequences = sequences
        self.tags = tags

    def __len__(self) -> int:
        return len(self.sequences)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        return self.sequences[index], self.tags[index]


def pad_with_tags(
    items: list[tuple[Tensor, Tensor]], padding_value: float = 0
) -> tuple[Tensor, Tensor, Tensor]:
    """The tags are padded too, but with -100: 0 is a real tag, and the loss ignores -100."""
    sequences = [sequence for sequence, _ in items]
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    padded = pad_sequence(sequences, batch_first=True, padding_value=padding_value)
    tags = pad_sequence([tags for _, tags in items], batch_first=True, padding_value=-100)
    return padded, lengths, tags


def end_to_end(items: list[tuple[Tensor, int]]) -> tuple[Tensor, Tensor, Tensor]:
    """One row with no padding, for a language model: input_ids, position_ids and labels."""
    input_ids = torch.cat([sequence for sequence, _ in items])
    position_ids = torch.cat([torch.arange(len(sequence)) for sequence, _ in items])
    labels = input_ids.clone()
    labels[position_ids == 0] = -100  # no token is trained to predict the next sequence's first
    return input_ids[None], position_ids[None], labels[None]
