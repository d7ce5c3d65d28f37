"""What the page runs, and shows line by line."""

from typing import Any

import torch
from torch import Tensor

from seqviz.core.concatenation import block_mask, concatenate
from seqviz.core.transformer import Model, causal_mask, transformer


def read_row(model: Model, chosen: list[Tensor]) -> dict[str, Any]:
    row = concatenate(chosen)  #: rows
    cu_seqlens = row["cu_seqlens"]  #: starts
    position_ids = row["position_ids"]  #: positions
    allowed = block_mask(cu_seqlens)  #: mask
    labels = row["labels"]  #: labels
    plain_labels = row["input_ids"]  #: plain

    x, columns = model.embed(row["input_ids"]), torch.arange(len(allowed))
    causal = causal_mask(torch.ones(1, len(allowed)))
    output, attention = transformer(model, x, position_ids, allowed)  #: run
    no_mask, no_mask_attention = transformer(model, x, position_ids, causal)  #: no_mask
    run_on, run_on_attention = transformer(model, x, columns, allowed)  #: run_on
    neither, neither_attention = transformer(model, x, columns, causal)  #: no_mask.run_on

    each_alone = []
    for ids in chosen:
        n = len(ids)
        each_alone.append(
            transformer(model, model.embed(ids[None]), columns[:n], causal[:, :n, :n])
        )
    alone = torch.cat([found for found, _ in each_alone], dim=1)
    return locals()
