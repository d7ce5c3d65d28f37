"""What a user can override. The keys go into share links, so they never change."""

import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from seqviz.batch import MAX_INTEGER, InputError
from seqviz.messages import Message, msg, verbatim
from seqviz.reading.limits import excerpt

FORMATS: dict[str, Message] = {
    "lines": msg("One sequence per line"),
    "python": msg("Python or printed tensors"),
    "lengths": msg("Lengths"),
    "sequence": msg("A single sequence"),
    "table": msg("One column of a table"),
    "rows": msg("Table with a numeric sequence per row"),
    "json": verbatim("JSON / JSON Lines"),
    "conll": verbatim("CoNLL"),
    "fasta": verbatim("FASTA"),
}

TOKENIZERS = ("bert-base-uncased", "bert-base-multilingual-cased", "bert-base-chinese", "gpt2")

UNITS: dict[str, Message] = {
    "word": msg("Words"),
    "word_punct": msg("Words and punctuation"),
    "char": msg("Characters"),
    "cjk": msg("Chinese characters and whole words"),
    "number": msg("Numbers"),
    **{name: verbatim(name) for name in TOKENIZERS},
}

MAX_FRAME_RATE = 1_000_000
_TOKENIZER_NAME = re.compile(r"\w[\w.]*[-/][\w./-]+|[a-z]+\d+")  # and no misspelt unit
_TOKENIZER_METHODS = ("to_str", "id_to_token", "convert_ids_to_tokens")


@dataclass(frozen=True)
class Options:
    """`None` means "guess". An option that does not apply to the input is ignored."""

    format: str | None = None
    column: str | int | None = None  # a name, or an index from 0
    header: bool | None = None
    unit: Any = None  # a key of UNITS; in the library, also any tokenizer or its name
    batch_first: bool | None = None
    padding_value: int | float | None = None
    frame_rate: int | float | None = None  # frames per second, for durations

    def __post_init__(self) -> None:
        is_name = isinstance(self.unit, str) and _TOKENIZER_NAME.fullmatch(self.unit)
        is_tokenizer = is_name or any(hasattr(self.unit, name) for name in _TOKENIZER_METHODS)
        for name, keys in (("format", FORMATS), ("unit", UNITS))[: 1 if is_tokenizer else 2]:
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value in keys):
                raise _invalid(name, value, msg("one of {keys}", keys=", ".join(keys)))
        for name in ("header", "batch_first"):
            if not isinstance(getattr(self, name), bool | None):
                raise _invalid(name, getattr(self, name), msg("`True` or `False`"))
        for name in ("column", "padding_value", "frame_rate"):
            value = getattr(self, name)
            if isinstance(value, Real) and not isinstance(value, bool):  # such as NumPy's scalars
                plain = int(value) if isinstance(value, Integral) else float(value)
                object.__setattr__(self, name, plain)
        column, pad, rate = self.column, self.padding_value, self.frame_rate
        if not (isinstance(column, str | None) or (type(column) is int and column >= 0)):
            raise _invalid("column", column, msg("a name or an index from 0"))
        if pad is not None and not _is_within(pad, -MAX_INTEGER, MAX_INTEGER):
            raise _invalid("padding_value", pad, msg("a finite number within ±2⁵³"))
        if rate is not None and not (rate and _is_within(rate, 0, MAX_FRAME_RATE)):
            wanted = msg("a number above 0 and up to {limit:,}", limit=MAX_FRAME_RATE)
            raise _invalid("frame_rate", rate, wanted)


def _is_within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _invalid(name: str, value: object, wanted: Message) -> InputError:
    # Python refuses to print an integer of thousands of digits.
    shown = "…" if isinstance(value, int) and value.bit_length() > 128 else excerpt(repr(value))
    return InputError(
        msg("`{name}` must be {wanted}, not `{value}`.", name=name, wanted=wanted, value=shown)
    )
