"""Records, from JSON or printed Python: dictionaries with a key to choose, or bare values."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import MAX_DEPTH, excerpt, nothing_to_read, too_deep
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Progress
from seqviz.reading.tables.columns import Column, choose_column
from seqviz.reading.tables.fields import read_fields

Items = Callable[[], Iterator[tuple[int, Any]]]  # starts afresh; gives each item with its line
Path = tuple[str, ...]

SAMPLE_RECORDS = 100
MAX_KEYS = 200


def read_records(items: Items, options: Options, report: Progress) -> Reading:
    samples = _sample(items)
    if not samples:
        raise nothing_to_read()
    paths = [path for path in samples if path] or [()]
    names = [".".join(path).encode(errors="replace").decode() for path in paths]
    columns = [Column.of(name, samples[path]) for name, path in zip(names, paths, strict=True)]
    index, remarks = choose_column(columns, options) if paths[0] else (0, [])
    path, column = paths[index], columns[index]
    if column.kind == "empty":
        raise InputError(
            msg("There is no text, number or list under `{name}`.", name=excerpt(column.name))
        )
    fields = ((line, _field(item, path)) for line, item in items())
    reading = read_fields(fields, column, options, report, "json").explained(remarks=remarks)
    if not path:
        return reading
    detail = msg("key `{name}`", name=excerpt(column.name))
    return reading.explained(detail, columns=names, column=column.name)


def _sample(items: Items) -> dict[Path, list[Any]]:
    """The beginnings of the first values under each key."""
    samples: dict[Path, list[Any]] = {}
    for line, item in islice(items(), SAMPLE_RECORDS):
        for path, value in _leaves(item, (), line):
            if path in samples or len(samples) < MAX_KEYS:
                start = value[:2000] if isinstance(value, str) else value
                if isinstance(value, list):
                    is_records = any(isinstance(step, dict) for step in value[:1])
                    start = None if is_records else [0] * min(len(value), 50)
                samples.setdefault(path, []).append(start)
    return samples


def _leaves(value: Any, path: Path, line: int) -> Iterator[tuple[Path, Any]]:
    if len(path) > MAX_DEPTH:
        raise too_deep(line)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key), line)
    else:
        yield path, value


def _field(item: Any, path: Path) -> Any:
    holder = None
    for key in path:
        holder, item = item, item.get(key) if isinstance(item, dict) else None
    mask = holder.get("attention_mask") if isinstance(holder, dict) else None
    if isinstance(item, list) and isinstance(mask, list) and len(mask) == len(item):
        return [step for step, flag in zip(item, mask, strict=True) if flag]
    return item
