"""FASTA: a `>` line names each sequence, and the lines under it are its letters."""

import re

from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.texts import SPLITTERS, Texts, read_texts

_RESIDUES = re.compile(r"[A-Za-z*.-]+|(?:[A-Za-z]{10} )+[A-Za-z]{1,10}")
_RECORD = re.compile(rb"^[ \t]*>.*((?:\n++(?![ \t]*>).*+)*+)", re.M)


def read_fasta(source: Source, options: Options, declared: bool) -> Reading | None:
    lines = [text for line in source.head.split("\n", 200)[:200] if (text := line.strip())]
    lines = [line for line in lines if line[0] != ";"]
    if not (lines and re.match(">(?!>>)", lines[0]) and (declared or _is_fasta(lines))):
        return None
    bodies = (re.sub(rb"\n;.*", b"", match[1]) for match in _RECORD.finditer(source.data))
    texts = Texts((1, b.translate(None, b" \t\n").decode().replace("\u00a0", "")) for b in bodies)
    if options.unit in (None, *SPLITTERS):  # it has no words; a protein's tokenizer can apply
        return read_texts(texts, "char").explained(format="fasta", unit=None)
    return read_texts(texts, options.unit).explained(format="fasta")


def _is_fasta(lines: list[str]) -> bool:
    """A quotation after a `>`, with a one-word reply under it, is prose."""
    names, body = [n for n in lines if n[0] == ">"], [n for n in lines if n[0] != ">"]
    letters = "".join(body)
    if not body or not all(map(_RESIDUES.fullmatch, body)):
        return False
    if max(map(len, body)) >= 25 or re.fullmatch("[acgtun-]{4,}", letters, re.I):
        return True
    if any(name[1:2] == " " for name in names):
        return letters.isupper() and len(letters) >= 10
    return letters.isupper() or len(names) > 1
