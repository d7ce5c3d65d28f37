"""Records, from JSON or printed Python, as a table with a column for each key."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, dropwhile, islice
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg, verbatim
from seqviz.reading import limits
from seqviz.reading.decision import Choice, Preview, Unsettled, toss_up
from seqviz.reading.names import ASIDE, distinct, find, not_among, role, says
from seqviz.reading.options import Options
from seqviz.reading.printed.literals import LiteralError
from seqviz.reading.result import Reading
from seqviz.reading.tables.cells import Cells
from seqviz.reading.tables.columns import Column, Joined, Turns
from seqviz.reading.tables.documents import Items
from seqviz.reading.tables.nested import Path, ends_in, opened, paths_in
from seqviz.reading.tables.plan import read_columns

SAMPLE_RECORDS = 100

_PARTIES = "human|user|assistant|gpt|bot|system|prompt|question|input|response|answer|output"
_SPEAKERS = f"role|from|speaker|author|sender|{_PARTIES}"
_CONTENTS = {"content", "value", "text", "parts", "message", "utterance", "body"}


def read_records(items: Items, options: Options) -> Reading:
    table = _Records(items)
    if missing := [k for k in options.named_columns if not find(table.names, k)]:
        table, options = _reaching(table, missing, options)
    reading = read_columns(table.columns, table.cells, options)
    taken = [table.columns[n] for n in find(table.names, reading.resolved.column)]
    inner = table.inner_names()
    reading = reading.explained(columns=[*table.names, *inner])
    if any(column.is_chat for column in taken):
        return reading.explained(msg("The turns of a conversation are one sequence."))
    return _with_inner_choice(reading, taken[0], inner)


class _Records:
    """`first` is the path of a column that the sample must show, as it may come late."""

    def __init__(self, items: Items, first: Path = ()) -> None:
        self.items = items
        rows = dropwhile(lambda row: first and _field(row[1], first) is None, items())
        sample, self._inner = [], dict[Path, None]()
        for line, item in islice(rows, SAMPLE_RECORDS):
            sample.append({p: _start(_as_cell(v, line)) for p, v in _leaves(item, (), line)})
            with suppress(InputError):  # what lies too deep cannot be chosen
                self._inner |= dict.fromkeys(islice(paths_in(item, line), limits.MAX_COLUMNS))
        if not any(sample):
            raise limits.nothing_to_read()
        paths = list(dict.fromkeys(filter(None, chain(*sample))))
        self._paths = paths[: limits.MAX_COLUMNS] or [()]
        self.names = distinct(list(map(_name, self._paths)))
        self.columns = [
            Column(name, [record.get(path) for record in sample], self.names)
            for name, path in zip(self.names, self._paths, strict=True)
        ]

    def cells(self, places: list[int]) -> Cells:
        for line, item in self.items():
            yield line, [_as_cell(_field(item, self._paths[place]), line) for place in places]

    def inner_names(self) -> list[str]:
        """Of the keys inside lists of records."""
        names = [_name(path) for path in self._inner if path not in self._paths]
        return names[: limits.MAX_COLUMNS]


def _name(path: Path) -> str:
    return ".".join(path).encode(errors="replace").decode()


def _reaching(table: _Records, missing: list[Any], options: Options) -> tuple[_Records, Options]:
    """With a row for each innermost record that has the `missing` keys, under their full names."""
    try:
        found = {key: _path_of(key, table, options) for key in missing}
    except LiteralError:
        raise  # the text may still be Python
    except InputError as error:
        names = [*table.names, *table.inner_names()]
        rows = zip(*(column.sample for column in table.columns), strict=False)
        preview = Preview(table.names, rows, lambda *_: False)
        raise Unsettled.of(error, preview=preview, columns=names) from None
    deepest = max(found.values(), key=len)

    def rows_within() -> Iterator[tuple[int, Any]]:
        return ((line, row) for line, item in table.items() for row in opened(item, deepest))

    def in_full(option: Any) -> Any:
        if isinstance(option, tuple):
            return tuple(map(in_full, option))
        if option in found:
            return _name(found[option])
        return table.names[find(table.names, option)[0]] if option not in (None, "") else option

    options = replace(options, column=in_full(options.column), group_by=in_full(options.group_by))
    return _Records(rows_within, deepest), options


def _path_of(key: str | int, table: _Records, options: Options) -> Path:
    """The outermost key of that name. Two that are as deep are a toss-up."""
    paths = _paths_ending_in(key, table.items) if isinstance(key, str) else []
    option = "group_by" if key not in replace(options, group_by=None).named_columns else "column"
    if not paths:
        raise not_among(option, key, [*table.names, *table.inner_names()])
    first, *others = sorted(paths, key=lambda path: (_name(path) != key, len(path)))
    if others and len(others[0]) == len(first):
        names = map(_name, (first, others[0]))
        raise toss_up(*(_choice(name, option) for name in names))
    return first


def _paths_ending_in(name: str, items: Items) -> list[Path]:
    """Those in the first records that have any."""
    rows = items()
    while some := list(islice(rows, SAMPLE_RECORDS)):
        paths = dict.fromkeys(path for line, item in some for path in paths_in(item, line))
        if found := [path for path in paths if ends_in(path, name)]:
            return found
    return []


def _choice(name: str, option: str = "column") -> Choice:
    return Choice(verbatim(limits.excerpt(name), code=True), **{option: name})


def _with_inner_choice(reading: Reading, taken: Column, inner: list[str]) -> Reading:
    within = [name for name in inner if name.startswith(f"{taken.name}.")]
    if not (within and Joined in map(type, taken.values)):
        return reading
    remark = msg("All the text under `{name}` is joined, record by record.", name=taken.name[:40])
    leaves = [a for a in within if not any(b.startswith(f"{a}.") for b in within)]
    likeliest = min(leaves, key=lambda a: (role(a.rpartition(".")[2]) in ASIDE, a.count(".")))
    return reading.explained(remark, rivals=[_choice(likeliest)])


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
    return Turns(text) if any(says(key, _SPEAKERS) for key in value[0]) else Joined(text)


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
