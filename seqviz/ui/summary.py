"""A reading in one sentence, and as the call of the library that gives it."""

from dataclasses import asdict

from seqviz.messages import Message, msg, msg_n
from seqviz.reading.names import listed
from seqviz.reading.options import LAYOUTS, Options
from seqviz.reading.result import Reading

_UNITS = {
    "word": msg("by word"),
    "word_punct": msg("by word and punctuation"),
    "char": msg("by character"),
    "cjk": msg("by Chinese character and word"),
    "number": msg("as numbers"),
}
_FORMATS = {"rows": msg("one in each row"), "fasta": msg("by letter")}


def summary(reading: Reading) -> Message:
    found = reading.resolved
    said = msg_n("{n:,} sequence", "{n:,} sequences", len(reading.length_array))
    if (found.column and len(reading.columns) > 1) or (found.header and found.column):
        said = msg("{count} from `{names}`", count=said, names=_listed(found.column))
    for detail in _details(reading):
        said = msg("{first}, {then}", first=said, then=detail)
    if found.header:
        return msg("{reading}; the first row is a header.", reading=said)
    return msg("{reading}.", reading=said)


def _details(reading: Reading) -> list[Message]:
    found, details = reading.resolved, list[Message]()
    if found.group_by:
        details.append(msg("one for each `{names}`", names=_listed(found.group_by)))
    if found.format in _FORMATS:
        details.append(_FORMATS[found.format])
    if found.unit:
        details.append(_UNITS.get(found.unit, msg("by `{tokenizer}`", tokenizer=found.unit)))
    if reading.features:
        details.append(msg_n("{n:,} feature", "{n:,} features", reading.features))
    if found.batch_first is not None:
        details.append(LAYOUTS[found.batch_first])
    if found.padding_value is not None:
        details.append(msg("pad id {value}", value=found.padding_value))
    if found.frame_rate:
        details.append(msg("{rate:,} frames a second", rate=found.frame_rate))
    return [*details, msg("lengths only")] if reading.sequences is None else details


def _listed(names: str | tuple[str, ...]) -> str:
    return listed([names] if isinstance(names, str) else names)


def call(options: Options, file_name: str | None) -> str:
    arguments = ["text" if file_name is None else f"Path({file_name!r})"]
    for name, value in asdict(options).items():
        if value is not None:
            arguments.append(f"{name}={list(value) if isinstance(value, tuple) else value!r}")
    return f"seqviz.read({', '.join(arguments)})"
