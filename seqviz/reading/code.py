"""Text that is JSON or Python: records, or printed values."""

import re
from functools import partial
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg_n
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.printed.script import read_script
from seqviz.reading.printed.statements import Script, parse_script
from seqviz.reading.printed.values import Array, Packed, Shape
from seqviz.reading.result import Reading, skipped
from seqviz.reading.source import Source
from seqviz.reading.tables.documents import json_items, values_by_line
from seqviz.reading.tables.records import read_records

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_RECORDS_START = re.compile(r'\s*+(?:\[\s*+){0,2}\{\s*+"')
_ARRAY_START = re.compile(r'\s*+\[\s*+(?:[\["]|[-\d.]++\s*+[,\]])')
_JSON_LINES = re.compile(rb'\s*+(?:"|[\[{][^\n]*[\]}][ \t]*+\n\s*+[\[{])')


def read_code(source: Source, options: Options, declared: bool = False) -> Reading | None:
    declared = declared or source.suffix in JSON_SUFFIXES
    return (_read_small if source.is_small else _read_large)(source, options, declared)


def _read_small(source: Source, options: Options, declared: bool) -> Reading | None:
    """Small text can be parsed whole, which allows for far more forms."""
    not_json = None
    try:
        if opens_as_records(source) and (reading := _read_json(source, options)):
            return reading
    except LiteralError as error:
        not_json = error
    if script := parse_script(source.data.decode(), declared=declared):
        return _read_script(script, options)
    if not_json and declared:
        raise not_json
    return None


def _read_large(source: Source, options: Options, declared: bool) -> Reading | None:
    is_array = _ARRAY_START.match(source.head)
    if is_array or opens_as_records(source):
        try:
            return _read_json(source, options)
        except LiteralError:
            if declared or not is_array or _is_code(source):
                raise
    return read_records(partial(values_by_line, source), options) if _is_code(source) else None


def opens_as_records(source: Source) -> bool:
    is_strings = source.suffix in JSON_SUFFIXES and source.head.lstrip().startswith('"')
    return is_strings or bool(_RECORDS_START.match(source.head))


def _read_json(source: Source, options: Options) -> Reading | None:
    if _JSON_LINES.match(source.data):
        return read_records(partial(values_by_line, source), options)
    if found := json_items(source, [key for key in options.named_columns if isinstance(key, str)]):
        return read_records(found[0], options).explained(*found[1])
    return None


def _read_script(script: Script, options: Options) -> Reading:
    lines = [*script.unread_lines, *script.unknown_calls, *(e.line for e in script.computed)]
    what = msg_n("{n:,} line that is not a value", "{n:,} lines that are not values", len(lines))
    remarks = skipped(what, min(lines, default=0))
    if records := _records_in([v.value for v in script.variables if not v.is_nested]):
        return read_records(records.__iter__, options).explained(*remarks)
    return read_script(script.variables, options).explained(*remarks)


def _records_in(values: list[Any]) -> list[tuple[int, Any]]:
    """Printed dictionaries, or lists of them. A lone dictionary of arrays is a batch."""
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    elif len(values) == 1 and _holds_arrays(values[0]):
        return []
    firsts = (value[0] if value and isinstance(value, list) else value for value in values)
    return [(v.line, v) for v in values] if all(isinstance(v, dict) for v in firsts) else []


def _holds_arrays(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_arrays, value.values()))
    return isinstance(value, Array | Shape | Packed)


def _is_code(source: Source) -> bool:
    """Whether a large file is code, rather than prose that happens to open with a bracket."""
    try:
        return parse_script("\n".join(source.head_lines(20))) is not None
    except InputError:
        return True
