"""A trace as a long table."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch

if TYPE_CHECKING:
    from seqviz.lessons.recurrence import Trace


def trace_table(trace: "Trace") -> pd.DataFrame:
    sizes = trace.output.batch_sizes.numpy()
    t = np.repeat(np.arange(len(sizes)), sizes)
    sequence = np.arange(len(t)) - (sizes.cumsum() - sizes)[t]
    if trace.output.sorted_indices is not None:
        sequence = trace.output.sorted_indices.cpu().numpy()[sequence]
    rows = np.lexsort((sequence, t))

    frames = []
    for done in trace._passes:
        units = max(value.shape[1] for value in done.values.values())
        columns: dict[str, object] = {
            "layer": done.layer,
            "direction": done.direction,
            "t": t[rows].repeat(units),
            "sequence": sequence[rows].repeat(units),
            "unit": np.tile(np.arange(units), len(rows)),
        }
        for name, value in done.values.items():
            # NumPy has no bfloat16, and `proj_size` leaves h narrower than the gates.
            floats = value.cpu().to(torch.promote_types(value.dtype, torch.float32))
            widened = torch.nn.functional.pad(floats, (0, units - value.shape[1]), value=torch.nan)
            columns[name] = widened.numpy()[rows].ravel()
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)
