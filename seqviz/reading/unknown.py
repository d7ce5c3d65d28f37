"""Lines with a structure that seqviz does not read. As prose, they would give wrong lengths."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.decision import WHOLE_LINES, Preview, Unsettled
from seqviz.reading.source import Source

Lines = list[str]  # the first ones that are not blank

_CLOCK = r"\d+:\d\d(?::\d\d)?(?:[.,]\d+)?"
_TIMING = rf"{_CLOCK} *--?> *{_CLOCK}|{_CLOCK},{_CLOCK}$|Dialogue: \d|\[Script Info\]$|WEBVTT\b"
_KEYWORD = r"@(?i:relation|attribute|problemname|classlabel|timestamps) \S+(?: \S+)?$|@(?:HD|SQ)\t"
_TAG = r"</?(?!(?:s|[bes]os|pad|unk|cls|sep|mask|start|end|go)>)[a-z][\w:-]*(?: [^<>]*)?/?>"
_FIELD = re.compile(r'(?:- )?([a-z][\w/.-]*) *[:=](?: |$)|([A-Z][A-Z\d])  - |(msgid|msgstr) "')
_SPEAKERS = {"system", "user", "assistant", "human", "bot", "question", "answer"}
_STAMP = rf"\[?\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}[T, ]+{_CLOCK}(?: [AP]M)?+\]? +[^\s\d,;|]+ +[^\s\d]"
_OPENINGS = (
    r"\{\\rtf|\\documentclass|LOCUS {3,}|ID {3}\w+[; ]|File type = \"ooText|@\w+\{[^\s,]+,$"
    r"|##(?:gff-version|fileformat=VCF)|# STOCKHOLM|CLUSTAL |BEGIN:V(?:CARD|CALENDAR)"
)


def ask_if_structured(source: Source) -> None:
    lines = [text for line in source.head_lines() if (text := line.strip())]
    for speaks_for, what in _STRUCTURES if lines else ():
        if speaks_for(lines):
            seen = msg(
                "This looks like {what}, which seqviz does not read. Keep only the sequences, one "
                "on each line.",
                what=what,
            )
            error = InputError(msg("{cause} {advice}", cause=seen, advice=WHOLE_LINES.advice))
            preview = Preview([], ([line] for line in lines), lambda *_: False)
            raise Unsettled.of(error, choices=[WHOLE_LINES], preview=preview, question=seen)


def _share(pattern: str, lines: Lines) -> float:
    return sum(bool(re.match(pattern, line)) for line in lines) / len(lines)


def _are_subtitles(lines: Lines) -> bool:
    """Timings on lines of their own, or before every line, as in lyrics."""
    if _share(_TIMING, lines[:1]) or _share(_TIMING, lines) > 0.1:
        return True
    is_transcript = max(0.2, 1.5 / len(lines)) <= _share(rf"{_CLOCK}$", lines) <= 0.6
    is_prefixed = _share(rf"\[{_CLOCK}(?: *--?> *{_CLOCK})?\]|\{{\d+\}}\{{\d+\}}", lines) > 0.5
    return is_transcript or (len(lines) > 1 and is_prefixed)


def _are_fastq(lines: Lines) -> bool:
    records = list(zip(*(lines[n::4] for n in range(4)), strict=False))
    return bool(records) and all(a[0] == "@" and c[0] == "+" for a, _, c, _ in records)


def _have_at_headers(lines: Lines) -> bool:
    """A block of them above lines of another kind. Tweets open with `@` too, but throughout."""
    lines = [line for line in lines if line[0] not in "#%"]
    size = next((n for n, line in enumerate(lines) if not re.match(r"@[A-Za-z]", line)), len(lines))
    block, body = lines[:size], lines[size:]
    if size < 2:
        return False
    if _share(_KEYWORD, block) or block[-1].lower() == "@data":
        return True
    is_closed = bool(body) and _share("@(?!End$)", body) < 0.1
    return is_closed and (_share(r"@\S+$|@\S+\t", block) > 0 or _share(r"\S+$|[-\d]", body) > 0.8)


def _are_markup(lines: Lines) -> bool:
    if re.match(r"<\?xml|<!doctype|<html", lines[0], re.I):
        return True
    is_closed = any("</" in line or "/>" in line for line in lines)
    return (
        len(lines) > 2 and is_closed and _share(_TAG, lines[:1]) > 0 and _share(_TAG, lines) > 0.6
    )


def _are_fields(lines: Lines) -> bool:
    """The same few keys open the lines in turn, as in YAML."""
    keys = Counter(found[found.lastindex or 0] for found in map(_FIELD.match, lines) if found)
    recurring = [count for key, count in keys.items() if count > 1 and key not in _SPEAKERS]
    return len(recurring) > 1 and sum(recurring) >= max(6, 0.6 * len(lines))


def _are_settings(lines: Lines) -> bool:
    lines = [line for line in lines if line[0] not in "#;"] or lines
    is_sectioned = _share(r"\[[\w .:-]+\]$", lines[:1]) > 0
    return is_sectioned and _share(r"[\w.-]+ *= *\S", lines) > 0.5


def _are_stamped(lines: Lines) -> bool:
    return len(lines) > 1 and _share(_STAMP, lines[:1]) > 0 and _share(_STAMP, lines) > 0.6


def _are_numbered_blocks(lines: Lines) -> bool:
    """A count stands on a line of its own before each few lines of text."""
    numbers = [int(line) for line in lines if re.fullmatch(r"\d{1,9}", line)]
    is_counting = len(numbers) > 2 and all(b == a + 1 for a, b in pairwise(numbers))
    is_beside_text = _share(r"[^\W\d]", lines) >= 1 / 3
    return is_counting and is_beside_text and len(numbers) >= len(lines) / 6


def _are_annotations(lines: Lines) -> bool:
    """Between the sentences, as in M2's corrections and AMR's graphs."""
    return _share(r"A -?\d+ -?\d+\|\|\||# ::snt |\(\w+ / \S|:ARG\d ", lines) > 0.2


def _are_trees(lines: Lines) -> bool:
    return _share(r"\( ?\(?[A-Z\d][\w$-]* \(\S+ ", lines) > 0.5


def _are_sparse_rows(lines: Lines) -> bool:
    return _share(r"\S+(?: \w+:[-+\d.e]+){2,}$", lines) > 0.8


def _open_another_format(lines: Lines) -> bool:
    return bool(re.match(_OPENINGS, lines[0]))


_STRUCTURES: tuple[tuple[Callable[[Lines], bool], Message], ...] = (
    (_are_subtitles, msg("subtitles")),
    (_are_fastq, msg("sequencing reads in FASTQ")),
    (_have_at_headers, msg("data under a block of `@` headers")),
    (_are_markup, msg("XML or HTML")),
    (_open_another_format, msg("another program's own format")),
    (_are_fields, msg("records with a field on each line")),
    (_are_settings, msg("a file of settings")),
    (_are_stamped, msg("a log, with a time before each line")),
    (_are_numbered_blocks, msg("numbered blocks of text")),
    (_are_annotations, msg("sentences between lines of annotation")),
    (_are_trees, msg("bracketed trees")),
    (_are_sparse_rows, msg("rows of `index:value` pairs")),
)
