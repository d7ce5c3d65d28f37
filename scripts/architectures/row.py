"""One architecture: the audit's verdict on each side, beside a plain comparison."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from seqviz.batch import InputError
from seqviz.tools.audit.command import pretrained, reason_of, tiny
from seqviz.tools.audit.command.subject import TEXT, Subject

SIDES = ("right", "left")
ROUNDING = 1e-4  # of the outputs' mean size


@dataclass
class Side:
    plain: float  # the largest difference, relative to the outputs' mean size
    verdict: str = "unknown"  # or "sound", or "leak"
    places: list[str] = field(default_factory=list)
    reason: str = ""

    @property
    def is_false(self) -> bool:
        return self.verdict == ("sound" if self.plain > ROUNDING else "leak")


@dataclass
class Row:
    name: str
    is_audio: bool = False
    sides: dict[str, Side] = field(default_factory=dict)
    reason: str = ""  # why it could not be built or run


def _outputs(subject: Subject, side: str, samples: list[Tensor]) -> dict[Any, Tensor]:
    """From a copy, because some models change their own settings for a short input."""
    torch.manual_seed(0)
    output = deepcopy(subject.model)(**subject.collate(side, samples))
    items = output.items() if hasattr(output, "items") else enumerate(output)
    return {key: t for key, t in items if torch.is_tensor(t) and t.ndim and len(t) == len(samples)}


def _difference(row: Tensor, own: Tensor, side: str, is_text: bool) -> float:
    """Frames of sound may start anywhere in their row, so there the best fit counts."""
    axes = [axis for axis in range(own.ndim) if own.shape[axis] != row.shape[axis]]
    room = min((row.shape[axis] - own.shape[axis] for axis in axes), default=0)
    starts = [0] if side == "right" else [room] if is_text else range(room + 1)
    differences = []
    for start in starts:
        part = row
        for axis in axes:
            part = part.narrow(axis, start, own.shape[axis])
        differences.append(float((part - own).abs().nan_to_num(torch.inf).max()))
    return min(differences) / (float(own.abs().mean()) or 1)


@torch.no_grad()
def plain_difference(subject: Subject, side: str) -> float:
    """Uses nothing of the audit: it runs the batch, and each sample alone."""
    together, found = _outputs(subject, side, list(subject.samples)), []
    is_text = not subject.samples[0].is_floating_point()
    for b, sample in enumerate(subject.samples):
        for key, own in _outputs(subject, side, [sample]).items():
            if not own.isfinite().all():
                raise ValueError("its output is NaN for a sample alone")
            if key in together:
                is_decoded = "encoder_last_hidden_state" in together and "encoder" not in key
                row, own_side = together[key][b].double(), "right" if is_decoded else side
                found.append(_difference(row, own[0].double(), own_side, is_text))
    return max(found)


def row_of(name: str) -> Row:
    try:
        subject = tiny.subject_of(pretrained.config_of(name, may_be_a_type=True))
        sides = {side: Side(plain_difference(subject, side)) for side in SIDES}
    except Exception as error:
        return Row(name, reason=reason_of(error))
    for side, found in sides.items():
        try:
            report = subject.audit(side)
        except InputError as error:
            found.reason = reason_of(error)
            continue
        found.verdict = "sound" if report.ok else "leak"
        places = (f"{Path(leak.file).name}:{leak.line} {leak.operation}" for leak in report.leaks)
        found.places = list(dict.fromkeys(places))
    return Row(name, TEXT not in subject.collate("right", list(subject.samples)), sides)
