"""Formats that are read a line at a time: plain text, a token a line, and bare lengths."""

import re
from itertools import islice, pairwise

from seqviz.messages import msg, msg_n
from seqviz.reading.conll import read_conll
from seqviz.reading.decision import WHOLE_LINES, Choice
from seqviz.reading.limits import nothing_to_read
from seqviz.reading.numerals import is_number, is_numbers, split_numbers, to_length
from seqviz.reading.options import Options
from seqviz.reading.result import Reading, skipped
from seqviz.reading.source import Source
from seqviz.reading.texts import Texts, read_texts

_SAMPLE_LINES = 999
_WHOLE_NUMBER = re.compile(r"0|(?!0)\d{1,12}")
_TOKENS = Choice(msg("a token on each line, and a blank line after each sequence"), format="conll")


def read_lines(source: Source, options: Options) -> Reading:
    if options.header:
        source = source.without_header()[1]
    if not (texts := _texts(source)):
        raise nothing_to_read()
    if options.format == "sequence":
        whole = Texts([(texts.lines[0], " ".join(texts))])
        return read_texts(whole, options.unit).explained(format="sequence")
    reading = _as_lengths(texts, options)
    reading = reading or read_texts(texts, options.unit).explained(format="lines")
    blanks = texts.lines[-1] - texts.lines[0] + 1 - len(texts)
    remarks = skipped(msg_n("{n:,} blank line", "{n:,} blank lines", blanks))
    rivals = [_TOKENS] if options.format is None and _last_tokens(texts) else []
    return reading.explained(*remarks, rivals=rivals, header=options.header)


def read_token_lines(source: Source, options: Options) -> Reading | None:
    """A list of names may have a stray blank line, but not so many, and has no full stops."""
    texts = _texts(source, _SAMPLE_LINES)
    ends = _last_tokens(texts)
    is_regular = len(ends) > max(1, len(texts) / 80) or set(ends) & set(".!?。")
    if not is_regular or is_numbers(texts[0]) or options.unit == "char":
        return None
    reading = read_conll(source, options, declared=True)
    remark = msg("Each line is one token, and a blank line ends a sequence.")
    return reading and reading.explained(remark, rivals=[WHOLE_LINES])


def are_durations(source: Source) -> bool:
    """One number on each line, and some are fractions."""
    texts = _texts(source, _SAMPLE_LINES)
    return all(map(is_number, texts)) and "." in "".join(texts)


def _texts(source: Source, limit: int | None = None) -> Texts:
    filled = ((n, text) for n, line in source.lines(any_length=True) if (text := line.strip()))
    return Texts(islice(filled, limit))


def _last_tokens(texts: Texts) -> list[str]:
    """Those before a blank line, if the lines could be tokens."""
    sample = texts[:_SAMPLE_LINES]
    if not all(len(text[:99].split()) == 1 for text in sample):
        return []
    ends = [sample[n] for n, (a, b) in enumerate(pairwise(texts.lines[: len(sample)])) if b > a + 1]
    return ends if len(ends) < len(sample) / 2 else []


def _as_lengths(texts: Texts, options: Options) -> Reading | None:
    is_told = options.format == "lengths" and all(map(is_numbers, texts))
    may_guess = options.format != "lines" and options.unit is None and len(texts) > 1
    if not (is_told or (may_guess and all(map(_WHOLE_NUMBER.fullmatch, texts)))):
        return None
    numbers = ((n, texts.lines[row]) for row, piece in texts.pieces() for n in split_numbers(piece))
    reading = Reading.of((to_length(number, line) for number, line in numbers), None)
    remark = msg("Each line is one whole number, so the numbers are read as lengths.")
    return reading.explained(*[] if is_told else [remark], format="lengths")
