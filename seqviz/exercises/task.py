"""`seqviz.exercise`. A task and its result are text in a terminal, and drawn in a notebook."""

import inspect
import re
from typing import Any, overload

import torch

from seqviz.batch import InputError
from seqviz.draw.scene import Scene
from seqviz.exercises.cases import Case
from seqviz.exercises.catalogue import PROBLEMS
from seqviz.exercises.comparing import parts_of
from seqviz.exercises.display import (
    arguments_text,
    drawn,
    in_language,
    lesson_html,
    lesson_text,
    listed,
    result_text,
)
from seqviz.exercises.marking import UNDRAWN, Attempt, first_failure
from seqviz.exercises.picture import example_scene, failure_scene
from seqviz.exercises.problem import Function, Parts, Problem
from seqviz.messages import LANGUAGES, Message, code_in, msg

_FAILS = msg("A small batch on which it fails.")
_IMPORTS = {
    r"\btorch\.": "import torch",
    r"\bTensor\b": "from torch import Tensor",
    r"\bPackedSequence\b": "from torch.nn.utils.rnn import PackedSequence",
    r"= pad_sequence\(": "from torch.nn.utils.rnn import pad_sequence",
}


class Text(str):
    """A string that shows as it prints, without quotes."""

    def __repr__(self) -> str:
        return str(self)


class Result:
    """True if the answer passed."""

    def __init__(self, problem: Problem, language: str, failure: Attempt | None) -> None:
        self._problem, self._language, self._failure = problem, language, failure

    @property
    def ok(self) -> bool:
        return self._failure is None

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        """On one line, because pytest escapes and cuts what it shows of a failed `assert`."""
        parts = (self._said(), self._line())
        return " ".join(part.text(self._language) for part in parts if part)

    def __str__(self) -> str:
        problem, language, failure = self._problem, self._language, self._failure
        lines = [f"{problem.name}: {self._said().text(language)}"]
        if line := self._line():
            lines.append(line.text(language))
        if failure and failure.kind not in UNDRAWN:
            values = arguments_text(problem, failure.case)
            if failure.given:
                values[msg("yours").text(language)] = result_text(problem, failure.given)
            values[msg("right").text(language)] = result_text(problem, failure.right)
            lines += [*listed(values), lesson_text(problem, language)]
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        problem, language, failure = self._problem, self._language, self._failure
        heading = f"<b>{'✓' if self.ok else '✗'} <code>{problem.name}</code></b>"
        line = f"<p>{own.html(language)}</p>" if (own := self._line()) else ""
        if not failure or failure.kind in UNDRAWN:
            return in_language(f"<p>{heading} {self._said().html(language)}</p>{line}", language)
        picture = drawn(self._scene(failure), language)
        html = f"<p>{heading} {_FAILS.html(language)}</p>{line}{picture}"
        return in_language(html + lesson_html(problem, language), language)

    def _scene(self, failure: Attempt) -> Scene:
        return failure_scene(self._problem, failure, self._said())

    def _said(self) -> Message:
        if self._failure and self._failure.said:
            return self._failure.said
        return msg("Right on every batch.")

    def _line(self) -> Message | None:
        line = self._failure.line if self._failure else None
        if line and line.code:
            return msg("Line {n}: `{code}`", n=line.number, code=line.code)
        return None


class Task:
    def __init__(self, problem: Problem, language: str) -> None:
        self._problem, self._language = problem, language

    def check(self, function: Function) -> Result:
        """Try `function` on batches that catch the usual slips. It never raises for a wrong one."""
        if not callable(function):
            raise InputError(
                msg(
                    "`check` takes the function itself, as in `check({name})`, not a `{given}`.",
                    name=self._problem.name,
                    given=type(function).__name__,
                )
            )
        with torch.inference_mode(False):
            failure = first_failure(self._problem, function)
        if failure:  # of its many calls, only what it printed for the batch that is shown
            print(failure.printed, end="")
        return Result(self._problem, self._language, failure)

    def hint(self) -> str:
        """A nudge, without the answer."""
        return Text(self._problem.hint.text(self._language))

    def solution(self) -> str:
        """The source of one right answer, which runs as it stands."""
        function = self._problem.solution
        source = inspect.getsource(function).replace(function.__name__, self._problem.name, 1)
        imports = [line for use, line in _IMPORTS.items() if re.search(use, source)]
        return Text(code_in("\n".join([*imports, "", "", source]), self._language))

    def __repr__(self) -> str:
        problem, language = self._problem, self._language
        case, right = self._example()
        values = arguments_text(problem, case) | {
            msg("result").text(language): result_text(problem, right)
        }
        lines = [problem.signature, problem.statement.text(language), *listed(values)]
        return "\n".join([*lines, lesson_text(problem, language)])

    def _repr_html_(self) -> str:
        problem, language = self._problem, self._language
        case, right = self._example()
        heading = f"<p><b><code>{problem.signature}</code></b></p>"
        picture = drawn(example_scene(problem, case, right), language)
        return in_language(heading + picture + lesson_html(problem, language), language)

    def _example(self) -> tuple[Case, Parts]:
        case = self._problem.fitted(self._problem.example)
        return case, parts_of(self._problem, self._problem.right(case))


class Names(list[str]):
    """The exercises' names, which show with their arguments and what each is about."""

    def __init__(self, language: str) -> None:
        super().__init__(PROBLEMS)
        self._language = language

    def __repr__(self) -> str:
        problems = [PROBLEMS[name] for name in self]
        width = max((len(problem.signature) for problem in problems), default=0)
        return "\n".join(
            f"{problem.signature:{width}}  {problem.summary.text(self._language)}"
            for problem in problems
        )


@overload
def exercise(name: None = None, *, lang: str = "en") -> list[str]: ...
@overload
def exercise(name: str, *, lang: str = "en") -> Task: ...
def exercise(name: str | None = None, *, lang: str = "en") -> Task | list[str]:
    """One small function to write yourself. Without `name`, the names of all of them.

    A task has `check(function)`, `hint()` and `solution()`. `lang` is "en" or "zh".
    """
    if not isinstance(lang, str) or lang not in LANGUAGES:
        raise InputError(
            msg(
                "`lang` is one of {known}, not `{given}`.",
                known=", ".join(LANGUAGES),
                given=repr(lang),
            )
        )
    if name is None:
        return Names(lang)
    if not isinstance(name, str) or name not in PROBLEMS:
        raise InputError(
            msg(
                "There is no exercise `{given}`. There are: {known}.",
                given=repr(name),
                known=", ".join(PROBLEMS),
            )
        )
    return Task(PROBLEMS[name], lang)
