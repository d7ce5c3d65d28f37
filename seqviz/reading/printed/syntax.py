"""The tokens of printed values, with the full-width forms that a Chinese keyboard types."""

import json
import re
import sys
from typing import Any

from seqviz.reading.limits import lone_surrogate, nul_character
from seqviz.reading.numerals import NUMBER

NAME = r"[^\W\d]\w*+(?:\.[^\W\d]\w*+)*+"
STRING = (
    r"""[ubr]?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|“[^”\n]{0,5000}+”|‘[^’\n]{0,5000}+’"""
)
TOKEN = re.compile(
    rf"(?P<ellipsis>\.\.\.|…)|(?P<number>{NUMBER}(?![\w.+*/-]))|(?P<string>{STRING})"
    rf"|(?P<bracket>[\[({{［【（])|(?P<angled><[^<>\n]{{1,80}}>)|(?P<name>{NAME})"
)
# A whole innermost list at once: far quicker than token by token.
ONLY_NUMBERS = re.compile(rf"\s*+(?:{NUMBER}(?:\s*+,\s*+|\s++|(?=\])))++(?=\])")
# After a newline, "... " is the prompt for a continued line; an elision is indented.
GAP = re.compile(r"(?:\n\.\.\.(?= )|[\s\u200b]|#[^\n]*+)*+")
COMMA = re.compile(rf"{GAP.pattern}[,，、]")
COLON = re.compile(r"\s*+[:：]\s*+")
KEYWORD = re.compile(r"([^\W\d]\w*+) *+= *+")
OPEN_CALL = re.compile(r"\(")
METHOD = re.compile(r"\.(\w++)(?:\([^()\n]*+\))?")

CLOSERS = {
    "[": ("]", "］", "】"),
    "［": ("]", "］"),
    "【": ("]", "】"),
    "(": (")", "）"),
    "（": (")", "）"),
    "{": ("}",),
}
CONSTANTS: dict[str, Any] = {
    "True": 1,
    "true": 1,
    "np.True_": 1,
    "False": 0,
    "false": 0,
    "np.False_": 0,
    "None": None,
    "null": None,
    "np.nan": float("nan"),
    "np.inf": float("inf"),
}
# Methods that leave the sequences as they were written.
HARMLESS_METHODS = frozenset(
    {"to", "cuda", "cpu", "long", "int", "float", "double", "half", "type", "astype"}
    | {"detach", "clone", "contiguous", "numpy", "tolist", "requires_grad_"}
)

_ESCAPE = re.compile(r"\\(u[dD][89abAB]\w\w\\u\w{4}|u\w{4}|U\w{8}|x\w\w|.)")
_SIMPLE_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "b": "\b"} | {c: c for c in "\\'\"/"}
_SURROGATE = re.compile("[\ud800-\udfff]")


def unquote(literal: str, line: int) -> str:
    body = literal.lstrip("ubr")[1:-1]
    if "\\" not in body or literal[0] == "r":
        return body
    text = _ESCAPE.sub(_unescape, body)
    if _SURROGATE.search(text):
        raise lone_surrogate(line)
    if "\0" in text:
        raise nul_character(line)
    return text


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) == 1:
        return _SIMPLE_ESCAPES.get(escape, match[0])
    try:
        if escape[0] == "u":
            return str(json.loads(f'"{match[0]}"'))  # joins the two halves of an emoji
        return chr(min(int(escape[1:], 16), sys.maxunicode))
    except ValueError:
        return match[0]
