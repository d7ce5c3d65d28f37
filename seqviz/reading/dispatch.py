"""Chooses the format: the user's if it fits, else the first that the text gives evidence for."""

import re
from functools import partial
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg, msg_n
from seqviz.reading.conll import read_conll
from seqviz.reading.lines import read_fasta, read_lines
from seqviz.reading.options import FORMATS, Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.printed.script import read_script
from seqviz.reading.printed.statements import parse_script
from seqviz.reading.printed.values import Array, Packed, Shape
from seqviz.reading.result import Reading, skipped
from seqviz.reading.source import Source
from seqviz.reading.tables.delimited import TABLE_SUFFIXES, read_delimited, read_prefixed
from seqviz.reading.tables.documents import json_items, values_by_line
from seqviz.reading.tables.records import read_records

FASTA_SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".ffn", ".fas")
CONLL_SUFFIXES = (".conll", ".conllu", ".conllx", ".iob", ".iob2", ".bio", ".bmes")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_RECORDS_START = re.compile(r'\s*+(?:\[\s*+){0,2}\{\s*+"')
_ARRAY_START = re.compile(r'\s*+\[\s*+(?:[\["]|[-\d.]++\s*+[,\]])')
_JSON_LINES = re.compile(rb'\s*+(?:"|[\[{][^\n]*[\]}][ \t]*+\n\s*+[\[{])')


def read_source(source: Source, options: Options) -> Reading:
    """A reader gives None for text that is not its own. A file's suffix makes it less strict."""
    asked, suffix = options.format, source.suffix
    is_table = asked in ("table", "rows")
    reading = (
        (asked == "lines" and read_lines(source, options))
        or (asked in ("python", "json") and _read_values(source, options, declared=True))
        or (not is_table and read_fasta(source, asked == "fasta" or suffix in FASTA_SUFFIXES))
        or ((asked == "conll" or suffix in CONLL_SUFFIXES) and read_conll(source, options, True))
        or (not is_table and suffix not in TABLE_SUFFIXES and _read_values(source, options))
        or (not is_table and read_conll(source, options, declared=False))
        or read_delimited(source, options, suffix in TABLE_SUFFIXES)
        or read_prefixed(source, options)
        or (is_table and read_delimited(source, options, declared=True))
        or read_lines(source, options)
    )
    found, remarks = str(reading.resolved.format), list(source.remarks)
    if asked and asked != found and {asked, found} != {"python", "json"}:
        a, b = FORMATS[asked], FORMATS[found]
        remarks.append(msg("“{a}” does not fit this input, so it is read as “{b}”.", a=a, b=b))
    return reading.explained(*remarks)


def _read_values(source: Source, options: Options, declared: bool = False) -> Reading | None:
    """JSON or Python. Small text can be parsed whole, which allows for far more forms."""
    head, not_json, is_json = source.head, None, source.suffix in JSON_SUFFIXES
    by_line, declared = partial(values_by_line, source), declared or is_json
    is_array = not source.is_small and _ARRAY_START.match(head)
    if _RECORDS_START.match(head) or (is_json and head.lstrip().startswith('"')) or is_array:
        try:
            if found := (by_line, []) if _JSON_LINES.match(source.data) else json_items(source):
                return read_records(found[0], options).explained(*found[1])
        except LiteralError as error:
            if not source.is_small and (declared or not is_array or _is_code(source)):
                raise
            not_json = error
    if not source.is_small:
        return read_records(by_line, options) if _is_code(source) else None
    if not (script := parse_script(source.data.decode(), declared=declared)):
        if not_json and declared:
            raise not_json
        return None
    lines = [*script.unread_lines, *script.unknown_calls, *(e.line for e in script.computed)]
    what = msg_n("{n:,} line that is not a value", "{n:,} lines that are not values", len(lines))
    records = _records_in([v.value for v in script.variables if not v.is_nested])
    remarks = skipped(what, min(lines, default=0))
    if records:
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
