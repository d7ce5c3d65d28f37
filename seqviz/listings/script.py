"""The parts of every runnable script: imports, the learner's batch, and the network.

The learner's text enters a script only through `repr`, and the app never runs these scripts.
"""

from collections.abc import Iterable

from seqviz.batch import Batch
from seqviz.listings.snippets import imports_for
from seqviz.listings.source import source_of
from seqviz.networks import reviewer
from seqviz.networks.digits import digit_network
from seqviz.networks.recurrent import DIGITS, SENTIMENT, Architecture, ids_in_use, token_vector
from seqviz.networks.stored import load_weights, spelling

Code = tuple[dict[str, str], str]  # the lines that the player lights, by key, and the whole script

LARGEST_TABLE = 1_000_000  # rows of an embedding that a script allocates
LENGTHS = "lengths = torch.tensor([len(s) for s in sequences])"
MASK = "mask = torch.arange(padded.shape[1]) < lengths[:, None]"
PACK = "packed = pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)"
_LOOKUP = """

def embedding(ids):  # these ids are too large, or negative, to be rows of an nn.Embedding
    return torch.stack([vectors[i] for i in ids.flatten().tolist()]).unflatten(0, ids.shape)

"""


def whole_script(batch: Batch, *paragraphs: str | Iterable[str]) -> str:
    """Imports for whatever `paragraphs` use, then `sequences`, then the paragraphs."""
    texts = [text if isinstance(text, str) else "\n".join(text) for text in paragraphs]
    body = "\n\n".join(text.strip() for text in texts if text)
    imports = imports_for(f"torch\n{body}")
    return "\n\n".join([imports, _sequences(batch), body]).strip() + "\n"


def with_script(batch: Batch, before: list[str], lines: dict[str, str], *after: str) -> Code:
    return lines, whole_script(batch, before, lines.values(), *after)


def _literal(rows: Iterable[Iterable[object]]) -> str:
    lists = ([list(item) if isinstance(item, tuple) else item for item in row] for row in rows)
    return "[\n" + "".join(f"    {row!r},\n" for row in lists) + "]"


def _sequences(batch: Batch) -> str:
    dtype = "" if all(batch.lengths) or not batch.is_integer else ", dtype=torch.int64"
    if batch.kind == "digits":
        return (
            f"rows = {_literal(batch.values)}  # a digit for each token\n"
            "sequences = [torch.tensor(row, dtype=torch.float64) for row in rows]"
        )
    if batch.tokens and batch.has_own_ids:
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


def padding_lines(batch: Batch) -> list[str]:
    return [LENGTHS, f"padded = {pad_call(batch)}"]


def features(batch: Batch, values: str) -> str:
    """The expression that turns `values` into the network's float input."""
    if batch.is_integer:
        return f"embedding({values})"
    return values if batch.features else f"{values}.unsqueeze(-1)"


def feature_width(batch: Batch, architecture: Architecture) -> int:
    return architecture.embedding if batch.is_integer else batch.features or 1


def table_rows(batch: Batch) -> int | None:
    """The embedding's `num_embeddings`, or None where the ids are too large or negative for one."""
    ids = ids_in_use(batch)
    return ids[-1] + 1 if 0 <= ids[0] <= ids[-1] < LARGEST_TABLE else None


def embedding_lines(batch: Batch, architecture: Architecture) -> list[str]:
    """The seed, and the embedding where the batch holds ids."""
    seed = f"torch.manual_seed({architecture.seed})"
    if not batch.is_integer:
        return [seed]
    ids, size = ids_in_use(batch), architecture.embedding
    is_table = table_rows(batch) is not None
    lines = [seed] if architecture.one_stream else [f"\n{source_of(token_vector)}\n", seed]
    in_use = f"sorted({{{batch.pad_id}, *torch.cat(sequences).tolist()}})"
    if batch.has_own_ids and not architecture.one_stream:
        vector = f"token_vector(word, {size}, seed={architecture.seed})"
        lines.append(f'vectors = torch.stack([{vector} for word in ["<pad>", *words]])')
    else:
        lines.append(
            f"vectors = torch.zeros({ids[-1] + 1}, {size})" if is_table else "vectors = {}"
        )
        if architecture.one_stream:
            lines.append(f"for i, vector in zip({in_use}, torch.randn({len(ids)}, {size})):")
            lines.append("    vectors[i] = vector")
        else:
            lines.append(f"for i in {in_use}:")
            lines.append(f"    vectors[i] = token_vector(i, {size}, seed={architecture.seed})")
    if architecture.zero_pad:
        lines.append(f"vectors[{batch.pad_id}] = torch.zeros({size})  # as padding_idx does")
    return [*lines, "embedding = nn.Embedding.from_pretrained(vectors)" if is_table else _LOOKUP]


def stored_lines(file: str) -> list[str]:
    return [
        f"\n{source_of(load_weights, spelling)}\n",
        "# Download the weights from the page, and put them beside this script.",
        f'weights, known = load_weights("{file}")',
    ]


def network_lines(batch: Batch, architecture: Architecture) -> list[str]:
    cell, hidden = architecture.cell, architecture.hidden
    if cell == DIGITS:
        both = "bidirectional=True" * architecture.bidirectional
        return [f"\n{source_of(digit_network)}\n", f"rnn = digit_network({both})"]
    if cell == SENTIMENT:
        return [
            *stored_lines(reviewer.FILE),
            f"\n{source_of(reviewer.reviewer_modules)}\n",
            "lstm, head = reviewer_modules(weights)",
            'ids = [known["<pad>"], *(known.get(spelling(w), known["<unk>"]) for w in words)]',
            'vectors = weights["vectors"][ids]',
            *["vectors[0] = 0  # as padding_idx does"] * architecture.zero_pad,
            "embedding = nn.Embedding.from_pretrained(vectors)",
        ]
    rest = options(
        num_layers=(architecture.layers, 1), bidirectional=(architecture.bidirectional, False)
    )
    width = feature_width(batch, architecture)
    lines = embedding_lines(batch, architecture)
    lines.append(f"{cell} = nn.{cell.upper()}({width}, {hidden}, batch_first=True{rest})")
    if architecture.random_h0:
        h0 = (
            f"torch.stack([torch.randn({architecture.passes}, {hidden}) for _ in sequences], dim=1)"
        )
        if architecture.one_stream:
            h0 = f"torch.randn({architecture.passes}, {batch.size}, {hidden})"
        lines.append(f"h0 = {h0}  # in the original order")
        if cell == "lstm":
            lines.append("c0 = torch.zeros_like(h0)")
    return lines


def run_line(
    cell: str, source: str, output: str = "output", h: str = "h_n", h0: bool = False
) -> str:
    cell = "lstm" if cell == SENTIMENT else cell
    is_lstm = cell == "lstm"
    state = f"({h}, {'c_n' if h == 'h_n' else '_'})" if is_lstm else h
    start = "" if not h0 else ", (h0, c0)" if is_lstm else ", h0"
    return f"{output}, {state} = {'rnn' if cell == DIGITS else cell}({source}{start})"


def packed_run_lines(batch: Batch, architecture: Architecture) -> dict[str, str]:
    """Embed, pack, run: the lines that people write."""
    return {
        "embed": f"x = {features(batch, 'padded')}",
        "pack": f"packed = {pack_call('x')}",
        "run": run_line(architecture.cell, "packed", h0=architecture.random_h0),
    }
