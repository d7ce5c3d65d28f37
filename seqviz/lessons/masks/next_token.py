"""The tiny Transformer's loss on the drawn tokens, with each way of choosing its labels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqviz.core.masking import next_token_losses
from seqviz.core.transformer import causal_mask, random_model, transformer
from seqviz.draw.window import Window
from seqviz.figures.language_model import WIDTH
from seqviz.lessons.masks.run import IGNORE, Comparison
from seqviz.networks.recurrent import seeded

PAD, END = 0, 1  # the learner's tokens are numbered from 2


@dataclass(frozen=True)
class NextToken:
    labels: dict[str, Tensor]  # (rows, steps), not yet shifted
    losses: dict[str, Tensor]  # (rows, steps - 1), for the same ways
    alone: Tensor  # the loss of each position when its row is run alone


def has_tokens(result: Comparison, window: Window) -> bool:
    return not result.padding.batch.features and any(map(window.length, window.rows))


def predict_next(result: Comparison, window: Window) -> NextToken | None:
    if not has_tokens(result, window):
        return None
    seed, steps = result.architecture.seed, window.steps
    drawn = [result.padding.sequences[b][steps.start : steps.stop] for b in window.rows]
    known = torch.cat(drawn).unique()
    texts = [torch.cat([torch.searchsorted(known, row) + 2, torch.tensor([END])]) for row in drawn]
    table = torch.randn(len(known) + 2, WIDTH, generator=seeded(seed))
    model = random_model(WIDTH, seed)

    def logits_of(ids: Tensor, mask: Tensor) -> Tensor:
        h, _ = transformer(model, table[ids], torch.arange(ids.shape[1]), causal_mask(mask))
        logits: Tensor = h @ table.T / WIDTH**0.5
        return logits

    input_ids = pad_sequence(texts, batch_first=True)
    mask = input_ids != PAD
    plain, same_id = input_ids.masked_fill(~mask, IGNORE), input_ids.masked_fill(~mask, END)
    is_prompt = torch.arange(mask.shape[1]) < mask.sum(dim=1, keepdim=True) // 2
    labels = {
        "shift": plain,
        "prompt": plain.masked_fill(is_prompt, IGNORE),
        "end": same_id.masked_fill(same_id == END, IGNORE),
    }
    losses = {
        way: next_token_losses(logits_of(same_id if way == "end" else input_ids, mask), each)
        for way, each in labels.items()
    }
    solos = [
        next_token_losses(logits_of(row[None], row[None] != PAD), row[None])[0] for row in texts
    ]
    return NextToken(labels, losses, pad_sequence(solos, batch_first=True))
