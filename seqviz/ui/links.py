"""Settings ↔ the query of a link. docs/links.md describes the format."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from seqviz.lessons.common.settings import DEFAULTS, KINDS, PAGE_OF, Settings
from seqviz.messages import Message, msg

LONGEST_QUERY = 1_900  # with the address in front, about 2,000 characters
PLAYER_PARAMETERS = ("step", "view", "hide")  # written and read in the browser
_NONE = "none"  # for an optional setting whose default is a value
_NEWER = msg("This link is in a format that this version does not know; it may look different.")


def from_query(query: Mapping[str, str]) -> tuple[Settings, list[Message]]:
    """The settings, and a complaint for each value that could not be used."""
    values: dict[str, Any] = {}
    complaints = []
    for name, text in query.items():
        if name not in KINDS:
            continue
        try:
            values[name] = None if (name, text) == ("call_pad", _NONE) else KINDS[name].parse(text)
        except ValueError:
            complaints.append(_NEWER if name == "v" else unusable(name, text, KINDS[name].wanted))
    return replace(DEFAULTS, **values), complaints


def unusable(name: str, text: str, wanted: Message) -> Message:
    return msg(
        "The link says `{name}={text}`, but `{name}` must be {wanted}. The default is used.",
        name=name,
        text=text if len(text) <= 40 else text[:40] + "…",
        wanted=wanted,
    )


def to_query(settings: Settings, page: str) -> dict[str, str]:
    """The input always goes in, so that a link outlives a change of the opening example."""
    query = {"v": str(settings.v)}
    for name, kind in KINDS.items():
        value = getattr(settings, name)
        if PAGE_OF[name] in (None, page) and (name == "seqs" or value != getattr(DEFAULTS, name)):
            query[name] = _NONE if value is None else kind.write(value)
    return query


def fits(query: Mapping[str, str]) -> bool:
    return sum(map(len, query.values())) <= LONGEST_QUERY and len(encode(query)) <= LONGEST_QUERY


def encode(query: Mapping[str, str]) -> str:
    return urlencode(query, errors="replace")
