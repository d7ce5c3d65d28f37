"""A tagger whose score depends on the batch size, and the audit that says why."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

import seqviz


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(100, 16, padding_idx=0)
        self.lstm = nn.LSTM(16, 16, batch_first=True, bidirectional=True)
        self.tag = nn.Linear(32, 5)

    def forward(self, ids: Tensor) -> Tensor:
        h, _ = self.lstm(self.embed(ids))
        return self.tag(h)


def collate(samples: list[Tensor]) -> Tensor:
    return pad_sequence(samples, batch_first=True)


torch.manual_seed(0)
samples = [torch.randint(1, 100, (n,)) for n in (5, 2, 9, 4)]
print(seqviz.audit(Tagger(), samples, collate_fn=collate))
