"""The Hugging Face tokenizers, each downloaded and built on first use."""

import threading
import time
from concurrent.futures import Future
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg

TOKENIZERS = ("bert-base-uncased", "bert-base-multilingual-cased", "bert-base-chinese", "gpt2")
WAIT_SECONDS = 15.0
RETRY_SECONDS = 60.0
_PAD_TOKENS = ("[PAD]", "<pad>", "<|endoftext|>", "</s>")


class TokenizerUnavailable(InputError):
    """The tokenizer could not be downloaded, or not be built from what was."""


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


def is_loaded(name: str) -> bool:
    result, _ = _attempts.get(name, (None, 0.0))
    return result is not None and result.done() and not result.exception()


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
        raise TokenizerUnavailable(_cause(name, error, result.done())) from error


def _cause(name: str, error: Exception, has_ended: bool) -> Message:
    from huggingface_hub import errors

    if not has_ended:
        return msg("The tokenizer `{name}` is still downloading. Try again in a moment.", name=name)
    if isinstance(error, errors.LocalEntryNotFoundError):
        return msg(
            "The tokenizer `{name}` is not on this machine, and huggingface.co did not send it. "
            "Check the connection and try again in a minute, or split by words or characters.",
            name=name,
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return msg(
            "huggingface.co has no model `{name}` that is open to you. Check the name, and log "
            "in if it is private or gated.",
            name=name,
        )
    if isinstance(error, errors.EntryNotFoundError):
        return msg(
            "`{name}` has no `tokenizer.json`. Load it with `transformers`, and pass the tokenizer "
            "itself as `unit`.",
            name=name,
        )
    reason = f"{type(error).__name__}: {error}"[:200]
    return msg("The tokenizer `{name}` could not be loaded: `{reason}`", name=name, reason=reason)


def _download(name: str, result: Future[Subwords]) -> None:
    try:
        result.set_result(_build(name))
    except Exception as error:
        result.set_exception(error)


def _build(name: str) -> Subwords:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tokenizers import Tokenizer

    owner = "openai-community" if name == "gpt2" else "google-bert"
    repository = f"{owner}/{name}" if name in TOKENIZERS else name
    path = try_to_load_from_cache(repository, "tokenizer.json")
    if not isinstance(path, str):
        path = hf_hub_download(repository, "tokenizer.json")
    return _compiled(Tokenizer.from_file(path))


def _compiled(tokenizer: Any) -> Subwords:
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return Subwords(tokenizer.compile())
    # Before tokenizers 1.0, which is where `transformers` holds it.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Subwords(tokenizer)
