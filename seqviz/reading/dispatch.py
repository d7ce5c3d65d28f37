"""Chooses the format: the user's if it fits, else the first that the text gives evidence for."""

import re
from functools import partial
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.lines import read_conll, read_fasta, read_lines
from seqviz.reading.options import FORMATS, Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.printed.script import read_script, unread_remarks
from seqviz.reading.printed.statements import Script, parse_script
from seqviz.reading.printed.values import Array, Packed, Shape
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables.delimited import TABLE_SUFFIXES, read_delimited
from seqviz.reading.tables.records import read_json, read_records, values_by_line

FASTA_SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".ffn", ".fas")
CONLL_SUFFIXES = (".conll", ".conllu", ".conllx", ".iob", ".iob2", ".bio", ".bmes")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_RECORDS_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_ARRAY_START = re.compile(r'\s*+\[\s*+(?:[\["]|[-\d.]++\s*+[,\]])')
_JSON_LINES = re.compile(rb'\s*+(?:"|[\[{][^\n]*[\]}][ \t]*+\n\s*+[\[{])')


def read_source(source: Source, options: Options) -> Reading:
    reading = _read_as_asked(source, options) or _read_as_guessed(source, options)
    found = str(reading.resolved.format)
    if options.format in (None, found) or {options.format, found} == {"python", "json"}:
        return reading
    remark = msg(
        "The format “{wanted}” does not fit this input, so it is read as “{found}”.",
        wanted=FORMATS[str(options.format)],
        found=FORMATS[found],
    )
    return reading.explained(remarks=[remark])


def _read_as_asked(source: Source, options: Options) -> Reading | None:
    match options.format:
        case "lines":
            return read_lines(source, options)
        case "python" | "json":
            return _read_values(source, options, declared=True)
        case "fasta":
            return read_fasta(source, declared=True)
        case "conll":
            return read_conll(source, options, declared=True)
        case "table" | "rows":
            return read_delimited(source, options, declared=True)
    return None


def _read_as_guessed(source: Source, options: Options) -> Reading:
    """A reader gives None for text that is not its own. A file's suffix makes it less strict."""
    suffix, is_table = source.suffix, source.suffix in TABLE_SUFFIXES
    return (
        read_fasta(source, suffix in FASTA_SUFFIXES)
        or (suffix in CONLL_SUFFIXES and read_conll(source, options, declared=True))
        or (not is_table and _read_values(source, options, suffix in JSON_SUFFIXES))
        or read_conll(source, options, declared=False)
        or read_delimited(source, options, is_table)
        or read_lines(source, options)
    )


def _read_values(source: Source, options: Options, declared: bool) -> Reading | None:
    """JSON or Python. Small text can be parsed whole, which allows for far more forms."""
    head, not_json = source.head, None
    by_line = partial(read_records, partial(values_by_line, source), options)
    is_strings = source.suffix in JSON_SUFFIXES and head.lstrip().startswith('"')
    is_array = not source.is_small and _ARRAY_START.match(head)
    if _RECORDS_START.match(head) or is_strings or is_array:
        try:
            is_lines = _JSON_LINES.match(source.data)
            if reading := by_line() if is_lines else read_json(source, options):
                return reading
        except LiteralError as error:
            if not source.is_small and (declared or not is_array or _is_code(source)):
                raise
            not_json = error
    if not source.is_small:
        return by_line() if _is_code(source) else None
    script = parse_script(source.data.decode(), declared=declared)
    if script is None:
        if not_json and declared:
            raise not_json
        return None
    if records := _records_in(script):
        reading = read_records(lambda: iter(records), options)
        return reading.explained(remarks=unread_remarks(script))
    return read_script(script, options)


def _records_in(script: Script) -> list[tuple[int, Any]]:
    """Printed dictionaries, one by one or in a list. A lone one is a batch, not a record."""
    values = [variable.value for variable in script.variables if not variable.is_nested]
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    elif len(values) == 1 and _holds_arrays(values[0]):
        return []
    is_records = all(isinstance(value, dict) for value in values)
    return [(value.line, value) for value in values] if is_records else []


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
