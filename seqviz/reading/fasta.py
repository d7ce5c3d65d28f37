"""FASTA: a `>` line names each sequence, and the lines under it are its letters."""

import re

from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.store import TextStore
from seqviz.reading.texts import read_texts

SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".ffn", ".fas")

_RESIDUES = re.compile(r"[A-Za-z*.-]+|(?:[A-Za-z]{10} )+[A-Za-z]{1,10}")
_NAME_LINE = re.compile(r"\n[ \t]*+([>;])[^\n]*+")


def is_fasta(source: Source, *, insist: bool) -> bool:
    lines = [line.strip() for line in source.head.split("\n", 200)[:200]]
    lines = [line for line in lines if line and line[0] != ";"]
    if not lines or lines[0][0] != ">" or lines[0].startswith(">>>"):
        return False
    if insist:
        return True
    names = [line for line in lines if line[0] == ">"]
    body = [line for line in lines if line[0] != ">"]
    if not body or not all(map(_RESIDUES.fullmatch, body)):
        return False
    # "> a quotation" with a one-word reply under it is prose.
    letters = "".join(body)
    is_dna = len(letters) > 3 and set(letters.lower()) <= set("acgtun-")
    if is_dna or max(map(len, body)) >= 25:
        return True
    if any(name[1:2] == " " for name in names):
        return letters.isupper() and len(letters) >= 10
    return letters.isupper() or len(names) > 1


def read_fasta(source: Source) -> Reading:
    source.check_count(r"\n>")
    store, line, unfinished = TextStore(), 0, "\n"
    for chunk in source.chunks():
        text, start, unfinished = unfinished + chunk, 0, ""
        for name in _NAME_LINE.finditer(text):
            _add_letters(store, text[start : name.start()])
            line += text.count("\n", start, name.end())
            start = name.end()
            if name[1] == ">":
                store.append("", line)
            if start == len(text):  # the name may go on in the next chunk, as a comment
                unfinished, line = "\n;", line - 1
        if text.endswith("\n"):
            unfinished, line = "\n", line - 1
        _add_letters(store, text[start:])
        line += text.count("\n", start)
    return read_texts(store, "char", source.report).explained(format="fasta", unit=None)


def _add_letters(store: TextStore, lines: str) -> None:
    if store:
        store.continue_last("".join(lines.split()))
