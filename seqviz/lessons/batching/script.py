"""A strategy of a `Comparison` as a script that counts its figures over a real `DataLoader`."""

import inspect
from dataclasses import dataclass
from textwrap import fill

from seqviz.batch import InputError
from seqviz.core import samplers
from seqviz.lessons.batching.distribution import GENERATORS, Generated
from seqviz.lessons.batching.run import Comparison
from seqviz.listings.source import Function, source_of
from seqviz.tools.plan_batches.strategies import Integers, budget_pool

LENGTHS_FILE = "lengths.txt"
MAX_LITERAL = 300  # more lengths than this would bury the code, and go into LENGTHS_FILE
MAX_ALLOCATED = 10**8  # padded cells in an epoch that the script fills with real zeros

_SCRIPT = '''\
{standard_imports}import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, Dataset

{lengths}


{samplers}

def plan(epoch):
    """One epoch's batches. `seqviz.plan_batches` does this faster, and for several GPUs."""
{plan}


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
    for epoch in range(1):
        loader = DataLoader(Placeholders(), batch_sampler=plan(epoch), collate_fn=collate)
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

_SHUFFLE = """    rng = np.random.default_rng(np.random.SeedSequence({seed}, spawn_key=(epoch,)))
    order = rng.permutation(len(lengths)).tolist()
"""
_SHUFFLE_BATCHES = "\n    return [batches[k] for k in rng.permutation(len(batches))]"
# For each strategy, the functions of `core` that it needs, and how it calls them.
_PLANS: dict[str, tuple[tuple[Function, ...], str]] = {
    "random": (
        (samplers.random_batches,),
        _SHUFFLE + "    return random_batches(order, batch_size={batch_size})",
    ),
    "sorted": (
        (samplers.random_batches, samplers.sorted_batches),
        "    return sorted_batches(lengths.tolist(), batch_size={batch_size})",
    ),
    "bucketed": (
        (samplers.random_batches, samplers.bucketed_batches),
        _SHUFFLE + "    batches = bucketed_batches(order, lengths.tolist(), "
        "batch_size={batch_size}, pool_size={pool})" + _SHUFFLE_BATCHES,
    ),
    "budget": (
        (samplers.random_batches, samplers.budget_batches),
        _SHUFFLE + "    batches = budget_batches(order, lengths.tolist(), "
        "max_cells={max_cells}, pool_size={pool})" + _SHUFFLE_BATCHES,
    ),
    "concatenated": (
        (samplers.best_fit_rows,),
        _SHUFFLE + "    rows = best_fit_rows(lengths[order].tolist(), max_cells={max_cells})\n"
        "    batches = [[order[place] for place in row] for row in rows]" + _SHUFFLE_BATCHES,
    ),
}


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
    imports = "from bisect import bisect_left, insort\n" if key == "concatenated" else ""
    imports += "from pathlib import Path\n" if needs_file else ""
    functions, call = _PLANS["random" if key == "global" else key]
    script = _SCRIPT.format(
        standard_imports=imports and imports + "\n",
        samplers=source_of(*functions),
        lengths=lengths,
        item=item,
        merge=_MERGES.get(key, _PAD).format(max_cells=comparison.max_cells),
        plan=call.format(pool=_pool(comparison, key, source), **vars(comparison)),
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


def _pool(comparison: Comparison, key: str, source: Generated | Integers) -> int:
    if key != "budget":
        return comparison.pool_batches * comparison.batch_size
    lengths = source.lengths() if isinstance(source, Generated) else source
    return budget_pool(lengths, comparison.max_cells, comparison.pool_batches)
