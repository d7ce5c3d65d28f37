"""Which column of a table, or key of a record, holds the sequences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

from seqviz.messages import Message, msg
from seqviz.reading.limits import excerpt
from seqviz.reading.names import find_column, role
from seqviz.reading.options import Options
from seqviz.reading.tables.cells import is_list, is_missing, is_numeric
from seqviz.reading.units import has_cjk

Kind = Literal["text", "list", "number", "empty"]

_IDENTIFIER = re.compile(r"\S*[\d/\\_]\S*|[\d/:. T-]+")  # paths, keys and dates


@dataclass(frozen=True)
class Column:
    name: str
    sample: Sequence[Any]
    kind: Kind
    size: float  # the mean number of words or items in a cell
    chars: float
    is_identifier: bool
    is_repetitive: bool  # as labels are

    @classmethod
    def of(cls, name: str, sample: Sequence[Any]) -> "Column":
        values = [v for v in sample if isinstance(v, str | list | int | float) and v != ""]
        texts = [value[:2000] for value in values if isinstance(value, str)]
        present = [v for v in values if not (isinstance(v, str) and is_missing(v))]
        kinds: list[Kind] = list(map(_kind, present)) or ["text" if values else "empty"]
        kind = max(kinds, key=lambda kind: (kinds.count(kind), kind == "text"))
        sizes = [len(v) if isinstance(v, list) else _words(str(v)[:2000]) for v in values]
        is_identifier = kind == "text" and all(map(_IDENTIFIER.fullmatch, texts))
        is_identifier = is_identifier and not any("," in text or has_cjk(text) for text in texts)
        size, chars = fmean(sizes or [0]), fmean(map(len, texts or [""]))
        return cls(
            name, sample, kind, size, chars, is_identifier, len(set(texts)) <= len(texts) / 2
        )

    @property
    def role(self) -> str | None:
        return role(self.name)

    @property
    def rank(self) -> tuple[int, float, float]:
        """Higher for a likelier column. From `LIKELY` up, it beats a row of numbers."""
        return self._priority(), self.size, self.chars

    def _priority(self) -> int:
        if self.kind == "empty":  # an error about `text` beats reading the labels instead
            return 2 if self.role in ("sequence", "lengths", "duration") else -1
        if self.kind == "number":
            # In a speech manifest it is the audio that is long, not the transcript.
            is_audio = self.role == "duration" or (
                self.role == "lengths" and "frames" in self.name.lower()
            )
            return 9 if is_audio else {"lengths": 6, "other": 0}.get(self.role or "", 2)
        if self.role in ("other", "mask") or (self.is_identifier and self.role != "sequence"):
            return 1
        if self.role == "sequence":
            return 8 if self.kind == "list" else 7
        if self.size >= 2.5 or self.kind == "list":
            return LIKELY
        return 3 if self.is_repetitive else 4


LIKELY = 5


def choose_column(columns: Sequence[Column], options: Options) -> tuple[int, list[Message]]:
    """The one asked for, or else the likeliest, with a remark where another could be meant."""
    index, remarks = find_column([column.name for column in columns], options.column)
    if index is not None:
        return index, []
    best = max(columns, key=lambda c: (options.format == "lengths" and c.kind == "number", c.rank))
    if not remarks and sum(c.rank[0] >= min(LIKELY, best.rank[0]) for c in columns) > 1:
        name = excerpt(best.name)
        remarks.append(msg("Several columns could be meant; `{name}` is read.", name=name))
    return columns.index(best), remarks


def _kind(value: Any) -> Kind:
    if isinstance(value, str):
        return "number" if is_numeric(value) else "list" if is_list(value) else "text"
    return "list" if isinstance(value, list) else "number"


def _words(text: str) -> float:
    return len(text) / 1.5 if has_cjk(text) else len(text.split())
