"""The source of real functions, so that the code which is shown is the code that ran."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from textwrap import dedent

Function = Callable[..., object]


@cache
def source_of(*functions: Function) -> str:
    return "\n\n".join(map(inspect.getsource, functions))


@dataclass(frozen=True)
class Body:
    text: str  # as part of a script that has set the function's parameters
    lines: dict[str, str]  # by name


@cache
def body_of(function: Function) -> Body:
    """Of a function that ends in `return locals()`. A comment `#: name` names its statement."""
    source = inspect.getsource(function)
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    statements = definition.body[bool(ast.get_docstring(definition)) : -1]
    parts = [line.partition("  #: ") for line in source.split("\n")]

    def text(first: ast.stmt, last: ast.stmt) -> str:
        return dedent("\n".join(code for code, _, _ in parts[first.lineno - 1 : last.end_lineno]))

    named = {
        name: text(statement, statement)
        for statement in statements
        for _, _, name in parts[statement.lineno - 1 : statement.end_lineno]
        if name
    }
    return Body(text(statements[0], statements[-1]), named)
