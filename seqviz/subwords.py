"""The Hugging Face tokenizers, each downloaded and built on first use."""

import json
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg

# The app's own, with what their files say of padding, so that one cached file is enough offline.
_OFFERED = {
    "bert-base-uncased": ("google-bert", "[PAD]"),
    "bert-base-multilingual-cased": ("google-bert", "[PAD]"),
    "bert-base-chinese": ("google-bert", "[PAD]"),
    "gpt2": ("openai-community", "<|endoftext|>"),
}
TOKENIZERS = tuple(_OFFERED)
WAIT_SECONDS = 15.0
RETRY_SECONDS = 60.0
_USUAL_PAD_TOKENS = ("<pad>", "[PAD]", "<|endoftext|>", "</s>")
_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "config.json")

Token = str | int | None  # its text or its id


class TokenizerUnavailable(InputError):
    """The tokenizer could not be downloaded, or not be built from what was."""


class Subwords:
    """A compiled tokenizer of `tokenizers`, or one of `transformers`, in one form."""

    def __init__(self, tokenizer: Any, stated: Iterable[Token]) -> None:
        """`stated` is what may pad, the most binding first."""
        self._tokenizer = tokenizer
        self._token = getattr(tokenizer, "convert_ids_to_tokens", None) or tokenizer.id_to_token
        pad = next(self._known(stated), None)
        self.pad_token, self.pad_id = pad or next(self._known(_USUAL_PAD_TOKENS), ("<pad>", 0))
        guess = msg(
            "This tokenizer does not say what it pads with, so `{token}` (id {id}) is used.",
            token=self.pad_token,
            id=self.pad_id,
        )
        self.remarks = [] if pad else [guess]
        bare, whole = self.encode("a"), self.encode("a", add_special_tokens=True)
        start = whole.index(bare[0]) if bare else 0
        self.before, self.after = whole[:start], whole[start + len(bare) :]  # [CLS] and [SEP]

    def _known(self, tokens: Iterable[Token]) -> Iterator[tuple[str, int]]:
        own = self._tokenizer
        to_id = getattr(own, "convert_tokens_to_ids", None) or own.token_to_id
        for token in tokens:
            number = to_id(token) if isinstance(token, str) else token
            if number is None or number < 0:
                continue
            # For a text that it lacks, `transformers` gives the id of its unknown token.
            if (text := self._token(number)) and token in (text, number):
                yield text, number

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
        if hasattr(name, "to_str"):
            return _compiled(name.from_str(name.to_str()), [_own_padding(name)])
        return Subwords(name, [getattr(name, key, None) for key in ("pad_token", "eos_token")])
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
    from tokenizers import Tokenizer

    owner, pad_token = _OFFERED.get(name, (None, None))
    tokenizer = Tokenizer.from_file(_file(f"{owner}/{name}" if owner else name, "tokenizer.json"))
    return _compiled(tokenizer, [pad_token] if owner else _stated(name, _own_padding(tokenizer)))


def _file(repository: str, name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    path = try_to_load_from_cache(repository, name)
    return path if isinstance(path, str) else str(hf_hub_download(repository, name))


def _stated(repository: str, own_padding: Token) -> Iterator[Token]:
    """Its pad token, else its end token. Each file is fetched only if those before say nothing."""
    files = []
    for name in _SETTINGS:
        if name == "config.json":  # the model's, which counts for less
            yield own_padding
        files.append(settings := _settings(repository, name))
        yield _token_in(settings, "pad_token")
    yield from (_token_in(settings, "eos_token") for settings in files)


def _settings(repository: str, name: str) -> dict[str, Any]:
    from huggingface_hub import errors

    try:
        return dict(json.loads(Path(_file(repository, name)).read_bytes()))
    except errors.EntryNotFoundError:  # few repositories have all three
        return {}


def _token_in(settings: dict[str, Any], key: str) -> Token:
    token = settings.get(key) or settings.get(f"{key}_id")
    if isinstance(token, dict):
        token = token.get("content")
    return token[0] if token and isinstance(token, list) else token


def _own_padding(tokenizer: Any) -> Token:
    """What `tokenizer.json` itself says."""
    padding = tokenizer.padding
    return padding.get("pad_id") if isinstance(padding, dict) else getattr(padding, "pad_id", None)


def _compiled(tokenizer: Any, stated: Iterable[Token]) -> Subwords:
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return Subwords(tokenizer.compile(), stated)
    # Before tokenizers 1.0, which is where `transformers` holds it.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Subwords(tokenizer, stated)
