"""Tries an answer on every batch, names its mistake, and shrinks the batch on which it fails."""

import inspect
from dataclasses import dataclass, field, replace

from seqviz.exercises.calling import Endless, Line, call, is_same
from seqviz.exercises.cases import Case
from seqviz.exercises.comparing import (
    WrongForm,
    agree,
    difference_in_form,
    difference_in_values,
    parts_of,
    told_apart,
)
from seqviz.exercises.problem import RESULT, Function, Parts, Problem
from seqviz.messages import Message, joined, msg

LONGEST_ERROR = 300
# Failures of these kinds are the same on any batch, or are too slow to repeat.
UNDRAWN = ("signature", "unwritten", "forbidden", "endless")
RECOGNISABLE = ("exception", "shape", "values")


@dataclass(frozen=True)
class Attempt:
    """An answer on one batch."""

    case: Case
    right: Parts
    given: Parts | None = None
    kind: str = ""  # of its failure, if it failed
    said: Message | None = None
    line: Line | None = None
    wrong: Parts = field(default_factory=dict)
    printed: str = ""
    error: BaseException | None = None


def first_failure(problem: Problem, answer: Function) -> Attempt | None:
    attempts = []
    for case in problem.cases():
        attempts.append(_attempt(problem, answer, case))
        if attempts[-1].kind in UNDRAWN:
            return attempts[-1]
    failures = [attempt for attempt in attempts if attempt.kind]
    if not failures:
        return None

    cause, way = None, None
    if failures[0].kind in RECOGNISABLE:
        cause, way = _recognised(problem, attempts, failures[0])
        if not cause and all(failure.case.is_extreme for failure in failures):
            cause = problem.at_extremes
    failure = _shrunk(problem, answer, failures[0], way)
    said = _said_of_row(problem, answer, failure) or failure.said
    return replace(failure, said=joined(filter(None, [said, cause]), " "))


def _attempt(problem: Problem, answer: Function, case: Case) -> Attempt:
    right = parts_of(problem, problem.right(case))
    arguments = problem.arguments(case)
    watched = _watched(problem, arguments)
    made = call(answer, arguments, problem.forbidden)
    attempt = Attempt(case, right, line=made.last_line, printed=made.printed, error=made.error)
    if made.forbidden:
        said = msg(
            "That runs torch's own `{name}`. The exercise is to write it by hand.",
            name=made.forbidden,
        )
        return replace(attempt, kind="forbidden", said=said, line=made.forbidden_line)
    if isinstance(made.error, TypeError) and not _takes(answer, arguments):
        said = msg("Your function must take the arguments of `{call}`.", call=problem.signature)
        return replace(attempt, kind="signature", said=said)
    if made.error is not None:
        return _raised(attempt)
    if changed := _changed(problem, case, watched):
        said = msg(
            "Your function changes its argument `{name}`, which the caller still needs. Work on "
            "a copy.",
            name=changed,
        )
        line = _line_that_changes(problem, answer, case)
        return replace(attempt, kind="changed", said=said, line=line)
    try:
        given = parts_of(problem, made.returned)
    except WrongForm as error:
        return replace(attempt, kind="form", said=error.said)
    return _compared(problem, replace(attempt, given=given), given)


def _takes(answer: Function, arguments: tuple[object, ...]) -> bool:
    try:
        signature = inspect.signature(answer)
    except (TypeError, ValueError):  # a built-in has none to read
        return True
    try:
        signature.bind(*arguments)
    except TypeError:
        return False
    return True


def _raised(attempt: Attempt) -> Attempt:
    error = attempt.error
    if isinstance(error, Endless):
        return replace(attempt, kind="endless", said=msg("This loop does not seem to end."))
    if isinstance(error, NotImplementedError) and not error.args:
        return replace(attempt, kind="unwritten", said=msg("Not written yet."), line=None)
    text = f"{type(error).__name__}: {error}".splitlines()[0].removesuffix(": ")
    text = text if len(text) <= LONGEST_ERROR else text[:LONGEST_ERROR] + "..."
    return replace(
        attempt, kind="exception", said=msg("Your function raises `{error}`.", error=text)
    )


def _compared(problem: Problem, attempt: Attempt, given: Parts) -> Attempt:
    case, right = attempt.case, attempt.right
    if found := difference_in_form(problem, given, right):
        return replace(attempt, kind=found.kind, said=found.said)
    if problem.in_order_of:
        right = parts_of(problem, problem.in_order_of(case, given))
    if found := difference_in_values(problem, case, given, right):
        # No one line is to blame for a wrong value.
        return replace(
            attempt, right=right, kind=found.kind, said=found.said, line=None, wrong=found.wrong
        )
    return attempt


def _watched(problem: Problem, arguments: tuple[object, ...]) -> tuple[object, ...]:
    """The same tensors, in a list of ours where the answer may reorder its own."""
    return tuple(
        list(each) if problem.owns_list and isinstance(each, list) else each for each in arguments
    )


def _changed(problem: Problem, case: Case, arguments: tuple[object, ...]) -> str | None:
    both = zip(problem.takes, arguments, problem.arguments(case), strict=True)
    return next((name for name, now, before in both if not is_same(now, before)), None)


def _line_that_changes(problem: Problem, answer: Function, case: Case) -> Line | None:
    arguments, before, lines = problem.arguments(case), problem.arguments(case), list[Line]()
    watched = _watched(problem, arguments)

    def look(line: Line) -> None:
        if not lines and not is_same(watched, before):
            lines.append(line)

    call(answer, arguments, after_line=look)
    return lines[0] if lines else None


def _recognised(
    problem: Problem, attempts: list[Attempt], failure: Attempt
) -> tuple[Message, Function] | tuple[None, None]:
    """A mistake is named only if it accounts for every batch: on one, many give the same."""
    # Rows of equal length can be sorted either way, so they tell nothing.
    telling = [failure, *(attempt for attempt in attempts if not attempt.case.has_ties)]
    for mistake in problem.mistakes:
        for way in mistake.ways:
            if all(_gives_the_same(problem, way, attempt) for attempt in telling):
                return mistake.said, way
    return None, None


def _gives_the_same(problem: Problem, way: Function, attempt: Attempt) -> bool:
    try:
        result = way(*problem.arguments(attempt.case))
    except (IndexError, RuntimeError):
        return isinstance(attempt.error, IndexError | RuntimeError)
    theirs = result if isinstance(result, dict) else parts_of(problem, result)
    return attempt.given is not None and agree(problem, attempt.case, attempt.given, theirs)


def _shrunk(problem: Problem, answer: Function, failure: Attempt, way: Function | None) -> Attempt:
    """The smallest batch in reach on which it fails in the same manner."""
    for case in failure.case.smaller():
        attempt = _attempt(problem, answer, case)
        is_alike = (attempt.kind, attempt.line) == (failure.kind, failure.line)
        if is_alike and (way is None or _gives_the_same(problem, way, attempt)):
            return _shrunk(problem, answer, attempt, way)
    return failure


def _said_of_row(problem: Problem, answer: Function, failure: Attempt) -> Message | None:
    """Where a row's own tokens get a wrong result."""
    if not (problem.is_by_row and failure.given and failure.wrong):
        return None
    is_per_token = problem.gives[RESULT] == "BT"
    for b, real in enumerate(failure.case.mask()):
        yours, right, wrong = (
            parts[RESULT][b][real] if is_per_token else parts[RESULT][b]
            for parts in (failure.given, failure.right, failure.wrong)
        )
        if wrong.any():
            gives, wanted = told_apart(yours.tolist(), right.tolist())
            values = {"b": b, "yours": gives, "right": wanted}
            if _attempt(problem, answer, failure.case.alone(b)).kind:
                return msg("Row {b} gives {yours}; it should give {right}.", **values)
            return msg("Row {b} gives {yours}; alone it gives {right}.", **values)
    return None
