"""A tensor or a list of lengths, as typed into "Check my call"."""

import re
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import bad_value, nothing_to_read
from seqviz.reading.numerals import check_numbers, is_numbers, split_numbers
from seqviz.reading.printed.statements import parse_script
from seqviz.reading.printed.values import Array, depth, not_steps
from seqviz.reading.source import Source


def read_array(text: str) -> list[Any]:
    """A tensor, array, list or bare rows of numbers exactly as printed, with its padding."""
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
    skipped_lines = script.unread_lines + script.unknown_calls
    if len(values) != 1 or not isinstance(values[0], Array) or skipped_lines:
        raise InputError(msg("Give a single tensor, array or list here, and nothing else."))
    _refuse_changes(text, variables[0].name)
    return _plain(values[0])


def _refuse_changes(text: str, name: str) -> None:
    """The reader passes over plain code, but here `x = x.T` would change what is checked."""
    name = re.escape(name)
    uses = list(re.finditer(rf"(?m)^(?:>>>)?[ \t]*{name}(?: *=(?!=) *(.*)|\.\w+_\()", text))
    for use in uses[1:] if name else ():
        if not re.fullmatch(rf"{name}\.(?:cpu|cuda|to)\([^()]*\) *(?:#.*)?", use[1] or ""):
            raise InputError(
                msg(
                    "Line {line} changes the value, and code is never run. Paste what `print` "
                    "gives after it.",
                    line=text.count("\n", 0, use.start()) + 1,
                )
            )


def _bare_rows(text: str) -> list[Any]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if not is_numbers(line):
            raise bad_value(number, line.strip(), msg("a row of numbers"))
        if row := split_numbers(line):
            check_numbers(row, number)
            rows.append(row)
    if not rows:
        raise nothing_to_read()
    return rows if len(rows) > 1 else rows[0]


def _plain(array: Array) -> list[Any]:
    if all(isinstance(item, Array) for item in array):
        return [_plain(item) for item in array]
    if any(isinstance(item, str) for item in array):
        raise bad_value(array.line, array, msg("a row of numbers"))
    if not all(isinstance(item, int | float) for item in array):
        raise not_steps(array, array.line)
    check_numbers(array, array.line)
    return list(array)
