"""Settings ↔ the query of a link. docs/links.md describes the format."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from seqviz.messages import Message, msg
from seqviz.settings.fields import Text
from seqviz.settings.table import DEFAULTS, KINDS, PAGE_OF, Settings, defaults_of

LONGEST_QUERY = 1_900  # with the address in front, about 2,000 characters
_NONE = "none"  # for an optional setting whose default is a value
_NEWER = msg("This link is in a format that this version does not know; it may look different.")


def from_query(query: Mapping[str, str]) -> tuple[Settings, list[Message]]:
    """The settings, and a complaint for each value that could not be used."""
    values, complaints = read_values(query)
    if "step" in query and not query.keys() & {"v", "seqs"}:
        values["v"] = 1  # that format left `v` out of an untouched page's address
    elif "v" not in query and query.keys() & KINDS.keys() - {"lang"}:
        values["v"] = 2  # links without `v` were published under it
    return replace(defaults_of(values.get("v", DEFAULTS.v)), **values), complaints


def read_values(
    texts: Mapping[str, str | None], is_typed: bool = False
) -> tuple[dict[str, Any], list[Message]]:
    """None is a setting's default. Typed text is kept however long: its page refuses it."""
    values: dict[str, Any] = {}
    complaints = []
    for name, text in texts.items():
        if name not in KINDS:
            continue
        kind = KINDS[name]
        try:
            if text is None:
                values[name] = getattr(DEFAULTS, name)
            elif (name, text) == ("call_pad", _NONE):
                values[name] = None
            else:
                values[name] = text if is_typed and isinstance(kind, Text) else kind.parse(text)
        except ValueError:
            complaints.append(_NEWER if name == "v" else unusable(name, str(text), kind.wanted))
    return values, complaints


def written(values: Mapping[str, object]) -> dict[str, str | None]:
    """The inverse of `read_values`."""
    return {
        name: None if value is getattr(DEFAULTS, name) is None else _write(name, value)
        for name, value in values.items()
    }


def _write(name: str, value: object) -> str:
    return _NONE if value is None else KINDS[name].write(value)


def unusable(name: str, text: str, wanted: Message) -> Message:
    return msg(
        "The link says `{name}={text}`, but `{name}` must be {wanted}. The default is used.",
        name=name,
        text=text if len(text) <= 40 else text[:40] + "…",
        wanted=wanted,
    )


def to_query(settings: Settings, page: str) -> dict[str, str]:
    """The input always goes in, so that a link outlives a change of the opening example."""
    query, defaults = {"v": str(settings.v)}, defaults_of(settings.v)
    for name in KINDS:
        value = getattr(settings, name)
        if PAGE_OF[name] in (None, page) and (name == "seqs" or value != getattr(defaults, name)):
            query[name] = _write(name, value)
    return query


def fits(query: Mapping[str, str]) -> bool:
    return sum(map(len, query.values())) <= LONGEST_QUERY and len(encode(query)) <= LONGEST_QUERY


def encode(query: Mapping[str, str]) -> str:
    return urlencode(query, errors="replace")
