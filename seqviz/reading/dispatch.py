"""The kinds of input. Each gives None for text that is not its own, and the first left is taken."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from seqviz.reading.arguments import with_notes
from seqviz.reading.code import opens_as_records, read_code
from seqviz.reading.conll import read_conll
from seqviz.reading.fasta import read_fasta
from seqviz.reading.lines import are_durations, read_lines, read_token_lines
from seqviz.reading.lists import as_rectangle
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables.delimited import (
    can_give_columns,
    is_named_as_table,
    read_declared_table,
    read_evident_table,
)
from seqviz.reading.tables.prefixed import read_prefixed
from seqviz.reading.texts import NotNumbers
from seqviz.reading.unknown import ask_if_structured

FASTA_SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".ffn", ".fas")
CONLL_SUFFIXES = (".conll", ".conllu", ".conllx", ".iob", ".iob2", ".bio", ".bmes")

Kind = Callable[[Source, Options], Reading | None]

# The formats that say how the text is written. The others say what its values mean.
_WRITTEN_AS: dict[str | None, Kind] = {
    "lines": read_lines,
    "python": lambda source, options: read_code(source, options, declared=True),
    "json": lambda source, options: read_code(source, options, declared=True),
    "conll": lambda source, options: read_conll(source, options, declared=True),
    "fasta": lambda source, options: read_fasta(source, options, declared=True),
}


def read_source(source: Source, options: Options) -> Reading:
    as_told = _WRITTEN_AS.get(options.format)
    told = as_told(source, options) if as_told else None
    reading = as_rectangle(told or _as_found(source, options), options)
    return with_notes(reading, options, format_fits=bool(told)).explained(*source.remarks)


def _as_found(source: Source, options: Options) -> Reading:
    if options.format in ("table", "rows"):
        return _first_of(_TABLES, source, options)
    try:
        return _first_of(_KINDS, source, options)
    except NotNumbers:
        if options.format not in _WRITTEN_AS:
            raise
    return _first_of(_KINDS, source, replace(options, unit=None))  # it went with the format


def _first_of(kinds: Sequence[Kind], source: Source, options: Options) -> Reading:
    found = (reading for kind in kinds if (reading := kind(source, options)))
    return next(found, None) or read_lines(source, options)


def _says_table(options: Options) -> bool:
    return bool(options.named_columns) or options.header is not None


def _fasta(source: Source, options: Options) -> Reading | None:
    return read_fasta(source, options, declared=source.suffix in FASTA_SUFFIXES)


def _conll_by_name(source: Source, options: Options) -> Reading | None:
    is_named = source.suffix in CONLL_SUFFIXES and options.group_by in (None, "")
    return read_conll(source, options, declared=True) if is_named else None


def _code(source: Source, options: Options) -> Reading | None:
    return None if is_named_as_table(source) else read_code(source, options)


def _records(source: Source, options: Options) -> Reading | None:
    """JSON has commas too, but no table can be made at them."""
    with suppress(LiteralError):
        return _code(source, options) if opens_as_records(source) else None
    return None


def _tagged_tokens(source: Source, options: Options) -> Reading | None:
    """CoNLL has columns too, but no header, and it groups by blank lines."""
    if options.header or options.group_by not in (None, ""):
        return None
    return read_conll(source, options, declared=False)


def _unknown_structure(source: Source, options: Options) -> None:
    is_told = _says_table(options) or options.format in ("lengths", "sequence")
    if not (is_told or is_named_as_table(source)):
        ask_if_structured(source)


def _table(source: Source, options: Options) -> Reading | None:
    read = read_declared_table if is_named_as_table(source) else read_evident_table
    return read(source, options)


def _token_lines(source: Source, options: Options) -> Reading | None:
    is_told = options.format or options.header or options.group_by not in (None, "")
    return None if is_told else read_token_lines(source, options)


def _table_by_arguments(source: Source, options: Options) -> Reading | None:
    if not (_says_table(options) or (options.frame_rate and are_durations(source))):
        return None
    if options.format in _WRITTEN_AS and not can_give_columns(source, options):
        return None  # they went with a format that does not fit
    return read_declared_table(source, options)


_TABLES: tuple[Kind, ...] = (_records, _table, read_prefixed, read_declared_table)
_KINDS: tuple[Kind, ...] = (
    _fasta,
    _conll_by_name,
    _code,
    _tagged_tokens,
    _unknown_structure,
    _table,
    read_prefixed,
    _token_lines,
    _table_by_arguments,
)
