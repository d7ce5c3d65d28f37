"""What a user can override. The keys go into share links, so they never change."""

import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from seqviz.batch import MAX_INTEGER, InputError
from seqviz.messages import Message, msg, verbatim
from seqviz.reading.limits import excerpt
from seqviz.subwords import TOKENIZERS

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

UNITS: dict[str, Message] = {
    "word": msg("Words"),
    "word_punct": msg("Words and punctuation"),
    "char": msg("Characters"),
    "cjk": msg("Chinese characters and whole words"),
    "number": msg("Numbers"),
    **{name: verbatim(name) for name in TOKENIZERS},
}

LAYOUTS = {True: msg("batch-first"), False: msg("time-major")}

MAX_FRAME_RATE = 1_000_000
_TOKENIZER_NAME = re.compile(r"\w[\w.]*[-/][\w./-]+|[a-z]+\d+")  # and no misspelt unit
_TOKENIZER_METHODS = ("to_str", "id_to_token", "convert_ids_to_tokens")


@dataclass(frozen=True)
class Options:
    """`None` means "guess". An option that cannot matter for the input gets a note."""

    format: str | None = None
    column: Any = None  # a name or an index from 0, or a tuple of them
    header: bool | None = None
    unit: Any = None  # a key of UNITS; in the library, also any tokenizer or its name
    batch_first: bool | None = None
    padding_value: int | float | None = None
    frame_rate: int | float | None = None  # frames per second, for durations
    group_by: Any = None  # as `column`; "" for no grouping
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        for name, given in vars(self).items():
            vars(self)[name] = value = given if name in ("format", "unit") else _plain(given)
            if value is not None and (wanted := _unmet(name, value)):
                # Python refuses to print an integer of thousands of digits.
                is_huge = isinstance(value, int) and value.bit_length() > 128
                shown = "…" if is_huge else excerpt(repr(value))
                raise InputError(msg("`{a}` must be {b}, not `{c}`.", a=name, b=wanted, c=shown))
        if self.column == "":  # the preview's menu, emptied
            vars(self)["column"] = None

    @property
    def named_columns(self) -> list[str | int]:
        """Those of `column` and of `group_by`."""
        given = (each for each in (self.column, self.group_by) if each not in (None, ""))
        return [key for each in given for key in (each if isinstance(each, tuple) else [each])]


def _unmet(name: str, value: Any) -> Message | None:
    """What an option must be, if it is not."""
    is_number = type(value) in (int, float)
    match name:
        case "format":
            is_met, wanted = _is_among(value, FORMATS), _one_of(FORMATS)
        case "unit":
            is_met, wanted = _is_among(value, UNITS) or _is_tokenizer(value), _one_of(UNITS)
        case "header" | "batch_first":
            is_met, wanted = isinstance(value, bool), msg("`True` or `False`")
        case "padding_value":
            is_met, wanted = is_number and abs(value) <= MAX_INTEGER, msg("a number within ±2⁵³")
        case "frame_rate":
            is_met = is_number and 0 < value <= MAX_FRAME_RATE
            wanted = msg("a number above 0 and up to {limit:,}", limit=MAX_FRAME_RATE)
        case _:
            each = value if isinstance(value, tuple) and name != "sheet" else [value]
            is_met, wanted = all(map(_is_name_or_index, each)), msg("a name or an index from 0")
    return None if is_met else wanted


def _is_among(value: Any, keys: dict[str, Message]) -> bool:
    return isinstance(value, str) and value in keys


def _one_of(keys: dict[str, Message]) -> Message:
    return msg("one of {keys}", keys=", ".join(keys))


def _is_tokenizer(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_TOKENIZER_NAME.fullmatch(value))
    return any(hasattr(value, method) for method in _TOKENIZER_METHODS)


def _is_name_or_index(key: Any) -> bool:
    return isinstance(key, str) or (type(key) is int and key >= 0)


def _plain(value: Any) -> Any:
    """NumPy's scalars as Python's, and a list as a tuple or as its only item."""
    if isinstance(value, list | tuple):
        return _plain(value[0]) if len(value) == 1 else tuple(map(_plain, value)) or None
    if isinstance(value, Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, Integral) else float(value)
    return value
