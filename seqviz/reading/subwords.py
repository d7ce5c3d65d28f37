"""The Hugging Face tokenizers, each downloaded and built on first use."""

import threading
import time
from concurrent.futures import Future
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.options import TOKENIZERS

WAIT_SECONDS = 15.0
RETRY_SECONDS = 60.0
_PAD_TOKENS = ("[PAD]", "<pad>", "<|endoftext|>", "</s>")


class TokenizerUnavailable(InputError):
    """The tokenizer is not on this machine and could not be downloaded."""


class Subwords:
    """A compiled tokenizer of `tokenizers`, or one of `transformers`, in one form."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._token = getattr(tokenizer, "convert_ids_to_tokens", None) or tokenizer.id_to_token
        to_id = getattr(tokenizer, "convert_tokens_to_ids", None) or tokenizer.token_to_id
        names = [getattr(tokenizer, name, None) for name in ("pad_token", "eos_token")]
        known = (name for name in [*names, *_PAD_TOKENS] if name and to_id(name) is not None)
        self.pad_token: str = next(known, "<pad>")
        self.pad_id: int = to_id(self.pad_token) or 0
        bare, whole = self.encode("a"), self.encode("a", add_special_tokens=True)
        start = whole.index(bare[0]) if bare else 0
        self.before, self.after = whole[:start], whole[start + len(bare) :]  # [CLS] and [SEP]

    def encode(self, piece: str, add_special_tokens: bool = False) -> list[int]:
        encoded = self._tokenizer.encode(piece, add_special_tokens=add_special_tokens)
        return list(getattr(encoded, "ids", encoded))

    def tokens(self, ids: list[int]) -> list[str]:
        return list(map(self._token, ids))


_attempts: dict[str, tuple[Future[Subwords], float]] = {}  # each with when it started
_lock = threading.Lock()


def load_tokenizer(name: Any) -> Subwords:
    """Wait a short while for `name`. A slow download goes on, and serves a later call."""
    if not isinstance(name, str):  # the user's own tokenizer, which is left as it is
        return (
            _compiled(name.from_str(name.to_str())) if hasattr(name, "to_str") else Subwords(name)
        )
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
                "Check its name and the connection and try again in a minute, or split by words "
                "or characters.",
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

    owner = "openai-community" if name == "gpt2" else "google-bert"
    repository = f"{owner}/{name}" if name in TOKENIZERS else name
    try:
        tokenizer = Tokenizer.from_pretrained(repository, local_files_only=True)
    except OSError:
        tokenizer = Tokenizer.from_pretrained(repository)
    if name == "bert-base-chinese":
        # Its vocabulary has no capitals, so without this "NLP" is [UNK].
        tokenizer.normalizer = BertNormalizer(lowercase=True)
    return _compiled(tokenizer)


def _compiled(tokenizer: Any) -> Subwords:
    tokenizer.padding = tokenizer.truncation = None
    return Subwords(tokenizer.compile())
