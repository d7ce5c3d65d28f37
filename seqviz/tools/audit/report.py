"""What an audit found, as data and as text."""

import linecache
import math
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import fill
from typing import Any

from seqviz.messages import Message, msg
from seqviz.tools.audit.advice import ADVICE, NOT_FROM_PADDING, Advice
from seqviz.tools.audit.placing import Placing

WIDTH = 100
WHOLE_NUMBERS = range(100, 100_000)  # that read better without an exponent
PLACES_IN_BRIEF = 3
RETRAIN = msg(
    "A model that was trained with a leak has learned to use it. A fix changes its answers, so "
    "measure it again, and expect to train it again."
)


@dataclass(frozen=True)
class Leak:
    operation: str
    file: str
    line: int
    module: str | None  # as in `named_modules`
    rows: list[int]  # indices into the samples
    difference: float  # at this operation, once the leaks before it are mended
    kind: str
    model: str = field(default="", repr=False)  # the class of the outermost module
    fitted: Advice | None = field(default=None, repr=False)  # to this case, and not only its kind
    allowed: bool = False

    @property
    def advice(self) -> Advice:
        return self.fitted or ADVICE[self.kind]

    @property
    def cause(self) -> str:
        return str(self.advice.cause)

    @property
    def fix(self) -> str:
        """Empty where no fix is known to fit."""
        return str(self.advice.fix or "")

    @property
    def is_from_padding(self) -> bool:
        return self.kind not in NOT_FROM_PADDING

    @property
    def where(self) -> str:
        return f"{Path(self.file).name}:{self.line}"

    def to_dict(self) -> dict[str, Any]:
        names = ("operation", "file", "line", "module", "rows", "cause", "fix", "allowed")
        difference = self.difference if math.isfinite(self.difference) else None  # JSON has no NaN
        return {name: getattr(self, name) for name in names} | {"difference": difference}


@dataclass(frozen=True)
class Layer:
    """One row of the picture."""

    name: str
    errors: dict[int, list[float]]  # by sample: one for each position, or one once it is pooled
    is_pooled: bool
    leak: Leak | None  # the one that enters here
    line: int

    @property
    def worst(self) -> float:
        return max(max(each, default=0) for each in self.errors.values())


def amount(difference: float) -> str:
    if difference == math.inf:
        return "NaN or ∞"
    return f"{difference:.0f}" if round(difference) in WHOLE_NUMBERS else f"{difference:.2g}"


@dataclass(frozen=True, repr=False)
class Report:
    leaks: list[Leak]
    summary: Message
    notes: list[Message]
    layers: list[Layer]
    placing: Placing
    checked: Message | None = None  # what was compared, and what was not

    @property
    def ok(self) -> bool:
        return all(leak.allowed for leak in self.leaks)

    def __bool__(self) -> bool:
        """So that `assert report` cannot pass by mistake."""
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for `json.dumps`."""
        return {
            "ok": self.ok,
            "summary": str(self.summary),
            "leaks": [leak.to_dict() for leak in self.leaks],
            "notes": list(map(str, self.notes)),
            "checked": str(self.checked or ""),
        }

    def __repr__(self) -> str:
        """Short, because pytest cuts the middle out of a long one."""
        failing = (leak for leak in self.leaks if not leak.allowed)
        places = list(dict.fromkeys(f"{leak.where} {leak.operation}" for leak in failing))
        listed = ", ".join(places[:PLACES_IN_BRIEF]) + ", …" * (len(places) > PLACES_IN_BRIEF)
        return f"<{self.summary}{f' At {listed}. Print this report for the fixes.' * bool(places)}>"

    def __str__(self) -> str:
        alike: dict[object, list[Leak]] = {}
        for leak in self.leaks:
            key = leak.file, leak.line, leak.operation, leak.kind, leak.allowed
            alike.setdefault(key, []).append(leak)
        paragraphs = [fill(str(self.summary), WIDTH)]
        paragraphs += [_paragraph(n, leaks) for n, leaks in enumerate(alike.values(), 1)]
        ending = [fill(str(note), WIDTH) for note in self.notes]
        ending += [str(self.checked)] if self.checked else []
        return "\n\n".join(filter(None, (*paragraphs, "\n".join(ending))))


def _paragraph(number: int, leaks: list[Leak]) -> str:
    """Leaks on one line of code, as in each layer of a stack, are told once."""
    first, rows = leaks[0], sorted({row for leak in leaks for row in leak.rows})
    module = ".".join(filter(None, (first.model, first.module)))
    if len(leaks) > 1:
        module += f" and {len(leaks) - 1} more"
    harm = f"{'rows' if rows[1:] else 'row'} {', '.join(map(str, rows))}"
    harm += f"  by {amount(max(leak.difference for leak in leaks))}" + "  (allowed)" * first.allowed
    lines = ["  ".join(filter(None, (f"{number}. {first.where}", module, first.operation, harm)))]
    if code := linecache.getline(first.file, first.line).strip():
        lines.append(f"       {code}")
    for text in filter(None, (first.cause, first.fix and f"Fix: {first.fix}")):
        lines.append(
            fill(text, WIDTH, initial_indent="   ", subsequent_indent="   ", break_on_hyphens=False)
        )
    return "\n".join(lines)
