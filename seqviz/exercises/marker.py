"""Marks the functions in the notebook beside this file. Run `pytest`: one test an exercise.

It runs the notebook's code, so mark other people's work in a sandbox.
"""

import ast
import json
import linecache
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import seqviz

NOTEBOOK = Path(__file__).with_name("exercises.ipynb")
LANGUAGE = "en"
# To set fewer, remove names.
EXERCISES = [
    "pad",
    "mask",
    "last_state",
    "batch_sizes",
    "pack",
    "unpack",
    "masked_mean",
    "masked_max",
    "masked_softmax",
    "position_ids",
    "block_mask",
    "collate",
]
IPYTHON_ONLY = re.compile(r"(?m)^([ \t]*)(?:[%!?].*|[\w.]+\?+[ \t]*)$")  # %time, !pip, name?


def code_cells() -> Iterator[tuple[str, str]]:
    cells = json.loads(NOTEBOOK.read_text("utf-8"))["cells"]
    for number, cell in enumerate(cells, 1):
        if cell["cell_type"] == "code":
            yield f"cell {number}", "".join(cell["source"])


def statements(source: str, place: str) -> list[ast.stmt]:
    """Without the bare expressions, which only show or try something."""
    try:
        body = ast.parse(source, place).body
    except SyntaxError:
        body = ast.parse(IPYTHON_ONLY.sub(r"\1pass", source), place).body
    return [statement for statement in body if not isinstance(statement, ast.Expr)]


@pytest.fixture(scope="module")
def notebook() -> tuple[dict[str, Any], list[str]]:
    """Its functions, and the errors on the way. An error costs only what depends on it."""
    names: dict[str, Any] = {"__name__": "__main__"}
    answers: dict[str, Any] = {}
    errors = []
    for place, source in code_cells():
        linecache.cache[place] = (len(source), None, source.splitlines(keepends=True), place)
        try:
            body = statements(source, place)
        except SyntaxError as error:
            errors.append(f"{place}: SyntaxError: {error.msg}, line {error.lineno}")
            continue
        for statement in body:
            try:
                exec(compile(ast.Module([statement], []), place, "exec"), names)
            except (Exception, SystemExit) as error:
                errors.append(f"{place}: {type(error).__name__}: {error}")
            answers |= {name: names[name] for name in EXERCISES if callable(names.get(name))}
    # An experiment such as `mask = torch.tensor(...)` must not cost the function `mask` its mark.
    names |= answers
    return answers, errors


@pytest.mark.parametrize("name", EXERCISES)
def test_exercise(name: str, notebook: tuple[dict[str, Any], list[str]]) -> None:
    answers, errors = notebook
    if name not in answers:
        pytest.fail("\n".join([f"{NOTEBOOK.name} defines no {name}().", *errors]), pytrace=False)
    result = seqviz.exercise(name, lang=LANGUAGE).check(answers[name])
    if not result.ok:
        pytest.fail(str(result), pytrace=False)
