"""The Hugging Face tokenizers, each downloaded and built on first use."""

import threading
import time
from collections.abc import Iterable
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
    opening: list[int]  # the special tokens around every sequence
    closing: list[int]

    @property
    def pad_id(self) -> int:
        return self.compiled.token_to_id(self.pad_token) or 0

    def count(self, piece: str) -> int:
        return len(self.compiled.encode(piece, add_special_tokens=False))

    def ids(self, pieces: Iterable[str], limit: int | None = None) -> list[int]:
        ids = list(self.opening)
        for piece in pieces:
            ids += self.compiled.encode(piece, add_special_tokens=False).ids
            if limit is not None and len(ids) >= limit:
                break
        return (ids + self.closing)[:limit]

    def tokens(self, ids: list[int]) -> list[str]:
        return self.compiled.decode_tokens(ids)


@dataclass
class _Attempt:
    result: Future[Subwords]
    started: float


_attempts: dict[str, _Attempt] = {}
_lock = threading.Lock()


def load_tokenizer(name: str) -> Subwords:
    """Wait a short while for `name`. A slow download goes on, and serves a later call."""
    with _lock:
        attempt = _attempts.get(name)
        if attempt is None or _is_worth_retrying(attempt):
            attempt = _attempts[name] = _Attempt(Future(), time.monotonic())
            threading.Thread(target=_run, args=(name, attempt.result), daemon=True).start()
    try:
        return attempt.result.result(max(0, attempt.started + WAIT_SECONDS - time.monotonic()))
    except Exception as error:  # the hub's client raises many kinds
        raise TokenizerUnavailable(
            msg(
                "The tokenizer `{name}` could not be downloaded from huggingface.co. "
                "Check the connection and try again in a minute, or split by words or characters.",
                name=name,
            )
        ) from error


def _is_worth_retrying(attempt: _Attempt) -> bool:
    has_failed = attempt.result.done() and attempt.result.exception() is not None
    return has_failed and time.monotonic() - attempt.started >= RETRY_SECONDS


def _run(name: str, result: Future[Subwords]) -> None:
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
    special = compiled.encode("").ids
    return Subwords(compiled, "<|endoftext|>" if is_gpt2 else "[PAD]", special[:1], special[1:])
