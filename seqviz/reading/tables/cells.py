"""What one cell of a table holds: a number in any locale's spelling, a list, or nothing."""

import json
import re
from collections.abc import Iterable
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.limits import excerpt
from seqviz.reading.numerals import is_number
from seqviz.reading.printed.literals import Parser
from seqviz.reading.printed.statements import VALUE

# Only where a number is expected. In a column of text these are words.
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "-", "–", "—", "?"})

_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([,.'’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_FULL_WIDTH = str.maketrans("．－＋", ".-+")
_ACCOUNTING = re.compile(r"\((\d+|\d[\d,]*\.\d+)\)|(\d[\d,.]*)-")  # (2.5) and 2.5- are negative
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eE][-+]?\d+)?")


class NumberStyle:
    """Tells 1,204 the count from 1,204 the decimal by the other cells of the table."""

    def __init__(self, sample: Iterable[str]) -> None:
        with_comma = [cell for cell in sample if "," in cell and is_numeric(cell)]
        self.has_commas = bool(with_comma)
        self.has_decimal_commas = any(
            not (grouped := _GROUPED.fullmatch(cell)) or grouped[1] != "," for cell in with_comma
        )

    @property
    def remarks(self) -> list[Message]:
        if self.has_decimal_commas:
            return [msg("Commas in numbers are read as decimal points.")]
        return [msg("Commas in numbers are read as marking thousands.")] if self.has_commas else []

    def numeral(self, cell: str, line: int) -> str:
        """The cell as Python would write it."""
        cell = _with_plain_signs(cell)
        if is_number(cell):
            return cell
        is_decimal = _DECIMAL_COMMA.fullmatch(cell)
        if (grouped := _GROUPED.fullmatch(cell)) and not (is_decimal and self.has_decimal_commas):
            return cell.replace(grouped[1], "").replace(",", ".")
        if is_decimal:
            return cell.replace(",", ".")
        raise not_a_number(cell, line)


def _with_plain_signs(cell: str) -> str:
    if cell.endswith((")", "-")) and (negative := _ACCOUNTING.fullmatch(cell)):
        return "-" + (negative[1] or negative[2])
    return cell if cell.isascii() else cell.translate(_FULL_WIDTH)


def is_numeric(cell: str) -> bool:
    cell = _with_plain_signs(cell)
    return bool(is_number(cell) or _DECIMAL_COMMA.fullmatch(cell) or _GROUPED.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return len(cell) < 5 and cell.lower() in MISSING


def is_list(cell: str) -> bool:
    return cell.endswith(("]", ")")) and VALUE.match(cell) is not None


def parse_list(cell: str, line: int) -> Any:
    """A list that was saved as text, as pandas does with a column of lists."""
    if cell.count("[") == 1:
        try:
            return json.loads(cell)  # far quicker, where it applies
        except (ValueError, RecursionError):
            pass
    parser = Parser(cell, line)
    value = parser.top_value()
    if parser.position < len(cell):
        raise parser.unexpected()
    return value


def not_a_number(value: object, line: int) -> InputError:
    return InputError(
        msg(
            "Line {line} has `{text}` where a number should be. "
            "Correct it, or choose another column or header.",
            line=line,
            text=excerpt(str(value)),
        )
    )
