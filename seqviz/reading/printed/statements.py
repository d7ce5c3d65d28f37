"""Finds the values in pasted code or terminal output, and tells such text from prose."""

import re
from dataclasses import dataclass, field
from typing import Any

from seqviz.reading.numerals import NUMBER, split_numbers
from seqviz.reading.printed import syntax
from seqviz.reading.printed.literals import LiteralError, Parser
from seqviz.reading.printed.steps import not_steps
from seqviz.reading.printed.syntax import NAME, STRING
from seqviz.reading.printed.values import WRAPPERS, Array, Expression, Variable, first_expression
from seqviz.reading.source import Progress

_PROMPT = r"(?:>>>|In ?\[\d*\]:|Out ?\[\d*\]:|\(i?[Pp]db\)|\.\.\.:?(?= ))"
_DATA_CALL = rf"(?:\w+\.){{0,4}}(?:{WRAPPERS}|PackedSequence|Size|pa(?:d|ck)_sequence)\("
_CALL = rf"{_DATA_CALL}|(?:torch|np|numpy)\.[\w.]+\("
_LITERAL_CALL = rf"{_DATA_CALL}\s*+(?:[\[({{\d-]|data=|tensor\(|\Z)"
_LABEL = (
    rf"(?P<assigned>{NAME})(?:: ?[\w.]+(?:\[[\w.\[\], ]*\])?)? *+=(?!=) *+"
    rf"|(?P<printed>\w[\w.' ()-]{{0,40}}?) *+[:：=]\s*+|(?P<beside>{NAME}) ++(?={_CALL})"
)
_OPEN = r"[\[［【]"
_ITEM = rf"{_CALL}|(?:{NUMBER}|True|False)(?![^\W\d])|[\"'“‘{{#]"
# Surely a value, so that a mistake in it is an error.
_CERTAIN = (
    rf"{_LITERAL_CALL}|\{{\s*+(?:{STRING})\s*+:|\(\s*+(?:{_LITERAL_CALL}|{_OPEN}{{2}})"
    rf"|(?:{_OPEN}\s*+){{2}}(?:[\[(\]]|{_ITEM}|{NAME}[,，(]|\Z)"
    rf"|{_OPEN}\s*+(?:{_LITERAL_CALL}|[{{#]|\Z|\(?(?:{NUMBER}|{STRING})\s*+(?:[,，]|\Z|{NUMBER}))"
)
# A value if it parses, and prose if not: "[1] See the note".
_POSSIBLE = (
    rf"{_CALL}|{_OPEN}\s*+(?:{_ITEM}|[\]\[(])|\{{\s*+\}}"
    rf"|\((?:{_CALL}|{_OPEN}|{NUMBER},|(?:{STRING}),)"
)

PROMPT = re.compile(rf"(?:{_PROMPT}[^\S\n]*+)?")
LABEL = re.compile(_LABEL)
CERTAIN_VALUE = re.compile(_CERTAIN)
VALUE = re.compile(f"{_CERTAIN}|{_POSSIBLE}")
_TENSOR_LINE = re.compile(rf"^[^\S\n]*+{PROMPT.pattern}(?:{_LABEL})?[\[(]?(?:{_CALL})", re.M)
_ASSIGNABLE = re.compile(rf"{_OPEN}|\{{|{STRING}")
_OTHER_CODE = re.compile(
    r"(?:import [\w.]+(?: as \w+|(?:, ?[\w.]+)*)|from [\w.]+ import .+|```\w*"
    rf"|{NAME}(?:, ?{NAME})* *= *\S.*|{NAME}\(.*\)) *(?:#.*)?$",
    re.M,
)
_BARE_LENGTHS = re.compile(r"(\w{0,20}len(?:gth)?s) *[:：=] *(\d[\d,， \t]*+)$", re.M | re.I)
_ECHO = re.compile(rf"(?:print\(({NAME})\)|({NAME})) *$", re.M)
_BETWEEN = re.compile(r"[^\S\n]*+[,，;]?[^\S\n]*+")
_LINE_END = re.compile(r"(?:#.*)?$", re.M)
_REST = re.compile(r".*")


@dataclass
class Script:
    variables: list[Variable] = field(default_factory=list)
    unread_lines: list[int] = field(default_factory=list)  # neither a value nor plain code
    computed: list[Expression] = field(default_factory=list)  # values that only running would tell


def looks_like_code(head: str) -> bool:
    """A quick test that lets typed sentences pass without parsing."""
    return bool(re.search(r"[\[({［【]", head) or _BARE_LENGTHS.match(head)) and (
        _opens_with_value(head) or _TENSOR_LINE.search(head) is not None
    )


def parse_script(
    text: str, *, declared: bool = False, first_line: int = 1, report: Progress | None = None
) -> Script | None:
    """The values in `text`, or None if it is prose that merely has brackets in it."""
    parser, script, echoed = Parser(text, first_line, report), Script(), ""
    while parser.take(syntax.GAP) and parser.position < len(text):
        prompt = parser.take(PROMPT)
        has_prompt = bool(prompt and prompt[0])
        start = parser.position
        if found := _statement(parser, echoed):
            for variable in found:
                if expression := first_expression(variable.value):
                    script.computed.append(expression)
                else:
                    script.variables.append(variable)

            echoed = ""
            continue
        parser.position = start
        if has_prompt and (echo := _ECHO.match(text, start)):
            echoed = echo[1] or echo[2]
        elif not has_prompt and not _OTHER_CODE.match(text, start):
            script.unread_lines.append(parser.line_at(start))
        parser.take(_REST)
    values = [v for v in script.variables if not isinstance(v.value, str)]
    is_surely_code = (
        declared
        or _TENSOR_LINE.search(text)
        or any(v.depth > 1 or isinstance(v.value, dict) for v in values)
    )
    if not values:
        if script.computed and (_TENSOR_LINE.search(text) or CERTAIN_VALUE.search(text)):
            raise not_steps(script.computed, 1)
        return None
    return script if is_surely_code or not script.unread_lines else None


def _opens_with_value(head: str) -> bool:
    """Whether a value comes before the first line of prose."""
    parser = Parser(head)
    while parser.take(syntax.GAP) and parser.position < len(head):
        prompt = parser.take(PROMPT)
        start = parser.position
        if _BARE_LENGTHS.match(head, start) or _take_label(parser) is not None:
            return True
        parser.position = start
        if not (prompt and prompt[0]) and not _OTHER_CODE.match(head, start):
            return False
        parser.take(_REST)
    return False


def _take_label(parser: Parser) -> str | None:
    """Step to the value that starts here and give its name, or None if no value does."""
    if VALUE.match(parser.text, parser.position):
        return ""
    label = parser.take(LABEL)
    if label is None:
        return None
    is_assigned = label["assigned"] and _ASSIGNABLE.match(parser.text, parser.position)
    if is_assigned or VALUE.match(parser.text, parser.position):
        return label["assigned"] or label["printed"] or label["beside"]
    return None


def _statement(parser: Parser, echoed: str) -> list[Variable]:
    """The values from here to the end of their line; none if anything else stands there."""
    if bare := parser.take(_BARE_LENGTHS):
        lengths = Array(split_numbers(bare[2]))
        lengths.line = parser.line_at(bare.start())
        return [Variable(bare[1], lengths, lengths.line)]
    found: list[Variable] = []
    is_sure = False
    while not found or not parser.take(_LINE_END):
        before = parser.position
        name = _take_label(parser)
        if name is None:
            parser.position = before
            # Words after a value make the line a sentence; a stray sign is a slip.
            if is_sure and parser.text[before] in ")]}*+":
                raise parser.unexpected()
            return []
        start, expanded = parser.position, parser.expanded_chars
        is_sure = is_sure or CERTAIN_VALUE.match(parser.text, start) is not None
        try:
            value: Any = parser.top_value()
        except LiteralError:
            if is_sure:
                raise
            parser.position = before
            return []
        chars = parser.position - start + parser.expanded_chars - expanded
        found.append(Variable(name or echoed, value, parser.line_at(start), chars, parser.deepest))
        for part in parser.listed if parser.listed and not first_expression(value) else ():
            part.is_nested = True
        echoed = ""
        parser.take(_BETWEEN)
    parser.variables.update({variable.name: variable for variable in found if variable.name})
    return found
