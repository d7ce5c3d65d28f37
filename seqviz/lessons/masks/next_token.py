"""A language model's loss on the batch, with each way of choosing its labels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqviz.batch import Batch
from seqviz.core.transformer import Model
from seqviz.lessons.masks.code import predict
from seqviz.networks.language_model import WIDTH, WRITER_FILES, untrained_model, writer
from seqviz.networks.stored import END, stored
from seqviz.tensors.padding import tensors

MOST_CELLS, MOST_STEPS = 2_048, 512  # each cell has a logit for every word
UNTRAINED_END = 1  # after padding, and before the learner's tokens


@dataclass(frozen=True)
class NextToken:
    is_trained: bool
    end: int  # the end token's id
    labels: dict[str, Tensor]  # by way: (rows, steps), not yet shifted
    losses: dict[str, Tensor]  # (rows, steps - 1), for the same ways
    alone: Tensor  # the loss of each position when its row is run alone
    mean_of_means: float


def can_predict(batch: Batch) -> bool:
    cells = batch.size * batch.longest
    return not batch.features and cells <= MOST_CELLS and batch.longest <= MOST_STEPS


def untrained_reader(sequences: list[Tensor], width: int, seed: int) -> tuple[Model, list[Tensor]]:
    """A model for these tokens alone, and the tokens in its ids: 0 is padding, and 1 the end."""
    known = torch.cat(sequences).unique()
    table = torch.randn(len(known) + 2, width, generator=torch.Generator().manual_seed(seed))
    model = untrained_model(table, seed)
    model.weights["ln_f.weight"] /= width**0.5
    return model, [torch.searchsorted(known, sequence) + 2 for sequence in sequences]


def predict_next(batch: Batch, seed: int, *, is_trained: bool) -> NextToken:
    if is_trained:
        chosen, end = writer(batch), stored(WRITER_FILES[0])[1][END]
        ran = predict(chosen.learned._replace(first_word=0), chosen.prompts, end)
    else:
        end = UNTRAINED_END
        ran = predict(*untrained_reader(tensors(batch), WIDTH, seed), end)
    labels = {
        "padding": ran["input_ids"],
        "shift": ran["labels"],
        "prompt": ran["answer_labels"],
        "end": ran["labels_by_id"],
    }
    losses = {"padding": ran["with_padding"], "shift": ran["losses"]}
    losses |= {way: ran["losses_for"](labels[way]) for way in ("prompt", "end")}
    alone = pad_sequence(ran["each_alone"], batch_first=True)
    return NextToken(is_trained, end, labels, losses, alone, float(ran["mean_of_means"]))
