"""Finds the values in pasted code or terminal output, and tells such text from prose."""

import re
from dataclasses import dataclass, field

from seqviz.reading.numerals import NUMBER, split_numbers
from seqviz.reading.printed.literals import GAP, NAME, STRING, LiteralError, Parser, Variable
from seqviz.reading.printed.values import WRAPPERS, Array, Expression, Shape, first_expression
from seqviz.reading.source import HEAD_CHARS

_PROMPT = r"(?:>>>|In ?\[\d*\]:|Out ?\[\d*\]:|\(i?[Pp]db\)|\.\.\.:?(?= ))"
_DATA_CALL = rf"(?:\w+\.){{0,4}}(?:{WRAPPERS}|PackedSequence|Size|pa(?:d|ck)_sequence)\("
_CALL = rf"{_DATA_CALL}|(?:torch|np|numpy)\.[\w.]+\("
_LITERAL_CALL = rf"{_DATA_CALL}\s*+(?:[\[({{\d-]|data=|size=|tensor\(|\Z)"
_LABEL = (
    rf"(?P<assigned>{NAME})(?:: ?[\w.]+(?:\[[\w.\[\], ]*\])?)? *+=(?!=) *+"
    rf"|(?P<printed>\w[\w.' ()-]{{0,40}}?) *+[:：=]\s*+"
    rf"|(?P<beside>[\w.]++(?: \w++){{0,2}}?) ++(?=[\[(]?(?:{_CALL})|\[\[[\d -]|\{{['\"])"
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
    rf"|\((?:{_CALL}|{_OPEN}|\{{['\"]|{NUMBER},|(?:{STRING}),)"
)

_TYPED = re.compile(rf"{_PROMPT}[^\S\n]*+")
_CERTAIN_VALUE = re.compile(_CERTAIN)
VALUE = re.compile(f"{_CERTAIN}|{_POSSIBLE}")
_TENSOR_LINE = re.compile(rf"^[^\S\n]*+(?:{_TYPED.pattern})?(?:{_LABEL})?[\[(]?(?:{_CALL})", re.M)
# Reaches to where a value starts, past its label if it has one.
_UP_TO_VALUE = re.compile(
    rf"(?={VALUE.pattern})|(?>{_LABEL})(?={VALUE.pattern}|(?(assigned)(?:{_OPEN}|\{{|{STRING})|(?!)))"
)
_OTHER_CODE = re.compile(
    r"(?:import [\w.]+(?: as \w+|(?:, ?[\w.]+)*)|from [\w.]+ import .+|```\w*"
    rf"|{NAME}(?:, ?{NAME})*+ *= *\S.*|{NAME}\(.*\)) *(?:#.*)?$",
    re.M,
)
_CALL_ON_NUMBERS = re.compile(rf"{NAME}\(\[[\[ ]*+{NUMBER}")  # such as a misspelt `tensor`
_BARE_LENGTHS = re.compile(r"(\w{0,20}len(?:gth)?s) *[:：=] *(\d[\d,， \t]*+)$", re.M | re.I)
_ECHO = re.compile(rf"(?:print\(({NAME})\)|({NAME})) *$", re.M)
# After a value, `print` may have put a label, a dtype or a device.
_BETWEEN = re.compile(
    r"(?: ++(?:-?\d++|torch\.[a-z]++\d*+|cpu|cuda:\d)(?= |$))*+[^\S\n]*+[,，;]?[^\S\n]*+", re.M
)
_LINE_END = re.compile(r"(?:#.*)?$", re.M)
_REST = re.compile(r".*")


@dataclass
class Script:
    variables: list[Variable] = field(default_factory=list)
    unread_lines: list[int] = field(default_factory=list)  # neither a value nor plain code
    computed: list[Expression] = field(default_factory=list)  # values that only running would tell
    unknown_calls: list[int] = field(default_factory=list)  # lines that may have been meant as data

    def add(self, variables: list[Variable]) -> None:
        for variable in variables:
            if expression := first_expression(variable.value):
                self.computed.append(expression)
            else:
                self.variables.append(variable)


def parse_script(text: str, *, declared: bool = False, first_line: int = 1) -> Script | None:
    """The values in `text`, or None if it is prose that merely has brackets in it."""
    parser, script, echoed = Parser(text, first_line), Script(), ""
    # A value must come before any prose, unless a tensor is printed near the top.
    may_be_code = declared or _TENSOR_LINE.search(text[:HEAD_CHARS]) is not None
    while parser.take(GAP) and parser.position < len(text):
        has_prompt = parser.take(_TYPED)
        start = parser.position
        found = _statement(parser, echoed)
        may_be_code = may_be_code or bool(found or _UP_TO_VALUE.match(text, start))
        if found:
            script.add(found)
            echoed = ""
            continue
        parser.position = start
        if has_prompt and (echo := _ECHO.match(text, start)):
            echoed = echo[1] or echo[2]
        elif not has_prompt and not _OTHER_CODE.match(text, start):
            if not may_be_code:
                return None
            script.unread_lines.append(parser.line_at(start))
        elif _CALL_ON_NUMBERS.match(text, start):
            script.unknown_calls.append(parser.line_at(start))
        parser.take(_REST)
    return script if _is_code(script, text, declared) else None


def _is_code(script: Script, text: str, declared: bool) -> bool:
    values = [v for v in script.variables if not isinstance(v.value, str)]
    has_tensor = _TENSOR_LINE.search(text) is not None
    if not values:
        if script.computed and (has_tensor or _CERTAIN_VALUE.search(text)):
            raise script.computed[0].error()
        return False
    is_nested = any(v.depth > 1 or isinstance(v.value, dict) for v in values)
    return declared or has_tensor or is_nested or not script.unread_lines


def _statement(parser: Parser, echoed: str) -> list[Variable]:
    """The values from here to the end of their line; none if anything else stands there."""
    if bare := parser.take(_BARE_LENGTHS):
        return [Variable(bare[1], Array(split_numbers(bare[2]), parser.line_at(bare.start())))]
    found: list[Variable] = []
    is_sure = False
    while not found or not parser.take(_LINE_END):
        label = parser.take(_UP_TO_VALUE)
        if label is None:
            # Words after a value make the line a sentence; a stray sign is a slip.
            if is_sure and parser.text[parser.position] in ")]}*+":
                raise parser.unexpected()
            return []
        start, expanded = parser.position, parser.expanded_chars
        is_sure = is_sure or _CERTAIN_VALUE.match(parser.text, start) is not None
        try:
            value = parser.top_value()
        except LiteralError:
            if is_sure:
                raise
            return []
        chars = parser.position - start + parser.expanded_chars - expanded
        name = label["assigned"] or label["printed"] or label["beside"] or echoed
        found.append(Variable(name, value, chars, parser.deepest))
        for part in parser.listed if parser.listed and not first_expression(value) else ():
            part.is_nested = True
        echoed = name if isinstance(value, Shape) else ""  # print("x", x.shape, x)
        parser.take(_BETWEEN)
    parser.variables.update({variable.name: variable for variable in found if variable.name})
    return found
