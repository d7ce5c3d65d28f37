"""A strategy of a `Comparison` as a script that counts its figures over a real `DataLoader`."""

import inspect
from dataclasses import dataclass
from textwrap import fill

from seqviz.batch import InputError
from seqviz.lessons.batching.distribution import GENERATORS, Generated
from seqviz.lessons.batching.run import Comparison
from seqviz.tools.plan_batches.strategies import BY_CELLS, Integers

LENGTHS_FILE = "lengths.txt"
MAX_LITERAL = 300  # more lengths than this would bury the code, and go into LENGTHS_FILE
MAX_ALLOCATED = 10**8  # padded cells in an epoch that the script fills with real zeros

_SCRIPT = '''\
{standard_imports}import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, Dataset

import seqviz

{lengths}


class Placeholders(Dataset):
    """Zeros of the right lengths. Put your own data set here."""

    def __len__(self):
        return len(lengths)

    def __getitem__(self, index):
        return {item}


def collate(sequences):
    padded = {merge}
    return padded, torch.tensor([len(sequence) for sequence in sequences])


if __name__ == "__main__":
    plan = seqviz.plan_batches(lengths, {arguments})
    loader = DataLoader(Placeholders(), batch_sampler=plan, collate_fn=collate)
    for epoch in range(1):
        plan.set_epoch(epoch)  # without this, every epoch has the same batches
        real = cells = largest = 0
        for padded, batch_lengths in loader:
            batch_cells = padded.size(0) * padded.size(1)
            real += int(batch_lengths.sum())
            cells += batch_cells
            largest = max(largest, batch_cells)
        print(f"batches: {{len(loader)}}")
        print(f"padding: {{(cells - real) / max(cells, 1):.1%}}")
        print(f"largest batch: {{largest}} cells")
'''

_PAD = "pad_sequence(sequences, batch_first=True)"
_WIDEN = """
    missing = longest - padded.size(1)  # on to the longest of the whole data set
    padded = torch.nn.functional.pad(padded, (0, 0, 0, missing))"""
_END_TO_END = """torch.cat(sequences)[None]  # one row; the model also needs position_ids and a mask
    padded = torch.nn.functional.pad(padded, (0, 0, 0, {max_cells} - padded.size(1)))"""
_MERGES = {"global": _PAD + _WIDEN, "concatenated": _END_TO_END}


@dataclass(frozen=True)
class PlanCode:
    script: str
    needs_file: bool  # the script reads LENGTHS_FILE, which `lengths_file` makes, from its folder


def plan_code(comparison: Comparison, key: str, source: Generated | Integers) -> PlanCode:
    """The script for `comparison.figures[key]`. `source` is what the comparison was made from."""
    if key in comparison.failures:
        raise InputError(comparison.failures[key])
    needs_file = not isinstance(source, Generated) and len(source) > MAX_LITERAL
    lengths = _lengths(source, needs_file)
    if key == "global":
        lengths += "\nlongest = int(lengths.max())"
    if comparison.figures[key].padded_cells <= MAX_ALLOCATED:
        item = "torch.zeros(int(lengths[index]), 1)  # (steps, features)"
    else:
        item = "torch.zeros(int(lengths[index]), 0)  # no features, so it takes no memory"
    script = _SCRIPT.format(
        standard_imports="from pathlib import Path\n\n" if needs_file else "",
        lengths=lengths,
        item=item,
        merge=_MERGES.get(key, _PAD).format(max_cells=comparison.max_cells),
        arguments=_arguments(comparison, key),
    )
    return PlanCode(script, needs_file)


def lengths_file(lengths: Integers) -> bytes:
    """One length a line."""
    # A million small strings at once would take many times the memory of the file.
    chunks = (lengths[start : start + 10_000].tolist() for start in range(0, len(lengths), 10_000))
    return b"".join(b"%d\n" * len(chunk) % tuple(chunk) for chunk in chunks)


def _lengths(source: Generated | Integers, from_file: bool) -> str:
    if isinstance(source, Generated):
        generator = GENERATORS[source.kind]
        call = f"{generator.__name__}(count={source.count}, seed={source.seed})"
        return f"\n{inspect.getsource(generator)}\n\nlengths = {call}"
    if from_file:
        return (
            "# Download the file of lengths too, and keep it beside this script.\n"
            f'lengths = np.loadtxt(Path(__file__).with_name("{LENGTHS_FILE}"), dtype=np.int64)'
        )
    numbers = ", ".join(map(repr, source.tolist()))
    wrapped = fill(numbers, 88, initial_indent="    ", subsequent_indent="    ")
    return f"lengths = np.array([\n{wrapped},\n])"


def _arguments(comparison: Comparison, key: str) -> str:
    arguments = [f'"{"random" if key == "global" else key}"']
    if key in BY_CELLS:
        arguments.append(f"max_cells={comparison.max_cells}")
    else:
        arguments.append(f"batch_size={comparison.batch_size}")
    if key in ("bucketed", "budget"):
        arguments.append(f"pool_batches={comparison.pool_batches}")
    if key != "sorted":
        arguments.append(f"seed={comparison.seed}")
    return ", ".join(arguments)
