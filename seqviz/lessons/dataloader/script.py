"""A `Loading` as a script that gives the same batches, made from the source of what ran."""

from textwrap import indent

from seqviz.core import collates
from seqviz.lessons.dataloader.run import FIRST_LABEL, Loading, tag_numbers
from seqviz.listings.source import Function, source_of
from seqviz.tensors.torch_error import TorchError

_COLLATE_FNS: dict[str, Function] = {
    "longest": collates.pad_to_longest,
    "sorted": collates.sort_and_pad,
    "packed": collates.pack,
    "along": collates.PadAlong,
    "tags": collates.pad_with_tags,
    "concatenated": collates.end_to_end,
}
_RNN_IMPORTS = {
    "longest": "pad_sequence",
    "sorted": "pad_sequence",
    "tags": "pad_sequence",
    "packed": "PackedSequence, pack_sequence",
}

_LOOP = """\
for number, batch in enumerate(loader):
    print(f"batch {number}:", *batch, sep="\\n")"""

_LOOP_PAST_ERRORS = """\
batches = iter(loader)
for number in range(len(loader)):
    try:
        print(f"batch {number}:", *next(batches), sep="\\n")
    except RuntimeError as error:  # with workers, its wording can differ
        print(f"batch {number}:", f"RuntimeError: {error}", sep="\\n")"""


def parts_of(collate: str) -> tuple[Function, ...]:
    """The data set, and the `collate_fn` unless it is the default."""
    datasets: dict[str, Function] = {
        "fixed": collates.FixedLengthSequences,
        "tags": collates.TaggedSequences,
    }
    dataset = datasets.get(collate, collates.LabelledSequences)
    return (dataset, _COLLATE_FNS[collate]) if collate in _COLLATE_FNS else (dataset,)


def loader_code(setup: str, result: Loading, *, num_workers: int = 0) -> str:
    """A whole script. `setup` imports torch and defines `sequences`, a list of tensors."""
    main = _main(result, num_workers)
    setup = setup.strip().removeprefix("import torch\n")  # it goes among the other imports
    parts = [
        f"{_imports(result)}\n\n{setup.strip()}",
        source_of(*parts_of(result.collate)),
        "# A worker process may import this file again, and must not start a loader of its own.\n"
        f'if __name__ == "__main__":\n{indent(main, "    ")}',
    ]
    return "\n\n\n".join(part.strip() for part in parts if part) + "\n"


def _imports(result: Loading) -> str:
    lines = []
    if _collate_fn(result).startswith("partial"):
        lines.append("from functools import partial\n")
    lines += ["import torch", "from torch import Tensor"]
    if result.collate in _RNN_IMPORTS:
        lines.append(f"from torch.nn.utils.rnn import {_RNN_IMPORTS[result.collate]}")
    lines.append("from torch.utils.data import DataLoader, Dataset")
    return "\n".join(lines)


def _main(result: Loading, num_workers: int) -> str:
    lines = [f"labels = [{FIRST_LABEL} + b for b in range(len(sequences))]"]
    if result.time_last:
        lines.append("sequences = [sequence.movedim(0, -1) for sequence in sequences]  # time last")
    if result.collate == "fixed":
        arguments = f"length={result.fixed_length}{_padding_argument(result)}"
        lines.append(f"dataset = FixedLengthSequences(sequences, labels, {arguments})")
    elif result.collate == "tags":
        lines = [
            f"tags = [torch.tensor(row, dtype=torch.int64) for row in {tag_numbers(result.batch)}]"
        ]
        lines.append("dataset = TaggedSequences(sequences, tags)")
    else:
        lines.append("dataset = LabelledSequences(sequences, labels)")

    lines += ["loader = DataLoader(", "    dataset,", f"    batch_size={result.batch_size},"]
    lines.append(f"    shuffle={result.shuffle},")
    if result.shuffle:
        lines.append(f"    generator=torch.Generator().manual_seed({result.seed}),")
    lines.append(f"    drop_last={result.drop_last},")
    if collate_fn := _collate_fn(result):
        lines.append(f"    collate_fn={collate_fn},")
    lines.append(f"    num_workers={num_workers},  # processes that prepare batches in parallel")
    lines.append(")")

    refused = any(isinstance(loaded.result, TorchError) for loaded in result.batches)
    lines.append(_LOOP_PAST_ERRORS if refused or result.collate == "default" else _LOOP)
    if not result.batches:
        lines.append('print(len(loader), "batches: drop_last drops the only, incomplete, one")')
    return "\n".join(lines)


def _collate_fn(result: Loading) -> str:
    padding = _padding_argument(result)
    if result.collate == "along":
        return f"PadAlong(dim={-1 if result.time_last else 0}{padding})"
    name = getattr(_COLLATE_FNS.get(result.collate), "__name__", "")
    return (
        f"partial({name}{padding})"
        if padding and result.collate in ("longest", "sorted", "tags")
        else name
    )


def _padding_argument(result: Loading) -> str:
    return f", padding_value={result.batch.pad_id!r}" if result.batch.pad_id else ""
