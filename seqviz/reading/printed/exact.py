"""One array exactly as it was printed, with nothing guessed and no padding taken off."""

from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import excerpt, nothing_to_read
from seqviz.reading.numerals import check_numbers, is_numbers, split_numbers
from seqviz.reading.printed.statements import parse_script
from seqviz.reading.printed.steps import not_steps
from seqviz.reading.printed.values import Array, depth
from seqviz.reading.source import Source


def read_array(text: str) -> list[Any]:
    """Nested lists of numbers from a tensor, array, list or bare rows of numbers."""
    text = Source.of_text(text).data.decode()
    script = parse_script(text, declared=True)
    if script is None:
        return _bare_rows(text)
    variables = [variable for variable in script.variables if not variable.is_nested]
    values = [variable.value for variable in variables]
    if len(values) > 1 and all(depth(v.value) == 1 and not v.name for v in variables):
        values = [Array(values)]  # rows printed one by one
    if script.computed:
        raise not_steps(script.computed, 1)
    if len(values) != 1 or not isinstance(values[0], Array) or script.unread_lines:
        raise InputError(msg("Give a single tensor, array or list here, and nothing else."))
    return _plain(values[0])


def _bare_rows(text: str) -> list[Any]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if not is_numbers(line):
            shown = excerpt(line.strip())
            raise InputError(
                msg("Line {line} is not a row of numbers: `{text}`.", line=number, text=shown)
            )
        if row := split_numbers(line):
            check_numbers(row, number)
            rows.append(row)
    if not rows:
        raise nothing_to_read()
    return rows if len(rows) > 1 else rows[0]


def _plain(array: Array) -> list[Any]:
    if all(isinstance(item, Array) for item in array):
        return [_plain(item) for item in array]
    if not all(isinstance(item, int | float) for item in array):
        if any(isinstance(item, str) for item in array):
            raise InputError(msg("Line {line} has text where numbers should be.", line=array.line))
        raise not_steps(array, array.line)
    check_numbers(array, array.line)
    return list(array)
