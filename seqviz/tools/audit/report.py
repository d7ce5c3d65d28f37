"""What an audit found, as data and as text."""

import linecache
import math
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import fill

from seqviz.messages import Message, msg
from seqviz.tools.audit.advice import ADVICE, NOT_FROM_PADDING
from seqviz.tools.audit.placing import Placing

WIDTH = 100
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

    @property
    def cause(self) -> str:
        return str(ADVICE[self.kind][0])

    @property
    def fix(self) -> str:
        return str(ADVICE[self.kind][1])

    @property
    def is_from_padding(self) -> bool:
        return self.kind not in NOT_FROM_PADDING

    @property
    def where(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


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
    return (
        f"{difference:.2g}"
        if difference < 100
        else "NaN or ∞"
        if difference == math.inf
        else f"{difference:.0f}"
    )


@dataclass(frozen=True, repr=False)
class Report:
    leaks: list[Leak]
    summary: Message
    notes: list[Message]
    layers: list[Layer]
    placing: Placing

    @property
    def ok(self) -> bool:
        return not self.leaks

    def __bool__(self) -> bool:
        """So that `assert report` cannot pass by mistake."""
        return self.ok

    def __repr__(self) -> str:
        """Short, because pytest cuts the middle out of a long one."""
        places = list(dict.fromkeys(f"{leak.where} {leak.operation}" for leak in self.leaks))
        listed = ", ".join(places[:3]) + ", …" * (len(places) > 3)
        return f"<{self.summary}{f' At {listed}. Print this report for the fixes.' * bool(places)}>"

    def __str__(self) -> str:
        paragraphs = [str(self.summary)]
        alike: dict[object, list[Leak]] = {}
        for leak in self.leaks:
            alike.setdefault((leak.file, leak.line, leak.operation, leak.kind), []).append(leak)
        paragraphs += [_paragraph(n, leaks) for n, leaks in enumerate(alike.values(), 1)]
        paragraphs += ["\n".join(fill(str(note), WIDTH) for note in self.notes)] * bool(self.notes)
        return "\n\n".join(paragraphs)


def _paragraph(number: int, leaks: list[Leak]) -> str:
    """Leaks on one line of code, as in each layer of a stack, are told once."""
    first, rows = leaks[0], sorted({row for leak in leaks for row in leak.rows})
    module = ".".join(filter(None, (first.model, first.module)))
    if len(leaks) > 1:
        module += f" and {len(leaks) - 1} more"
    harm = f"{'rows' if rows[1:] else 'row'} {', '.join(map(str, rows))}"
    harm += f"  by {amount(max(leak.difference for leak in leaks))}"
    lines = ["  ".join(filter(None, (f"{number}. {first.where}", module, first.operation, harm)))]
    if code := linecache.getline(first.file, first.line).strip():
        lines.append(f"       {code}")
    for text in (first.cause, f"Fix: {first.fix}"):
        lines.append(
            fill(text, WIDTH, initial_indent="   ", subsequent_indent="   ", break_on_hyphens=False)
        )
    return "\n".join(lines)


def summary_of(differences: dict[int, float], samples: int, leaks: list[Leak]) -> Message:
    if not leaks:
        return msg("Each of the {n} samples gets the same output in the batch as alone.", n=samples)
    if differences:
        return msg(
            "Batching changes the output of {harmed} of {n} samples, by up to {amount}.",
            harmed=len(differences),
            n=samples,
            amount=amount(max(differences.values())),
        )
    if any(leak.kind != "batch_norm" for leak in leaks):
        return msg(
            "A loss or a metric of the batch is not what its {n} samples give alone.", n=samples
        )
    return msg(
        "Padding gets into the statistics that all {n} samples are normalised by.", n=samples
    )
