"""CSV, TSV and their kin: whether text is such a table, and what parts its cells."""

import re
from collections import Counter
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from statistics import mode

from seqviz.batch import InputError
from seqviz.reading.names import distinct, find, role
from seqviz.reading.numerals import is_missing, is_numbers, is_numeric
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables.columns import kind_of
from seqviz.reading.tables.header import SURE, find_header
from seqviz.reading.tables.splitting import SPACES, Row, is_quoted, split_rows
from seqviz.reading.tables.table import read_table

TABLE_SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}

_SEPARATORS = "\t|;,"
# A header from pandas, or decimal commas.
_NOT_BARE_NUMBERS = re.compile(r"^[,;\t]0[,;\t]1|\d,\d+[\t;][-+]?\d|\d[\t;][-+]?\d+,\d")


class Split:
    """The first lines as one separator parts them."""

    def __init__(self, source: Source, separator: str) -> None:
        self.source, self.separator = source, separator
        self.all_rows = _first_rows(source, separator)
        top, self.weight = find_header(self.all_rows)
        self.line, self.rows = top[0][0], [cells for _, cells in top]
        self.names, self.body = self.rows[0], self.rows[self.weight > 0 :]
        self.width, count = Counter(map(len, self.rows)).most_common(1)[0]
        self.is_even = self.width > 1 and count >= 0.8 * len(self.rows)

    @cached_property
    def later(self) -> list[str]:
        """The cells that follow a separator."""
        return [cell for cells in self.body for cell in cells[1:] if not is_missing(cell.strip())]

    @cached_property
    def is_spaced(self) -> bool:
        """A space follows the separator, as it does a comma in a sentence."""
        spaced = sum(cell[0] == " " for cell in self.later)
        return self.separator != "\t" and spaced > len(self.later) / 2

    @cached_property
    def columns(self) -> list[list[str]]:
        return [[cell.strip() for cell in column] for column in zip(*self.body, strict=False)]

    def has(self, options: Options) -> bool:
        """Whether the columns that are asked for are among these."""
        tops = ([""] * self.width, self.all_rows[0][1], self.names)
        return any(has_columns([name.strip() for name in names], options) for names in tops)

    def read(self, options: Options) -> Reading:
        is_ragged = self.separator == SPACES and not self.is_even  # the last column is a sentence
        width = max(2, min(map(len, self.rows))) if is_ragged else self.width
        return _read(self.source, options, self.separator, width)


def has_columns(names: list[str], options: Options) -> bool:
    return all(find(distinct(names), key) for key in options.named_columns)


def read_evident_table(source: Source, options: Options) -> Reading | None:
    """The text has to prove that it is a table."""
    filled = _filled_lines(source)
    if all(map(is_numbers, filled)) and not _NOT_BARE_NUMBERS.search(source.head):
        return None
    if split := _likeliest([each for each in _splits(source) if _is_evident(each)]):
        return split.read(options)
    return _read(source, options, "\t", 1) if _is_named_column_of_numbers(filled) else None


def read_declared_table(source: Source, options: Options) -> Reading | None:
    """An argument or the file's name says that it is a table, if only of one column."""
    if not _filled_lines(source):
        return None
    splits = _splits(source)
    split = (
        _likeliest([each for each in splits if _is_evident(each)])
        or next(filter(_is_regular, splits), None)
        or _as_arguments_need(splits, Split(source, SPACES), options)
    )
    if split:
        return split.read(options)
    return _read(source, options, TABLE_SUFFIXES.get(source.suffix, "\t"), 1)


def can_give_columns(source: Source, options: Options) -> bool:
    splits = [*_splits(source), Split(source, SPACES)] if _filled_lines(source) else []
    return any(split.has(options) for split in splits)


def _as_arguments_need(splits: list[Split], by_spaces: Split, options: Options) -> Split | None:
    """None for a single column."""
    source, is_in_columns = by_spaces.source, _is_in_columns(by_spaces, options)
    tops = ["", *_filled_lines(source)[:1], *_under_titles(source)]
    is_one_enough = any(has_columns([line.strip(' \t"')], options) for line in tops)
    if is_one_enough and options.group_by in (None, ""):
        is_meant = is_in_columns and by_spaces.has(options) and not is_named_as_table(source)
        return by_spaces if is_meant else None
    is_on_every_line = len(by_spaces.columns) > 1
    others = [*splits, by_spaces] if is_in_columns or is_on_every_line else splits
    able = (split for split in others if split.has(options))
    return next(able, by_spaces if is_in_columns else None)  # or the likeliest, to be refused


def is_named_as_table(source: Source) -> bool:
    return source.suffix in TABLE_SUFFIXES


def _read(source: Source, options: Options, separator: str, width: int) -> Reading:
    quoted = is_quoted(source.data, separator, width)
    rows = partial(split_rows, source.data, separator, quoted)
    return read_table(rows, options, separator, width)


def _filled_lines(source: Source) -> list[str]:
    return [line for line in source.head_lines() if line.strip()]


def _under_titles(source: Source) -> list[str]:
    return [line for above, line in pairwise(source.head_lines(5)) if not above.strip()]


def _first_rows(source: Source, separator: str) -> list[Row]:
    data, quoted = "\n".join(source.head_lines()).encode(), None
    widths = [line.count(separator) + 1 for line in _filled_lines(source)]
    # Where quotes are optional, most lines may be parts of quoted rows.
    usual = max(widths[0], mode(widths)) if separator in "\t|" else mode(widths)
    with suppress(InputError):  # the lines may end inside a quoted cell
        quoted = is_quoted(data, separator, usual)
    rows = list(split_rows(data, separator, quoted is not False))
    whole = rows[:-1] if quoted is None else rows
    return [row for row in whole if "".join(row[1]).strip()] or [(1, [""])]


def _splits(source: Source) -> list[Split]:
    return [Split(source, separator) for separator in _SEPARATORS if separator in source.head]


def _likeliest(splits: list[Split]) -> Split | None:
    return max(splits, key=lambda s: (len(s.names) > 1, s.weight, -s.line), default=None)


def _is_evident(split: Split) -> bool:
    """Sentences can all have one comma too, but not under names, or beside a number or a label."""
    if _is_under_names(split) or _is_numbers_after_keys(split):
        return True
    if not (split.is_even and split.rows[1:]):
        return False
    return _is_tabbed(split) if split.separator == "\t" else _is_beside_keys_or_labels(split)


def _is_under_names(split: Split) -> bool:
    is_full = sum(len(cells) >= len(split.names) > 1 for cells in split.body) > len(split.body) / 2
    is_like_a_sentence = any(name[:1] == " " for name in split.names)
    return is_full and split.weight > (SURE if is_like_a_sentence else not split.is_even)


def _is_numbers_after_keys(split: Split) -> bool:
    rows, later = split.rows, split.later
    is_keyed = split.weight > 0 or all(len(cells[0].split()) <= 1 for cells in rows[1:])
    is_wide = len(rows) > 1 and max(map(len, rows)) > 2 and len(later) > 1
    return is_keyed and is_wide and all(is_numeric(cell.strip()) for cell in later)


def _is_tabbed(split: Split) -> bool:
    """The tabs stand between values, and do not just indent."""
    filled = (sum(bool(cell.strip()) for cell in cells) for cells in split.body)
    return sum(count > 1 for count in filled) > len(split.body) / 2


def _is_beside_keys_or_labels(split: Split) -> bool:
    if all(re.search(r"\d,\d{3}(?![\d,.])", split.separator.join(cells)) for cells in split.body):
        return False  # "1,000 people came"
    has_keys = any("text" not in map(kind_of, filter(None, column)) for column in split.columns)
    if split.is_spaced:
        return has_keys and len(split.body) > 4
    is_piped = split.separator == "|" and len(split.body) > 2
    return has_keys or is_piped or any(map(_is_labels, split.columns))


def _is_labels(column: list[str]) -> bool:
    return len(set(column)) <= len(column) / 2 > 1.5 and " " not in "".join(column)


def _is_named_column_of_numbers(lines: list[str]) -> bool:
    is_sizes = lines[1:] and all(is_numeric(line.strip()) for line in lines[1:])
    return bool(is_sizes and len(lines[0].split()) <= 2 and (role(lines[0]) or lines[2:]))


def _is_regular(split: Split) -> bool:
    """Enough for what is known to be a table, unless it is sentences under one name."""
    is_own = split.separator == TABLE_SUFFIXES.get(split.source.suffix)
    is_prose = split.is_spaced and len(split.all_rows[0][1]) == 1 and split.weight < SURE
    return split.is_even and not is_prose and (is_own or len(split.rows) > 1)


def _is_in_columns(by_spaces: Split, options: Options) -> bool:
    """Whether spaces part cells, and not the words of a sequence."""
    if options.format == "table" and not options.named_columns:
        return False
    if all(is_numbers(" ".join(cells)) for cells in by_spaces.body):
        return by_spaces.width > 1
    if len(by_spaces.all_rows[0][1]) < 2 or len(by_spaces.columns) < 2:
        return False
    if not by_spaces.is_even:  # the last column may be a sentence
        return options.format != "rows" and has_numbers(by_spaces.columns)
    return bool(options.named_columns) or has_numbers(by_spaces.columns)


def has_numbers(columns: list[list[str]]) -> bool:
    """Whether one of them is all numbers."""
    return any(all(map(is_numeric, column)) for column in columns)
