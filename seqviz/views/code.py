"""The parts of every runnable script: imports, the learner's batch, and the network.

The learner's text enters a script only through `repr`, and the app never runs these scripts.
"""

import re
from collections.abc import Iterable

from seqviz.batch import Batch
from seqviz.lessons.network import Architecture, ids_in_use

_RNN_UTILITIES = (
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "unpack_sequence",
    "unpad_sequence",
)

LENGTHS = "lengths = torch.tensor([len(s) for s in sequences])"
MASK = "mask = torch.arange(padded.shape[1]) < lengths[:, None]"


def script(batch: Batch, *paragraphs: str | Iterable[str]) -> str:
    """Imports for whatever `paragraphs` use, then `sequences`, then the paragraphs."""
    texts = [text if isinstance(text, str) else "\n".join(text) for text in paragraphs]
    body = "\n\n".join(text.strip() for text in texts if text)
    imports = ["import torch"]
    if re.search(r"(?<![\w.])F\.", body):
        imports.append("import torch.nn.functional as F")
    if re.search(r"(?<![\w.])nn\.", body):
        imports.append("from torch import nn")
    if used := [name for name in _RNN_UTILITIES if re.search(rf"\b{name}\(", body)]:
        names = ", ".join(used)
        if len(names) > 66:
            names = "(\n" + "".join(f"    {name},\n" for name in used) + ")"
        imports.append(f"from torch.nn.utils.rnn import {names}")
    return "\n\n".join(["\n".join(imports), _sequences(batch), body]).strip() + "\n"


def _literal(rows: Iterable[Iterable[object]]) -> str:
    lists = ([list(item) if isinstance(item, tuple) else item for item in row] for row in rows)
    return "[\n" + "".join(f"    {row!r},\n" for row in lists) + "]"


def _sequences(batch: Batch) -> str:
    dtype = "" if all(batch.lengths) or not batch.is_integer else ", dtype=torch.int64"
    if batch.tokens and list(batch.vocabulary.items()) == [
        (token, n) for n, token in enumerate(sorted(batch.vocabulary), 1)
    ]:
        return (
            f"tokens = {_literal(batch.tokens)}\n"
            "words = sorted({word for row in tokens for word in row})\n"
            "vocabulary = {word: n for n, word in enumerate(words, 1)}  # 0 is <pad>\n"
            f"sequences = [torch.tensor([vocabulary[w] for w in row]{dtype}) for row in tokens]"
        )
    frames = f".reshape(-1, {batch.features})" if batch.features and not all(batch.lengths) else ""
    return (
        f"rows = {_literal(batch.values)}\n"
        f"sequences = [torch.tensor(row{dtype}){frames} for row in rows]"
    )


def options(**named: tuple[object, object]) -> str:
    """Keyword arguments from (value, default) pairs, leaving the defaults out."""
    return "".join(
        f", {name}={value!r}" for name, (value, default) in named.items() if value != default
    )


def pad_call(
    batch: Batch, batch_first: bool = True, value: float | None = None, side: str = "right"
) -> str:
    value = batch.pad_id if value is None else value
    value = int(value) if float(value).is_integer() else value
    rest = options(padding_value=(value, 0), padding_side=(side, "right"))
    return f"pad_sequence(sequences, batch_first={batch_first}{rest})"


def pack_call(padded: str) -> str:
    return f"pack_padded_sequence({padded}, lengths, batch_first=True, enforce_sorted=False)"


def _ids_are_rows(batch: Batch) -> bool:
    ids = ids_in_use(batch)
    return ids == list(range(len(ids)))


def features(batch: Batch, values: str) -> str:
    """The expression that turns `values` into the network's float input."""
    if batch.is_integer:
        return f"embedding({values})" if _ids_are_rows(batch) else f"embed({values})"
    return values if batch.features else f"{values}.unsqueeze(-1)"


def feature_width(batch: Batch, architecture: Architecture) -> int:
    return architecture.embedding if batch.is_integer else batch.features or 1


def embedding_lines(batch: Batch, architecture: Architecture) -> list[str]:
    """The seed, and the embedding where the batch holds ids."""
    lines = [f"torch.manual_seed({architecture.seed})"]
    if not batch.is_integer:
        return lines
    ids = ids_in_use(batch)
    zero = f", padding_idx={ids.index(int(batch.pad_id))}" if architecture.zero_pad else ""
    lines.append(f"embedding = nn.Embedding({len(ids)}, {architecture.embedding}{zero})")
    if not _ids_are_rows(batch):
        lines += [
            "# A small table: one row for each id in use, not for every id up to the largest.",
            f"ids = torch.cat([*sequences, torch.tensor([{batch.pad_id}])]).unique()",
            "embed = lambda values: embedding(torch.searchsorted(ids, values.contiguous()))",
        ]
    return lines


def network_lines(batch: Batch, architecture: Architecture) -> list[str]:
    cell, hidden = architecture.cell, architecture.hidden
    rest = options(
        num_layers=(architecture.layers, 1), bidirectional=(architecture.bidirectional, False)
    )
    width = feature_width(batch, architecture)
    lines = embedding_lines(batch, architecture)
    lines.append(f"{cell} = nn.{cell.upper()}({width}, {hidden}, batch_first=True{rest})")
    if architecture.random_h0:
        sizes = f"{architecture.passes}, {batch.size}, {hidden}"
        lines.append(f"h0 = torch.randn({sizes})  # in the original order of the sequences")
        if cell == "lstm":
            lines.append("c0 = torch.zeros_like(h0)")
    return lines


def run_line(
    cell: str, source: str, output: str = "output", h: str = "h_n", h0: bool = False
) -> str:
    is_lstm = cell == "lstm"
    state = f"({h}, {'c_n' if h == 'h_n' else '_'})" if is_lstm else h
    start = "" if not h0 else ", (h0, c0)" if is_lstm else ", h0"
    return f"{output}, {state} = {cell}({source}{start})"


def printed_error(call: str) -> str:
    return f"try:\n    {call}\nexcept RuntimeError as error:\n    print(error)"
