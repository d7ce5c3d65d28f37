"""A Hugging Face model with samples for it, and the way to pad them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.report import Report
from seqviz.tools.audit.run import run_audit

TEXT, WAVEFORM, FEATURES = "input_ids", "input_values", "input_features"
TARGET = (5, 6, 7, 8, 9, 8, 7, 6)  # a decoder gets two or more of these, padded on the right


@dataclass(frozen=True)
class Subject:
    model: Any
    samples: Sequence[Any]
    pad: Callable[[str, list[Any]], dict[str, Any]]  # on a side

    def collate(self, side: str, samples: list[Any]) -> dict[str, Any]:
        batch, parameters = self.pad(side, samples), signature(self.model.forward).parameters
        if "padding_mask" in parameters and "attention_mask" not in parameters:  # as codecs call it
            batch["padding_mask"] = batch.pop("attention_mask", batch.get("padding_mask"))
        if "decoder_input_ids" in parameters:
            targets = [
                torch.tensor(TARGET[: 2 + len(each) % (len(TARGET) - 1)]) for each in samples
            ]
            batch["decoder_input_ids"] = ids = pad_sequence(targets, batch_first=True)
            if "decoder_attention_mask" in parameters:
                batch["decoder_attention_mask"] = (ids != 0).long()
        if "state" in parameters:  # RWKV's cache is a plain list, and would be taken for an output
            batch["use_cache"] = False
        takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
        return {key: item for key, item in batch.items() if takes_any or key in parameters}

    def audit(self, side: str, shows_progress: bool = False) -> Report:
        collate = partial(self.collate, side)
        return run_audit(self.model, self.samples, collate, shows_progress=shows_progress)


def input_name_of(kind: Any) -> str:
    """Of a model's class. Many leave `main_input_name` at its default, whatever they take."""
    parameters = [name for name in signature(kind.forward).parameters if name != "self"]
    name = kind.main_input_name if kind.main_input_name in parameters else parameters[0]
    if name not in (TEXT, WAVEFORM, FEATURES):
        raise InputError(
            msg(
                "{kind} takes `{name}`, and this command makes only text and sound. Call "
                "`seqviz.audit` with your own samples.",
                kind=kind.__name__,
                name=name,
            )
        )
    return str(name)
