"""Lines that each open with an id, as in Kaldi's lists, or with labels, as in fastText's."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqviz.messages import msg
from seqviz.reading.decision import WHOLE_LINES
from seqviz.reading.numerals import is_numbers
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.tables.delimited import Split, has_columns, has_numbers
from seqviz.reading.tables.splitting import SPACES, Row, split_rows
from seqviz.reading.tables.table import read_table

_PREFIX = re.compile(
    r" *((?P<label>__label__\S+(?:\s+__label__\S+)*|[A-Z]{2,}:[a-z]+)"
    r"|(?P<id>(?=\S*\d)(?:[A-Za-z]{2,}\d+|[A-Za-z\d]+(?:[_-][A-Za-z\d.]+)+))"
    r"|[-+]?\d|pos(?:itive)?|neg(?:ative)?|neutral|ham|spam)\s+(?=\S)"
)


def read_prefixed(source: Source, options: Options) -> Reading | None:
    found = [_PREFIX.match(line) for line in source.head_lines() if line.strip()]
    matches = [match for match in found if match]
    if len(matches) < max(2, 0.95 * len(found)) or all(is_numbers(m.string) for m in matches):
        return None
    is_labels = all(match["label"] for match in matches)
    is_classes = 1 < len({match[1] for match in matches}) <= len(matches) / 2
    if not (is_labels or is_classes or _are_ids(matches)) or _asks_for_more(source, options):
        return None
    column = 1 if options.column is None else options.column
    told = replace(options, header=bool(options.header), column=column)
    reading = read_table(lambda: _rows(source), told, " ", 2)
    remark = msg("Each line opens with an id or a label, which is not part of its sequence.")
    return reading.explained(
        remark, rivals=[] if is_labels else [WHOLE_LINES], header=options.header
    )


def _are_ids(matches: list[re.Match[str]]) -> bool:
    """All different, and yet some are alike, as `covid19` and `mp3` are not."""
    keys = {match[1] for match in matches if match["id"]}
    stems = {re.sub(r"\d+$|.*[_-].*", "", key) for key in keys}
    return len(stems) < len(keys) == len(matches)


def _asks_for_more(source: Source, options: Options) -> bool:
    """Whether the arguments mean the columns that every space would make."""
    if not has_columns(["", ""], options):
        return True
    if options.header is None and set(options.named_columns) <= {"#2"}:  # as this reading has them
        return False
    split = Split(source, SPACES)
    return split.is_even and split.width > 2 and has_numbers(split.columns[1:])


def _rows(source: Source) -> Iterator[Row]:
    for number, cells in split_rows(source.data, "\n", quoted=False):
        if cells and (match := _PREFIX.match(cells[0])):
            yield number, [match[1], cells[0][match.end() :]]
        else:
            yield number, cells and ["", *cells]
