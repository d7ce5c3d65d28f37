"""Numbers as people write them, and the checks that they must pass."""

import re
from collections.abc import Iterable

from seqviz.batch import MAX_FLOAT, MAX_INTEGER, InputError
from seqviz.messages import msg
from seqviz.reading.limits import MAX_LENGTH, excerpt

Number = int | float

NUMBER = r"[-+−]?+(?:(?:\d++(?:\.\d*+)?+|\.\d++)(?:[eE][-+]?+\d++)?+|(?i:nan|inf(?:inity)?+))"
_GAP = r"[\s,;，；、]"
_ONE = re.compile(NUMBER)
_MANY = re.compile(rf"{_GAP}*+(?:{NUMBER}(?:{_GAP}++|\Z))*+")
_MAY_BE_UNUSABLE = re.compile(r"[eEnN]|(?<![\d.])\d{16}")


def is_number(text: str) -> bool:
    return _ONE.fullmatch(text) is not None


def is_numbers(text: str) -> bool:
    """Whether `text` holds only numbers and the gaps between them."""
    return _MANY.fullmatch(text) is not None


def split_numerals(text: str) -> list[str]:
    for gap in ",;，；、":
        text = text.replace(gap, " ")
    return text.split()


def to_number(numeral: str) -> Number:
    numeral = numeral.replace("−", "-")
    # `int` refuses thousands of digits; as a float, such a number is refused by our own check.
    is_integer = len(numeral) < 100 and numeral.lstrip("+-").isdecimal()
    return int(numeral) if is_integer else float(numeral)


def split_numbers(text: str) -> list[Number]:
    return [to_number(numeral) for numeral in split_numerals(text)]


def check_numerals(text: str, line: int) -> None:
    if _MAY_BE_UNUSABLE.search(text):
        check_numbers(split_numbers(text), line)


def check_numbers(numbers: Iterable[Number], line: int) -> None:
    for number in numbers:
        if not abs(number) <= (MAX_INTEGER if isinstance(number, int) else MAX_FLOAT):
            raise InputError(
                msg(
                    "Line {line} holds `{number}`, which is too large or not finite. "
                    "Numbers must lie within ±{limit:g}.",
                    line=line,
                    number=excerpt(str(number)),
                    limit=MAX_FLOAT,
                )
            )


def is_length(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= MAX_LENGTH and value == int(value)


def to_length(value: Number, line: int) -> int:
    if not is_length(value):
        raise InputError(
            msg(
                "Line {line} holds `{value}`, but a length is a whole number from 0 to {limit:,}.",
                line=line,
                value=excerpt(str(value)),
                limit=MAX_LENGTH,
            )
        )
    return int(value)
