"""The built-in models, as source: what is shown is what is compiled and audited."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from textwrap import indent
from types import CodeType
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from seqviz.messages import Message, msg

_IMPORTS: dict[str, Any] = {
    "torch": torch,
    "nn": nn,
    "pack_padded_sequence": pack_padded_sequence,
    "pad_packed_sequence": pad_packed_sequence,
}


@dataclass(frozen=True)
class Stage:
    name: str
    code: str
    fixed: str = ""  # only for a stage that leaks
    kind: str = ""  # of its leak, as an audit names it
    output: str = "h"
    time: int | None = 1  # the output's axis of positions; None once it is pooled

    def text(self, fixes: Collection[str]) -> str:
        return self.fixed if self.name in fixes else self.code


@dataclass(frozen=True)
class Model:
    name: str
    title: Message
    parts: str
    stages: tuple[Stage, ...]

    @property
    def leaky(self) -> list[str]:
        return [stage.name for stage in self.stages if stage.fixed]

    @property
    def head(self) -> str:
        start = "def __init__(self, width):\n    super().__init__()\n"
        return f"class {self.name}(nn.Module):\n" + indent(
            start + indent(self.parts, "    "), "    "
        )

    def forward(self, fixes: Collection[str]) -> str:
        body = "\n".join(stage.text(fixes) for stage in self.stages)
        return indent(f"def forward(self, x, mask):\n{indent(body, '    ')}", "    ")


@cache
def compiled(model: Model, fixes: tuple[str, ...]) -> type[nn.Module]:
    """Only this file's own text is compiled, never a visitor's."""
    source = f"{model.head}\n{model.forward(fixes)}"
    names = dict(_IMPORTS)
    exec(compile(source, "<model>", "exec"), names)
    found: type[nn.Module] = names[model.name]
    return found


@cache
def _compiled_stage(text: str) -> CodeType:
    return compile(text.replace("return ", "h = "), "<stage>", "exec")


def run_stage(text: str, variables: dict[str, Any]) -> dict[str, Any]:
    """The variables after one stage's `text`. What it returns is `h`."""
    after = dict(variables)
    exec(_compiled_stage(text), _IMPORTS, after)
    return after


_CONV1 = Stage("conv1", "h = self.conv1(x.mT).tanh()", time=2)
_CONV2 = Stage(
    "conv2",
    "h = self.conv2(h).tanh()",
    "h = h * mask[:, None, :]\nh = self.conv2(h).tanh()",
    "convolution",
    time=2,
)
_CLASSIFY = Stage("classify", "return self.classify(h)", time=None)

MODELS = {
    "tagger": Model(
        "Tagger",
        msg("Tagger"),
        "self.conv1 = nn.Conv1d(width, 8, 3, padding=1)\n"
        "self.conv2 = nn.Conv1d(8, 8, 3, padding=1)\n"
        "self.lstm = nn.LSTM(8, 4, batch_first=True, bidirectional=True)\n"
        "self.tag = nn.Linear(8, 5)",
        (
            _CONV1,
            _CONV2,
            Stage(
                "lstm",
                "h, _ = self.lstm(h.mT)",
                "h = pack_padded_sequence(h.mT, mask.sum(1),\n"
                "    batch_first=True, enforce_sorted=False)\n"
                "h, _ = self.lstm(h)\n"
                "h, _ = pad_packed_sequence(h, batch_first=True)",
                "recurrence",
            ),
            Stage("tag", "return self.tag(h)"),
        ),
    ),
    "cnn": Model(
        "TextCNN",
        msg("Text CNN"),
        "self.conv1 = nn.Conv1d(width, 8, 3, padding=1)\n"
        "self.conv2 = nn.Conv1d(8, 8, 5, padding=2)\n"
        "self.classify = nn.Linear(8, 2)",
        (
            _CONV1,
            _CONV2,
            Stage(
                "max",
                "h = h.amax(2)",
                "h = h.masked_fill(~mask[:, None], -torch.inf)\nh = h.amax(2)",
                "max",
                time=None,
            ),
            _CLASSIFY,
        ),
    ),
    "encoder": Model(
        "Encoder",
        msg("Encoder with pooling"),
        "self.project = nn.Linear(width, 8)\n"
        "self.attend = nn.MultiheadAttention(8, 2, batch_first=True)\n"
        "self.feed = nn.Linear(8, 8)\n"
        "self.classify = nn.Linear(8, 2)",
        (
            Stage("project", "h = self.project(x)"),
            Stage(
                "attend",
                "a, _ = self.attend(h, h, h)",
                "a, _ = self.attend(h, h, h,\n    key_padding_mask=~mask)",
                "attention",
                output="a",
            ),
            Stage("feed", "h = self.feed(h + a).tanh()"),
            Stage(
                "mean",
                "h = h.mean(1)",
                "h = (h * mask[..., None]).sum(1)\nh = h / mask.sum(1, keepdim=True)",
                "mean",
                time=None,
            ),
            _CLASSIFY,
        ),
    ),
}
