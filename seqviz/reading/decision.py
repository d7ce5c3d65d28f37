"""How a reading is shown to its user, and how they are asked when the evidence is split."""

import reprlib
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.limits import MAX_COLUMNS, excerpt

Taken = Callable[[int, int], bool]  # by row and column
PREVIEW_ROWS = 5


class Preview:
    """The first rows as they were given. Each cell is its text, and whether it was taken."""

    def __init__(self, names: Sequence[str], rows: Iterable[Sequence[Any]], took: Taken) -> None:
        self.names = names
        self.rows = [
            [
                ("" if cell is None else _text(cell), took(r, c))
                for c, cell in enumerate(row[:MAX_COLUMNS])
            ]
            for r, row in enumerate(islice(rows, PREVIEW_ROWS))
        ]


class Choice:
    """One way to read the input, and the arguments of `read` that ask for it."""

    def __init__(self, label: Message, **options: Any) -> None:
        self.label, self.options = label, options
        code = ", ".join(f"{name}={value!r}" for name, value in options.items())
        self.advice = msg("For {reading}, pass `{code}`.", reading=label, code=code)


WHOLE_LINES = Choice(msg("whole lines"), format="lines")


class Unsettled(InputError):
    """Other options would read this input, or with no `choices` they might."""

    choices: Sequence[Choice] = ()
    question: Message | None = None  # what the app says, where that is no toss-up
    preview: Preview | None = None
    columns: Sequence[str] = ()  # that can be chosen, if the preview does not show them all
    sheets: Sequence[str] = ()

    @classmethod
    def of(cls, error: InputError, **shown: Any) -> "Unsettled":
        unsettled = cls(error.message)
        vars(unsettled).update(vars(error), **shown)
        return unsettled


def toss_up(first: Choice, second: Choice) -> Unsettled:
    question = msg("This can be read in two ways. {a} {b}", a=first.advice, b=second.advice)
    return Unsettled.of(InputError(question), choices=(first, second))


def _text(cell: Any) -> str:
    return excerpt(cell if isinstance(cell, str) else reprlib.repr(cell), 80)
