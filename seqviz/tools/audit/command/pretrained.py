"""Loads a model with its own tokenizer or feature extractor. Code in its repository never runs."""

from pathlib import Path
from typing import Any

import torch
import transformers

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.command.subject import TEXT, Subject, input_name_of

SENTENCES = (
    "The film was great.",
    "Nobody on the night train could say why it had stopped between two stations, or for how long.",
    "She read the letter twice and put it away.",
    "It rained all week, so we stayed in and played cards by the stove.",
)
SECONDS = (1.0, 2.5, 1.6)
LOUDNESS = 0.1
# Said outright: left open, transformers asks on the terminal whether to run it.
_NO_REMOTE_CODE = {"trust_remote_code": False}


def config_of(name: str, may_be_a_type: bool = False) -> Any:
    if may_be_a_type and name in transformers.CONFIG_MAPPING and not Path(name).exists():
        return transformers.CONFIG_MAPPING[name]()
    settings, _ = transformers.PretrainedConfig.get_config_dict(name)
    # Such a model may borrow a known type's name, and that class would be another model.
    if any(key.startswith("AutoModel") for key in settings.get("auto_map", ())):
        known = (getattr(transformers, each, None) for each in settings.get("architectures") or ())
        if not any(known):
            raise InputError(
                msg(
                    "This model needs code from its own repository, which `seqviz audit` never "
                    "runs. If you trust it, load it yourself and call `seqviz.audit`."
                )
            )
    return transformers.AutoConfig.from_pretrained(name, **_NO_REMOTE_CODE)


def class_of(config: Any) -> Any:
    """The one that it was saved from, with its head; or else the bare model."""
    for name in config.architectures or ():
        kind = getattr(transformers, name, None)
        if isinstance(kind, type) and issubclass(kind, transformers.PreTrainedModel):
            return kind
    kind = transformers.MODEL_MAPPING[type(config)]
    return kind[0] if isinstance(kind, tuple) else kind


def load(name: str) -> Subject:
    kind = class_of(config_of(name))
    is_text = input_name_of(kind) == TEXT
    model = kind.from_pretrained(name, **_NO_REMOTE_CODE).eval()
    return _with_text(model, name) if is_text else _with_sound(model, name)


def _with_text(model: Any, name: str) -> Subject:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **_NO_REMOTE_CODE)
    if tokenizer.pad_token is None:  # as GPT-2's; this is what its users do
        tokenizer.pad_token = tokenizer.eos_token or tokenizer.unk_token
    if getattr(model.config, "pad_token_id", None) is None:
        model.config.pad_token_id = tokenizer.pad_token_id
    words = set(tokenizer(SENTENCES[1])["input_ids"]) - set(tokenizer.all_special_ids)
    if not words:  # transformers makes an empty tokenizer for a folder without one
        raise InputError(msg("No tokenizer was found with this model. `--tiny` needs none."))

    def pad(side: str, texts: list[str]) -> dict[str, Any]:
        tokenizer.padding_side = side
        return dict(tokenizer(texts, padding=True, return_attention_mask=True, return_tensors="pt"))

    return Subject(model, SENTENCES, pad)


def _with_sound(model: Any, name: str) -> Subject:
    extractor = transformers.AutoFeatureExtractor.from_pretrained(name, **_NO_REMOTE_CODE)
    rate, generator = extractor.sampling_rate, torch.Generator().manual_seed(0)
    clips = [(LOUDNESS * torch.randn(int(s * rate), generator=generator)).numpy() for s in SECONDS]
    has_window = hasattr(extractor, "chunk_length")  # Whisper takes 30 s, and nothing else

    def pad(side: str, sounds: list[Any]) -> dict[str, Any]:
        extractor.padding_side = side
        padding = "max_length" if has_window else True
        batch = extractor(
            sounds,
            sampling_rate=rate,
            padding=padding,
            return_attention_mask=True,
            return_tensors="pt",
        )
        return dict(batch.to(model.dtype))

    return Subject(model, clips, pad)
