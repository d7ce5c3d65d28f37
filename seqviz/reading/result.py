"""What was read, and what was guessed on the way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seqviz.batch import Batch, Given, InputError, check_size
from seqviz.messages import Message, msg
from seqviz.reading.decision import Choice, Preview
from seqviz.reading.limits import MAX_SEQUENCES, check_count, nothing_to_read
from seqviz.reading.options import Options
from seqviz.subwords import Subwords


@dataclass(frozen=True, eq=False, repr=False)
class Rows(Sequence[list[Any]]):
    """A read-only list of lists. Each is kept as text, which takes a tenth of the memory."""

    texts: Sequence[str]
    steps: Callable[[str], Iterable[Any]]  # of one text; ids, where there is a tokenizer

    @property
    def tokenizer(self) -> Subwords | None:
        return getattr(self.steps, "tokenizer", None)

    def row(self, index: int, limit: int | None = None) -> list[Any]:
        steps = list(islice(self.steps(self.texts[index]), limit))
        return self.tokenizer.tokens(steps) if self.tokenizer else steps

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int | slice) -> list[Any]:
        chosen = range(len(self))[index]
        return self.row(chosen) if isinstance(chosen, int) else [self.row(n) for n in chosen]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple | Rows):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        rows = (self.row(index, 21) for index in range(min(len(self), 10)))
        shown = [repr(row) if len(row) <= 20 else f"{repr(row[:20])[:-1]}, ...]" for row in rows]
        if len(self) > len(shown):
            shown.append(f"... {len(self) - len(shown):,} more")
        return f"[{', '.join(shown)}]"


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """The result of `read`: see `lengths`, `sequences` and `notes`."""

    length_array: NDArray[np.int64]
    sequences: Rows | None  # None where only the lengths are known
    features: int | None = None  # the width of a frame
    resolved: Options = field(default_factory=Options)  # None where an option does not apply
    remarks: tuple[Message, ...] = ()
    columns: Sequence[str] = ()
    sheets: Sequence[str] = ()
    preview: Preview | None = None
    rivals: Sequence[Choice] = ()  # other readings that fit
    tags: Sequence[str] = ()  # for each sequence, its tokens' tags between tabs
    pasted: Mapping[str, Any] = field(default_factory=dict)  # printed tensors, by name

    @classmethod
    def of(cls, lengths: Iterable[int], rows: Rows | None, features: int | None = None) -> Self:
        array = np.fromiter(islice(lengths, MAX_SEQUENCES + 1), np.int64)
        if not len(array):
            raise nothing_to_read()
        check_count(len(array))
        array.flags.writeable = False  # a cached reading is shared
        return cls(array, rows, features)

    def explained(self, *remarks: Message, rivals: Iterable[Choice] = (), **found: Any) -> Self:
        """With an outer layer's remarks in front, and what it `found`: fields or options."""
        own = {name: found.pop(name) for name in vars(self).keys() & found.keys()}
        own |= {"remarks": (*remarks, *self.remarks), "rivals": (*rivals, *self.rivals)}
        return replace(self, resolved=replace(self.resolved, **found), **own)

    @cached_property
    def lengths(self) -> list[int]:
        return list(self.length_array.tolist())

    @property
    def notes(self) -> list[str]:
        return [str(note) for note in (*self.remarks, *(rival.advice for rival in self.rivals))]

    def batch(self, rows: Sequence[int], max_steps: int) -> Batch:
        """These rows, each cut to `max_steps`."""
        last = len(self.length_array) - 1
        for row in (row for row in rows if not 0 <= row <= last):
            raise InputError(msg("There is no sequence {n}: the last is {last}.", n=row, last=last))
        lengths = [min(int(self.length_array[row]), max_steps) for row in rows]
        if self.sequences is None:
            return Batch.of_lengths(lengths)
        check_size(lengths, self.features or 1)
        if tokenizer := self.sequences.tokenizer:
            texts, steps = self.sequences.texts, self.sequences.steps
            ids = tuple(tuple(islice(steps(texts[row]), max_steps)) for row in rows)
            tokens = tuple(tuple(tokenizer.tokens(list(row))) for row in ids)
            return Batch("tokens", ids, tokens, tokenizer.pad_id, tokenizer.pad_token)
        chosen = [self.sequences.row(row, max_steps) for row in rows]
        batch = Batch.of(chosen, self.resolved.padding_value or 0)
        tags = tuple(tuple(self.tags[row].split("\t")[:max_steps]) for row in rows if self.tags)
        ids = self.pasted.get(str(self.resolved.column), next(iter(self.pasted.values()), None))
        return replace(batch, tags=tags or None, given=Given.of(ids, self.pasted, batch))

    def __repr__(self) -> str:
        return f"<Reading: {len(self.length_array):,} sequences>"


def skipped(what: Message, line: int | None = None) -> list[Message]:
    """A remark on what was left out, from `line` on. `what` counts it, and may count none."""
    if not dict(what.arguments)["n"]:
        return []
    if line is None:
        return [msg("Skipped {what}.", what=what)]
    return [msg("Skipped {what}, starting at line {line}.", what=what, line=line)]
