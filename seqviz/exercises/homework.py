"""`seqviz homework`: a notebook of stubs, and the pytest file that marks it."""

import json
from collections.abc import Iterator
from pathlib import Path

from seqviz.exercises.catalogue import PROBLEMS
from seqviz.exercises.problem import Problem
from seqviz.messages import Message, msg

NOTEBOOK, MARKER = "exercises.ipynb", "test_exercises.py"
_IMPORTS = """import torch
from torch.nn.utils.rnn import PackedSequence, pad_sequence

import seqviz"""
_TITLE = msg("Padded sequences: write it yourself")
_INTRODUCTION = msg(
    "Each exercise has two cells. Run the first to see the task and an example. In the second, "
    "write the function and run it: if it is wrong, you get a small batch on which it fails, "
    "drawn. Keep the functions' names, because `pytest` marks them by name."
)
_INSTALLING = msg(
    "This notebook needs seqviz in its kernel: run `pip install .` in a copy of seqviz's "
    "repository."
)
_CONVENTIONS = msg(
    "The batch axis comes first, a mask is `True` on real tokens, and lengths come in any order. "
    "No row is empty, and a function must leave its arguments as they were."
)


def task_code(problem: Problem, language: str) -> str:
    lang = "" if language == "en" else f', lang="{language}"'
    return f'seqviz.exercise("{problem.name}"{lang})'


def notebook_text(language: str) -> str:
    cells = [cell | {"id": f"cell-{n}"} for n, cell in enumerate(_cells(language))]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}, ensure_ascii=False, indent=1)


def _cells(language: str) -> Iterator[dict[str, object]]:
    def said(message: Message) -> str:
        return "".join(f"`{run}`" if is_code else run for run, is_code in message.parts(language))

    when_stuck = msg(
        "If you are stuck, run `{task}.hint()`, and after that `{task}.solution()`.",
        task=task_code(PROBLEMS["pad"], language),
    )
    paragraphs = map(said, (_INTRODUCTION, _CONVENTIONS, when_stuck, _INSTALLING))
    yield _markdown("\n\n".join([f"# {said(_TITLE)}", *paragraphs]))
    yield _code(_IMPORTS)
    for number, problem in enumerate(PROBLEMS.values(), 1):
        task = task_code(problem, language)
        yield _markdown(f"## {number}. `{problem.name}`\n\n{said(problem.summary)}")
        yield _code(task)
        stub = f"def {problem.signature}:\n    raise NotImplementedError"
        yield _code(f"{stub}\n\n\n{task}.check({problem.name})")


def _markdown(text: str) -> dict[str, object]:
    return {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(keepends=True)}


def _code(text: str) -> dict[str, object]:
    return _markdown(text) | {"cell_type": "code", "execution_count": None, "outputs": []}


def marker_text(language: str) -> str:
    source = Path(__file__).with_name("marker.py").read_text("utf-8")
    return source.replace('LANGUAGE = "en"', f'LANGUAGE = "{language}"')


def write(folder: Path, language: str) -> dict[Path, bool]:
    """For each file, whether it was written. One that is there may hold somebody's work."""
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name, text in ((NOTEBOOK, notebook_text(language)), (MARKER, marker_text(language))):
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
            written[folder / name] = True
        except FileExistsError:
            written[folder / name] = False
    return written
