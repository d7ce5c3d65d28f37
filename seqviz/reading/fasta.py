"""FASTA: a `>` line names each sequence, and the lines under it are its letters."""

import re

from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.store import TextStore
from seqviz.reading.texts import read_texts

SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".ffn", ".fas")

_RESIDUES = re.compile(r"[A-Za-z*.-]+|(?:[A-Za-z]{10} )+[A-Za-z]{1,10}")
_NO_SPACES = str.maketrans("", "", " \t\u00a0")


def is_fasta(source: Source, *, declared: bool) -> bool:
    lines = [line.strip() for line in source.head.split("\n", 200)[:200]]
    lines = [line for line in lines if line and line[0] != ";"]
    if not lines or lines[0][0] != ">" or lines[0].startswith(">>>"):
        return False
    if declared:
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
    store = TextStore()
    for number, line in source.lines(any_length=True):
        letters = line.translate(_NO_SPACES).strip()
        if letters.startswith(">"):
            store.append("", number)
        elif store and not letters.startswith(";"):
            store.continue_last(letters)
    return read_texts(store, "char", source.report).explained(format="fasta", unit=None)
