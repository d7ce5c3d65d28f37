"""Numbers as people and spreadsheets write them, and the checks that they must pass."""

import re
from collections.abc import Iterable, Sequence

from seqviz.batch import MAX_FLOAT, MAX_INTEGER
from seqviz.messages import msg
from seqviz.reading.limits import MAX_LENGTH, bad_value

Number = int | float

NUMBER = r"[-+−]?+(?:(?:\d++(?:\.\d*+)?+|\.\d++)(?:[eE][-+]?+\d++)?+|(?i:nan|inf(?:inity)?+))"
_GAP = r"[\s,;，；、]"
_ONE = re.compile(NUMBER)
_SHORT = re.compile(r"-?\d{1,14}(?:\.\d*)?")
_MANY = re.compile(rf"{_GAP}*+(?:{NUMBER}(?:{_GAP}++|\Z))*+")

# Only where a number is expected. In a column of text these are words.
_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "-", "–", "—", "?"})

_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([,.'’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_FULL_WIDTH = str.maketrans("．－＋", ".-+")
_ACCOUNTING = re.compile(r"\((\d+|\d[\d,]*\.\d+)\)|(\d[\d,.]*)-")  # (2.5) and 2.5- are negative
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eE][-+]?\d+)?")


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


def check_numbers(numbers: Sequence[Number], line: int) -> None:
    for number in numbers:
        if not abs(number) <= (MAX_INTEGER if isinstance(number, int) else MAX_FLOAT):
            raise bad_value(line, number, msg("a finite number within ±{limit:g}", limit=MAX_FLOAT))


def is_length(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= MAX_LENGTH and value == int(value)


def to_length(value: Number, line: int) -> int:
    if not is_length(value):
        wanted = msg("a length, a whole number from 0 to {limit:,}", limit=MAX_LENGTH)
        raise bad_value(line, value, wanted)
    return int(value)


class NumberStyle:
    """Tells 1,204 the count from 1,204 the decimal by the other cells of the table."""

    def __init__(self, sample: Iterable[str]) -> None:
        with_comma = [cell for cell in sample if "," in cell and is_numeric(cell)]
        self.has_decimal_commas = any(
            not (grouped := _GROUPED.fullmatch(cell)) or grouped[1] != "," for cell in with_comma
        )
        decimal = msg("Commas in numbers are read as decimal points.")
        thousands = msg("Commas in numbers are read as marking thousands.")
        self.remarks = [decimal if self.has_decimal_commas else thousands] if with_comma else []

    def number(self, value: object, line: int) -> Number:
        if _SHORT.fullmatch(cell := str(value)):  # most cells, and far quicker
            return float(cell) if "." in cell else int(cell)
        cell = _with_plain_signs(cell)
        if not is_number(cell):
            is_decimal, grouped = _DECIMAL_COMMA.fullmatch(cell), _GROUPED.fullmatch(cell)
            if grouped and not (is_decimal and self.has_decimal_commas):
                cell = cell.replace(grouped[1], "")
            elif not is_decimal:
                wanted = msg("a number. Correct it, or choose another column or header")
                raise bad_value(line, cell, wanted)
        check_numbers([number := to_number(cell.replace(",", "."))], line)
        return number


def _with_plain_signs(cell: str) -> str:
    if cell.endswith((")", "-")) and (negative := _ACCOUNTING.fullmatch(cell)):
        return "-" + (negative[1] or negative[2])
    return cell if cell.isascii() else cell.translate(_FULL_WIDTH)


def is_numeric(cell: str) -> bool:
    cell = _with_plain_signs(cell)
    return bool(is_number(cell) or _DECIMAL_COMMA.fullmatch(cell) or _GROUPED.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return len(cell) < 5 and cell.lower() in _MISSING
