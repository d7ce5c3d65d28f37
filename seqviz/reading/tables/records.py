"""Records, from JSON or printed Python, as a table with a column for each key."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from seqviz.messages import msg
from seqviz.reading import limits
from seqviz.reading.names import ASIDE, distinct, find, role, says
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.tables.cells import Cells
from seqviz.reading.tables.columns import Column, Turns
from seqviz.reading.tables.documents import Items
from seqviz.reading.tables.plan import read_columns

Path = tuple[str, ...]

SAMPLE_RECORDS = 100

_PARTIES = "human|user|assistant|gpt|bot|system|prompt|question|input|response|answer|output"
_SPEAKERS = f"role|from|speaker|author|sender|{_PARTIES}"
_CONTENTS = {"content", "value", "text", "parts", "message", "utterance", "body"}


def read_records(items: Items, options: Options) -> Reading:
    sample = [
        {path: _start(_as_cell(value, line)) for path, value in _leaves(item, (), line)}
        for line, item in islice(items(), SAMPLE_RECORDS)
    ]
    if not any(sample):
        raise limits.nothing_to_read()
    paths = list(dict.fromkeys(filter(None, chain(*sample))))[: limits.MAX_COLUMNS] or [()]
    names = distinct([".".join(path).encode(errors="replace").decode() for path in paths])
    pairs = zip(names, paths, strict=True)
    columns = [Column(name, [record.get(path) for record in sample], names) for name, path in pairs]

    def cells(places: list[int]) -> Cells:
        for line, item in items():
            yield line, [_as_cell(_field(item, paths[place]), line) for place in places]

    reading = read_columns(columns, cells, options)
    is_chat = any(columns[n].is_chat for n in find(names, reading.resolved.column))
    return reading.explained(*[msg("The turns of a conversation are one sequence.")] * is_chat)


def _start(value: Any) -> Any:
    """Enough of a value to tell its kind."""
    if isinstance(value, list):
        return [step[:4] if isinstance(step, list) else step for step in value[:50]]
    return type(value)(value[:2000]) if isinstance(value, str) else value


def _as_cell(value: Any, line: int) -> Any:
    """A list of records, such as the turns of a conversation, becomes one text."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return value
    text = " ".join(_said(value, line, limits.MAX_DEPTH))
    return Turns(text) if any(says(key, _SPEAKERS) for key in value[0]) else text


def _said(value: Any, line: int, depth: int) -> Iterator[str]:
    if depth < 0:
        raise limits.too_deep(line)
    if isinstance(value, dict):
        keys = [key for key in value if key.lower() in _CONTENTS]
        keys = keys or [key for key in value if says(key, _PARTIES)]
        keys = keys or [k for k in value if role(k) not in ASIDE and not says(k, _SPEAKERS)]
        value = [value[key] for key in keys]
    if isinstance(value, list):
        for part in value:
            yield from _said(part, line, depth - 1)
    elif isinstance(value, str):
        yield value.strip()


def _leaves(value: Any, path: Path, line: int) -> Iterator[tuple[Path, Any]]:
    if len(path) > limits.MAX_DEPTH:
        raise limits.too_deep(line)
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
