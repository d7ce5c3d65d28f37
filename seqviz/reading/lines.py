"""Formats that are read a line at a time: plain text, a token a line, bare lengths and FASTA."""

import re
from itertools import pairwise

from seqviz.messages import msg, msg_n
from seqviz.reading.conll import read_conll
from seqviz.reading.decision import WHOLE_LINES, Choice
from seqviz.reading.limits import nothing_to_read
from seqviz.reading.numerals import is_numbers, split_numbers, to_length
from seqviz.reading.options import Options
from seqviz.reading.result import Reading, skipped
from seqviz.reading.source import Source
from seqviz.reading.texts import Texts, read_texts

_WHOLE_NUMBER = re.compile(r"0|(?!0)\d{1,12}")
_RESIDUES = re.compile(r"[A-Za-z*.-]+|(?:[A-Za-z]{10} )+[A-Za-z]{1,10}")
_FASTA_RECORD = re.compile(rb"^[ \t]*>.*((?:\n(?![ \t]*>).*+)*+)", re.M)
_TOKENS = Choice(msg("a token on each line, and a blank line after each sequence"), format="conll")


def read_lines(source: Source, options: Options) -> Reading:
    texts = Texts((n, text) for n, line in source.lines(any_length=True) if (text := line.strip()))
    if not texts:
        raise nothing_to_read()
    if options.format == "sequence":
        whole = Texts([(texts.lines[0], " ".join(texts))])
        return read_texts(whole, options.unit).explained(format="sequence")
    ends = [texts[n] for n, (a, b) in enumerate(pairwise(texts.lines[:999])) if b > a + 1]
    is_tokens = options.format is None and all(len(t[:99].split()) == 1 for t in texts[:999])
    rivals = [_TOKENS] if is_tokens and 0 < len(ends) < len(texts[:999]) / 2 else []
    # A list of names may have a stray blank line, but not so many, and has no full stops.
    is_regular = len(ends) > max(1, len(texts[:999]) / 80) or set(ends) & set(".!?。")
    is_words = not is_numbers(texts[0]) and options.unit != "char"
    if rivals and is_regular and is_words and (reading := read_conll(source, options, True)):
        remark = msg("Each line is one token, and a blank line ends a sequence.")
        return reading.explained(remark, rivals=[WHOLE_LINES])
    blanks = texts.lines[-1] - texts.lines[0] + 1 - len(texts)
    remarks = skipped(msg_n("{n:,} blank line", "{n:,} blank lines", blanks))
    if options.format != "lengths" or not all(map(is_numbers, texts)):
        may_guess = options.format != "lines" and options.unit is None and len(texts) > 1
        if not (may_guess and all(map(_WHOLE_NUMBER.fullmatch, texts))):
            reading = read_texts(texts, options.unit)
            return reading.explained(*remarks, rivals=rivals, format="lines")
        remarks.append(msg("Each line is one whole number, so the numbers are read as lengths."))
    numbers = ((n, texts.lines[row]) for row, piece in texts.pieces() for n in split_numbers(piece))
    reading = Reading.of((to_length(number, line) for number, line in numbers), None)
    return reading.explained(*remarks, rivals=rivals, format="lengths")


def read_fasta(source: Source, declared: bool) -> Reading | None:
    """A `>` line names each sequence, and the lines under it are its letters."""
    lines = [text for line in source.head.split("\n", 200)[:200] if (text := line.strip())]
    lines = [line for line in lines if line[0] != ";"]
    if not (lines and re.match(">(?!>>)", lines[0]) and (declared or _is_fasta(lines))):
        return None
    bodies = (re.sub(rb"\n;.*", b"", match[1]) for match in _FASTA_RECORD.finditer(source.data))
    texts = Texts((1, b.translate(None, b" \t\n").decode().replace("\u00a0", "")) for b in bodies)
    return read_texts(texts, "char").explained(format="fasta", unit=None)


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
