"""Marks the functions in the notebook beside this file. Run `pytest`: one test an exercise.

It runs the notebook's code, so mark other people's work in a sandbox.
"""

import ast
import json
import linecache
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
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

Names = dict[str, Any]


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


def is_answer(value: object) -> bool:
    """Not so `mask = torch.tensor(...)`, nor `from torch.nn.functional import pad`."""
    return callable(value) and getattr(value, "__module__", "") != "torch.nn.functional"


@dataclass
class Notebook:
    names: Names = field(default_factory=lambda: {"__name__": "__main__"})
    answers: Names = field(default_factory=dict)
    after_cell: dict[str, Names] = field(default_factory=dict)  # as each answer's cell left them
    at_end: Names = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)


@pytest.fixture(scope="module")
def notebook() -> Notebook:
    """An error on the way costs only what depends on it."""
    run = Notebook()
    for place, source in code_cells():
        linecache.cache[place] = (len(source), None, source.splitlines(keepends=True), place)
        try:
            body = statements(source, place)
        except SyntaxError as error:
            run.errors.append(f"{place}: SyntaxError: {error.msg}, line {error.lineno}")
            continue
        before = dict(run.answers)
        for statement in body:
            try:
                exec(compile(ast.Module([statement], []), place, "exec"), run.names)
            except (Exception, SystemExit) as error:
                run.errors.append(f"{place}: {type(error).__name__}: {error}")
            run.answers |= {n: run.names[n] for n in EXERCISES if is_answer(run.names.get(n))}
        for name, answer in run.answers.items():
            if answer is not before.get(name):
                run.after_cell[name] = dict(run.names)
    run.at_end = run.names | run.answers
    return run


@pytest.mark.parametrize("name", EXERCISES)
def test_exercise(name: str, notebook: Notebook) -> None:
    if name not in notebook.answers:
        missing = f"{NOTEBOOK.name} defines no {name}()."
        pytest.fail("\n".join([missing, *notebook.errors]), pytrace=False)
    # A later cell may mend a helper, or may reuse a name, as `B, T, F = x.shape` does.
    for names in (notebook.at_end, notebook.after_cell[name]):
        notebook.names.update(names)
        result = seqviz.exercise(name, lang=LANGUAGE).check(notebook.answers[name])
        if result.ok:
            return
    pytest.fail(str(result), pytrace=False)
