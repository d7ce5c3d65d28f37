"""Chooses the format: the user's if it fits, else the first that the text gives evidence for."""

from collections.abc import Iterator
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading import conll, fasta
from seqviz.reading.lines import read_lines
from seqviz.reading.options import FORMATS, Options
from seqviz.reading.printed.script import read_script, unread_remarks
from seqviz.reading.printed.statements import Script, looks_like_code, parse_script
from seqviz.reading.printed.values import Array, Packed, Shape
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables import delimited, json_file
from seqviz.reading.tables.json_stream import JsonError
from seqviz.reading.tables.records import read_records
from seqviz.reading.tables.table import read_table

_NAMED_IN_SUMMARY = ("conll", "fasta")


def read_source(source: Source, options: Options) -> Reading:
    reading = _as_asked(source, options) or _as_guessed(source, options)
    found = str(reading.resolved.format)
    if found in _NAMED_IN_SUMMARY:
        reading = reading.explained(FORMATS[found])
    if options.format in (None, found) or {options.format, found} == {"python", "json"}:
        return reading
    remark = msg(
        "The format “{wanted}” does not fit this input, so it is read as “{found}”.",
        wanted=FORMATS[str(options.format)],
        found=FORMATS[found],
    )
    return reading.explained(remarks=[remark])


def _as_asked(source: Source, options: Options) -> Reading | None:
    match options.format:
        case "lines":
            return read_lines(source, options)
        case "python" | "json":
            return _read_values(source, options, insist=True)
        case "fasta" if fasta.is_fasta(source, insist=True):
            return fasta.read_fasta(source)
        case "conll" if conll.is_conll(source, insist=True):
            return conll.read_conll(source, options)
        case "table" | "rows" if dialect := delimited.find_dialect(source, insist=True):
            return read_table(source, dialect, options)
    return None


def _as_guessed(source: Source, options: Options) -> Reading:
    suffix = source.suffix
    if fasta.is_fasta(source, insist=suffix in fasta.SUFFIXES):
        return fasta.read_fasta(source)
    if suffix in conll.SUFFIXES and conll.is_conll(source, insist=True):
        return conll.read_conll(source, options)
    is_table = suffix in delimited.SUFFIXES
    if not is_table and (reading := _read_values(source, options, suffix in json_file.SUFFIXES)):
        return reading
    if conll.is_conll(source, insist=False):
        return conll.read_conll(source, options)
    if dialect := delimited.find_dialect(source, insist=is_table):
        return read_table(source, dialect, options)
    return read_lines(source, options)


def _read_values(source: Source, options: Options, insist: bool) -> Reading | None:
    """JSON or Python. Small text can be parsed whole, which allows for far more forms."""
    head, not_json = source.head, None
    is_strings = source.suffix in json_file.SUFFIXES and head.lstrip().startswith('"')
    is_array = not source.is_small and json_file.ARRAY_START.match(head)
    if json_file.RECORDS_START.match(head) or is_strings or is_array:
        try:
            if reading := json_file.read_json(source, options):
                return reading
        except JsonError as error:
            if not source.is_small and (insist or not is_array or _is_all_values(source)):
                raise
            not_json = error
    if not (insist or looks_like_code(head)):
        return None
    if not source.is_small:
        return _read_line_by_line(source, options) if _is_all_values(source) else None
    script = parse_script(source.text(), insist=insist, report=source.report)
    if script is None:
        if not_json and insist:
            raise not_json
        return None
    if records := _records_in(script):
        reading = read_records(lambda: iter(records), options, source.report)
        return reading.explained(remarks=unread_remarks(script))
    return read_script(script, options)


def _records_in(script: Script) -> list[tuple[int, Any]]:
    """Printed dictionaries, one by one or in a list. A lone one is a batch, not a record."""
    values = [variable.value for variable in script.variables if not variable.is_part]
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


def _is_all_values(source: Source) -> bool:
    """Whether a large file is code, rather than prose that happens to open with a bracket."""
    try:
        return parse_script("\n".join(source.head_lines(20))) is not None
    except InputError:
        return True


def _read_line_by_line(source: Source, options: Options) -> Reading:
    def items() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(source.lines(), 1):
            if not line.strip():
                continue
            try:
                script = parse_script(line, first_line=number)
            except InputError as error:
                raise _not_one_per_line(number) from error
            if script is None or len(script.variables) != 1:
                raise _not_one_per_line(number)
            yield number, script.variables[0].value

    source.check_count(r"\n\S")
    return read_records(items, options, source.report)


def _not_one_per_line(line: int) -> InputError:
    return InputError(
        msg(
            "Line {line} is not one whole value. A file above 1 MB must be JSON, "
            "or have one Python list or dictionary on each line.",
            line=line,
        )
    )
