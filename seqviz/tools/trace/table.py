"""A trace as a long table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch.nn.utils.rnn import PackedSequence

from seqviz.core.recurrence import Pass


def trace_table(output: PackedSequence, passes: Sequence[Pass]) -> pd.DataFrame:
    sizes = output.batch_sizes.numpy()
    t = np.repeat(np.arange(len(sizes)), sizes)
    sequence = np.arange(len(t)) - (sizes.cumsum() - sizes)[t]
    if output.sorted_indices is not None:
        sequence = output.sorted_indices.cpu().numpy()[sequence]
    rows = np.lexsort((sequence, t))

    frames = []
    for done in passes:
        values = {
            name: torch.cat([step.values[name] for step in done.steps])
            for name in done.steps[0].values
        }
        units = max(value.shape[1] for value in values.values())
        columns: dict[str, object] = {
            "layer": done.layer,
            "direction": done.direction,
            "t": t[rows].repeat(units),
            "sequence": sequence[rows].repeat(units),
            "unit": np.tile(np.arange(units), len(rows)),
        }
        for name, value in values.items():
            # NumPy has no bfloat16, and `proj_size` leaves h narrower than the gates.
            floats = value.cpu().to(torch.promote_types(value.dtype, torch.float32))
            widened = torch.nn.functional.pad(floats, (0, units - value.shape[1]), value=torch.nan)
            columns[name] = widened.numpy()[rows].ravel()
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)
