"""The Hugging Face tokenizers, each downloaded and built on first use."""

import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seqviz.batch import InputError
from seqviz.messages import msg

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

WAIT_SECONDS = 15.0
RETRY_SECONDS = 60.0


class TokenizerUnavailable(InputError):
    """The tokenizer is not on this machine and could not be downloaded."""


@dataclass(frozen=True)
class Subwords:
    compiled: "CompiledTokenizer"
    pad_token: str
    special_ids: list[int]  # [CLS] and [SEP], or none

    @property
    def pad_id(self) -> int:
        return self.compiled.token_to_id(self.pad_token) or 0

    def encode(self, piece: str) -> list[int]:
        return self.compiled.encode(piece, add_special_tokens=False).ids

    def tokens(self, ids: list[int]) -> list[str]:
        return self.compiled.decode_tokens(ids)


_attempts: dict[str, tuple[Future[Subwords], float]] = {}  # each with when it started
_lock = threading.Lock()


def load_tokenizer(name: str) -> Subwords:
    """Wait a short while for `name`. A slow download goes on, and serves a later call."""
    with _lock:
        result, started = _attempts.get(name, (None, 0.0))
        may_retry = time.monotonic() - started >= RETRY_SECONDS
        if result is None or (may_retry and result.done() and result.exception()):
            result, started = _attempts[name] = Future(), time.monotonic()
            threading.Thread(target=_download, args=(name, result), daemon=True).start()
    try:
        return result.result(max(0, started + WAIT_SECONDS - time.monotonic()))
    except Exception as error:  # the hub's client raises many kinds
        raise TokenizerUnavailable(
            msg(
                "The tokenizer `{name}` could not be downloaded from huggingface.co. "
                "Check the connection and try again in a minute, or split by words or characters.",
                name=name,
            )
        ) from error


def _download(name: str, result: Future[Subwords]) -> None:
    try:
        result.set_result(_build(name))
    except Exception as error:
        result.set_exception(error)


def _build(name: str) -> Subwords:
    from tokenizers import Tokenizer
    from tokenizers.normalizers import BertNormalizer

    is_gpt2 = name == "gpt2"
    repository = f"openai-community/{name}" if is_gpt2 else f"google-bert/{name}"
    try:
        tokenizer = Tokenizer.from_pretrained(repository, local_files_only=True)
    except OSError:
        tokenizer = Tokenizer.from_pretrained(repository)
    if name == "bert-base-chinese":
        # Its vocabulary has no capitals, so without this "NLP" is [UNK].
        tokenizer.normalizer = BertNormalizer(lowercase=True)
    tokenizer.padding = None
    tokenizer.truncation = None
    compiled = tokenizer.compile()
    return Subwords(compiled, "<|endoftext|>" if is_gpt2 else "[PAD]", compiled.encode("").ids)
