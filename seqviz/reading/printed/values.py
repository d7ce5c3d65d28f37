"""What parsed text is made of, what the calls in it stand for, and what cannot be a step."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import bad_value
from seqviz.reading.numerals import is_number, to_number

WRAPPERS = r"(?:\w*[tT]ensor|(?:as|nd)?array|Array|from_numpy|Variable|Parameter|BatchEncoding)"
_WRAPPER = re.compile(rf"{WRAPPERS}|list|tuple|stack|pad_sequence|pack_sequence")
_SCALAR = re.compile(r"(?:u?int|float|bool|str)\d*_?")
_FILLED = frozenset({"rand", "randn", "ones", "zeros", "empty"})
_PACKED_FIELDS = ("data", "batch_sizes", "sorted_indices", "unsorted_indices")


class Array(list[Any]):
    """A list, tuple or tensor. `...` in it stands for values that printing hid."""

    # A paste can hold a quarter of a million of these; a `__dict__` each would triple its cost.
    __slots__ = ("is_tensor", "is_tuple", "line")

    def __init__(self, items: Iterable[Any] = (), line: int = 1) -> None:
        super().__init__(items)
        self.line, self.is_tensor, self.is_tuple = line, False, False


class Record(dict[str, Any]):
    line = 1


@dataclass(frozen=True)
class Shape:
    """A tensor of which only the size is known."""

    sizes: tuple[int, ...]
    line: int


@dataclass(frozen=True)
class Packed:
    fields: dict[str, Any]
    line: int


@dataclass(frozen=True)
class Expression:
    """Code whose value only running it would tell."""

    text: str
    line: int

    def error(self) -> InputError:
        wanted = msg("a value: code is never run. Quote a word, or paste what `print` gives")
        return bad_value(self.line, self.text, wanted)


def apply_call(name: str, arguments: Array, keywords: Record, line: int) -> Any:
    function = name.rpartition(".")[2]
    first = arguments[0] if arguments else keywords.get("data")
    if function == "PackedSequence":
        return Packed(dict(zip(_PACKED_FIELDS, arguments, strict=False)) | keywords, line)
    if function == "NestedTensor":  # a jagged one prints no values
        return {key: keywords[key] for key in ("lengths", "offsets") if keywords.get(key)}
    if function == "dict" and not arguments:
        return keywords
    value: Any = None
    if function == "Size" or function in _FILLED:
        value = _shape(first if isinstance(first, Array) else arguments, line)
    elif _SCALAR.fullmatch(function):
        value = _scalar(function, first)
    elif _WRAPPER.fullmatch(function):
        value = _wrapped(function, first, keywords, line)
    return Expression(f"{name}(…)", line) if value is None else value


def _shape(sizes: Any, line: int) -> Shape | None:
    return Shape(tuple(sizes), line) if sizes and is_integers(sizes) else None


def _scalar(function: str, value: Any) -> Any:
    if isinstance(value, str) and "str" not in function and is_number(value):
        return to_number(value)
    return value if isinstance(value, int | float | str) else None


def _wrapped(function: str, value: Any, keywords: Record, line: int) -> Any:
    if not (isinstance(value, Array) and re.fullmatch(WRAPPERS, function)):
        return value
    value.is_tensor = "nested" not in function  # its rows are not padded
    is_hidden = depth(value) == 1 and is_elided(value)  # NumPy then prints the shape
    return (is_hidden and _shape(keywords.get("shape"), line)) or value


def depth(value: Any) -> int:
    """The number of axes, going by the first item that has any."""
    if not isinstance(value, list):
        return 0
    for item in value:
        if item is not ... and item != []:
            return 1 + depth(item)
    return 2 if [] in value else 1


def is_elided(value: Any) -> bool:
    return value is ... or (isinstance(value, list) and any(map(is_elided, value)))


def first_expression(value: Any) -> Expression | None:
    if isinstance(value, list):
        nested = (first_expression(item) for item in value if isinstance(item, list | Expression))
        return next(filter(None, nested), None)
    return value if isinstance(value, Expression) else None


def is_integers(value: Any) -> bool:
    return isinstance(value, list) and all(type(item) is int for item in value)


def not_steps(items: Iterable[Any], line: int) -> InputError:
    for item in items:
        if isinstance(item, Expression):
            return item.error()
        if item is None:
            return bad_value(line, None, msg("a value"))
        if item is ...:
            wanted = msg("the values that it hides. Paste the lengths, or `print(x.tolist())`")
            return bad_value(line, "...", wanted)
    kinds = msg("Each sequence is a list, and all hold tokens, all numbers or all frames.")
    return InputError(msg("Line {line} mixes kinds of values. {kinds}", line=line, kinds=kinds))
