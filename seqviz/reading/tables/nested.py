"""Keys inside lists of records, as SQuAD's `data → paragraphs → context`."""

from collections.abc import Iterator
from typing import Any

from seqviz.reading.limits import MAX_DEPTH, too_deep

Path = tuple[str, ...]  # the keys that lead to a value, through lists too


def paths_in(value: Any, line: int, path: Path = (), depth: int = 0) -> Iterator[Path]:
    """To every value, and to every list of records. A path may come more than once."""
    if len(path) > MAX_DEPTH or depth > 3 * MAX_DEPTH:
        raise too_deep(line)
    if (records := _records(value)) is not None:
        yield from [path] if path else ()
        for record in records:
            yield from paths_in(record, line, path, depth + 1)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from paths_in(inner, line, (*path, key), depth + 1)
    elif path:
        yield path


def ends_in(path: Path, name: str) -> bool:
    return f".{'.'.join(path)}".casefold().endswith(f".{name.strip().casefold()}")


def opened(value: Any, path: Path) -> Iterator[Any]:
    """A copy of `value` for each record on the way along `path`, with it in place of its list."""
    if path and (records := _records(value)) is not None:
        for record in records:
            yield from opened(record, path)
    elif path[1:] and isinstance(value, dict) and path[0] in value:
        for inner in opened(value[path[0]], path[1:]):
            yield {**value, path[0]: inner}
    else:
        yield value


def _holds_records(value: Any) -> bool:
    return isinstance(value, dict) or _records(value) is not None


def _records(value: Any) -> list[Any] | None:
    """The records in a list, in lists of lists, or in an object that maps ids to them."""
    if isinstance(value, dict):
        is_map = len(value) > 1 and all(any(map(str.isdigit, key)) for key in value)
        members = list(value.values()) if is_map else []
        return members if members and all(map(_holds_records, members)) else None
    if not isinstance(value, list):
        return None
    first = value[0] if value and isinstance(value[0], list) else value
    return value if not value or (first and isinstance(first[0], dict)) else None
