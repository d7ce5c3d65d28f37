"""Records, from JSON or printed Python: dictionaries with a key to choose, or bare values."""

from collections.abc import Callable, Iterator
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.limits import excerpt, nothing_to_read
from seqviz.reading.names import find_column
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Progress
from seqviz.reading.tables.columns import LIKELY, Column, best_column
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
    names = [_printable(".".join(path)) for path in paths]
    columns = [Column.of(name, samples[path]) for name, path in zip(names, paths, strict=True)]
    index, remarks = find_column(names, options.column) if paths[0] else (0, [])
    if index is None:
        index = best_column(columns, lengths_wanted=options.format == "lengths")
        tier = min(LIKELY, columns[index].rank[0])
        if not remarks and sum(column.rank[0] >= tier for column in columns) > 1:
            name = excerpt(names[index])
            remarks.append(msg("Several keys could be meant; `{name}` is read.", name=name))
    path, column = paths[index], columns[index]
    if column.kind == "empty":
        raise InputError(
            msg("There is no text, number or list under `{name}`.", name=excerpt(column.name))
        )
    fields = ((line, _field(item, path)) for line, item in items())
    reading = read_fields(fields, column, samples[path], options, report)
    is_lengths = options.format == "lengths" and column.kind == "number"
    reading = reading.explained(remarks=remarks, format="lengths" if is_lengths else "json")
    if not path:
        return reading
    detail = msg("key `{name}`", name=excerpt(column.name))
    return reading.explained(detail, columns=names, column=column.name)


def _sample(items: Items) -> dict[Path, list[Any]]:
    """The beginnings of the first values under each key."""
    samples: dict[Path, list[Any]] = {}
    for _, (_, item) in zip(range(SAMPLE_RECORDS), items(), strict=False):
        for path, value in _leaves(item, ()):
            if path in samples or len(samples) < MAX_KEYS:
                start = value[:2000] if isinstance(value, str) else value
                if isinstance(value, list):
                    is_records = any(isinstance(step, dict) for step in value[:1])
                    start = None if is_records else [0] * min(len(value), 50)
                samples.setdefault(path, []).append(start)
    return samples


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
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


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
