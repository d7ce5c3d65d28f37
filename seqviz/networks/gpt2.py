"""DistilGPT2's own weights, in the hand-written Transformer. They are downloaded on request."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F

from seqviz.batch import Batch, InputError
from seqviz.core.transformer import Model
from seqviz.messages import msg
from seqviz.networks.language_model import LanguageModel
from seqviz.subwords import load_tokenizer

NAME, WEIGHTS = "distilbert/distilgpt2", "model.safetensors"
MEGABYTES = 353  # of the download
MEMORY_MB = 450  # that a run needs
LAYERS, HEADS = 6, 12
MOST_CELLS = 256  # rows × longest: some ten seconds on one core
TOLERANCE = 1e-2  # its logits are near −100, where rounding reaches 1e-3
# Its tokens spell bytes: a printable one as itself, and the others in order from U+0100.
_PRINTABLE = {*range(33, 127), *range(161, 173), *range(174, 256)}
_BYTES = dict(enumerate(sorted(set(range(256)) - _PRINTABLE), 256))


def text_of(piece: str) -> str:
    """A token may hold only part of a character, which becomes �."""
    return piece.translate(_BYTES).encode("latin-1").decode(errors="replace")


def is_downloaded() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(NAME, WEIGHTS), str)


def download(progress: Callable[[float], object]) -> Path:
    """`progress` is called in this thread, with the share that has arrived."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    counts: defaultdict[int, float] = defaultdict(float)  # the hub keeps several bars

    class Counter(tqdm):
        def update(self, n: float | None = 1) -> Any:
            counts[id(self)] += n or 0

    fetch = partial(snapshot_download, NAME, allow_patterns=WEIGHTS, tqdm_class=Counter)
    with ThreadPoolExecutor(1) as pool:
        folder = pool.submit(fetch, local_files_only=is_downloaded())
        while wait([folder], timeout=0.3).not_done:
            progress(max([0, *counts.values()]) / (MEGABYTES * 10**6))
    if folder.exception() or not (file := Path(folder.result(), WEIGHTS)).is_file():
        raise InputError(
            msg(
                "`{name}` is not on this machine, and huggingface.co did not send it. Check the "
                "connection, and try again.",
                name=NAME,
            )
        ) from folder.exception()
    return file


def gpt2_model(file: Path) -> Model:
    from safetensors.torch import load_file

    weights = {name.removeprefix("transformer."): w for name, w in load_file(file).items()}
    return Model(weights, LAYERS, HEADS, partial(F.gelu, approximate="tanh"))


def gpt2(texts: Sequence[str], progress: Callable[[float], object]) -> LanguageModel:
    """The texts in its own tokens, padded with its end token, as people do."""
    tokenizer = load_tokenizer("gpt2")
    rows = [tokenizer.encode(text) for text in texts]
    if (cells := len(rows) * max(map(len, rows))) > MOST_CELLS:
        raise InputError(
            msg(
                "In GPT-2's tokens this batch has {cells:,} cells, and the limit is {limit}. Use "
                "fewer or shorter prompts.",
                cells=cells,
                limit=MOST_CELLS,
            )
        )
    model = gpt2_model(download(progress))
    pieces = tokenizer.tokens(list(range(len(model.weights["wte.weight"]))))
    words = [text_of(piece).removeprefix(" ").replace("\n", "⏎") or " " for piece in pieces]
    tokens = tuple(tuple(words[n] for n in row) for row in rows)
    batch = Batch("tokens", tuple(map(tuple, rows)), tokens, tokenizer.pad_id, tokenizer.pad_token)
    prompts = [torch.tensor(row) for row in rows]
    return LanguageModel(batch, prompts, tokenizer.pad_id, model, None, words, is_trained=True)
