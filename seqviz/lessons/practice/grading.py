"""Read a typed answer forgivingly, and say what a wrong one misunderstands."""

import re
import unicodedata
from dataclasses import dataclass

from seqviz.batch import InputError
from seqviz.lessons.practice.questions import Cells, Numbers, Question
from seqviz.messages import Message, joined, msg, msg_n

MAX_CHARACTERS = 400

DTYPE = re.compile(r"dtype\s*=\s*[\w.]+")
TIMES = re.compile(r"(?<=\d)\s*[xX×*]\s*(?=\d)")
# `tensor(`, `torch.Size(`, `output[`, `B=`
NAME = re.compile(r"[A-Za-z_][\w.]*\s*(?=[(\[=:])")
PUNCTUATION = re.compile(r"[\s,;:=|`()\[\]{}、。【】]+")
WHOLE_NUMBER = re.compile(r"(-?\d{1,9})(?:\.0*)?")


@dataclass(frozen=True)
class Verdict:
    correct: bool
    diagnosis: Message
    given: Numbers
    wrong_positions: Numbers = ()  # in `given` or the answer, whichever is longer
    right_cells: Cells = ()  # where to look for the right answer
    wrong_cells: Cells = ()  # what the learner chose instead


def read_numbers(typed: str) -> Numbers:
    if not typed.strip():
        raise InputError(msg("There is no answer to check yet."))
    if len(typed) > MAX_CHARACTERS:
        raise InputError(msg("No answer is longer than {n} characters.", n=MAX_CHARACTERS))
    # NFKC turns full-width digits, commas and brackets into plain ones.
    text = unicodedata.normalize("NFKC", typed).replace("−", "-")
    text = NAME.sub(" ", TIMES.sub(" ", DTYPE.sub(" ", text)))
    words = [WHOLE_NUMBER.fullmatch(word) for word in PUNCTUATION.split(text) if word.strip(".")]
    if not (words and all(words)):
        raise InputError(msg("Type whole numbers, separated by spaces or commas."))
    return tuple(int(word[1]) for word in words if word)


def grade(question: Question, typed: str) -> Verdict:
    """A wrong answer's diagnosis always ends on something that the verdict marks in the picture."""
    given = read_numbers(typed)
    if question.options:
        return _grade_option(question, given)
    if question.clicks == "set":
        return _grade_set(question, given)
    answer, meant = question.answer, _from_the_start(given, question.axis_sizes)
    positions = range(max(len(meant), len(answer)))
    wrong = tuple(i for i in positions if meant[i : i + 1] != answer[i : i + 1])
    if not wrong:
        return Verdict(True, question.explanation, given)

    # One slip shifts everything after it, so explain only the first: what belongs there, and what
    # was put there.
    first, choices = min(wrong[0], len(answer) - 1), dict(question.choices)
    right = question.evidence[first]
    chosen = choices.get(meant[first : first + 1] if question.clicks == "order" else meant, ())
    fault = dict(question.remarks + question.confusions).get(meant) or _describe(meant, answer)
    diagnosis = joined([fault, question.reasons[first]], " ")
    return Verdict(
        False, diagnosis, given, wrong, right, tuple(c for c in chosen if c not in right)
    )


def _grade_option(question: Question, given: Numbers) -> Verdict:
    if given == question.answer:
        return Verdict(True, question.explanation, given)
    if (remark := dict(question.remarks).get(given)) is None:
        raise InputError(question.hint)
    comparison = question.options[given[0] - 1].comparison
    cells = [(b, t) for b in comparison.differing[:1] for t in range(question.batch.lengths[b])]
    diagnosis = joined([remark, comparison.finding], " ")
    # A solution is drawn with the verdict, and has bold cells of its own.
    return Verdict(False, diagnosis, given, (0,), () if question.solution else tuple(cells))


def _grade_set(question: Question, given: Numbers) -> Verdict:
    choices, remarks = dict(question.choices), dict(question.remarks)
    if strays := [i for i in given if (i,) not in choices]:
        raise InputError(
            msg(
                "The picture has no column {t}. Give columns, from 0 to {last}.",
                t=strays[0],
                last=len(choices) - 1,
            )
        )
    wrong = sorted(set(given) ^ set(question.answer))
    if not wrong:
        return Verdict(True, question.explanation, given)
    t = next((t for t in wrong if t in given), wrong[0])  # what was clicked is explained first
    cells, remark = choices[t,], remarks[t,]
    if t in given:
        fault = msg("Column {t}, in red, keeps its label.", t=t)
        return Verdict(False, joined([fault, remark], " "), given, (given.index(t),), (), cells)
    fault = msg("Column {t}, in bold, is missing.", t=t)
    return Verdict(False, joined([fault, remark], " "), given, (len(given),), cells)


def _from_the_start(given: Numbers, sizes: Numbers) -> Numbers:
    """Negative indices as Python reads them."""
    if len(given) != len(sizes):
        return given
    return tuple(i + size if -size <= i < 0 else i for i, size in zip(given, sizes, strict=True))


def _describe(given: Numbers, answer: Numbers) -> Message:
    if given == answer[: len(given)]:
        return msg("Right so far, but the answer has {n} numbers.", n=len(answer))
    if len(given) != len(answer):
        return msg_n(
            "The answer has {n} number, but you gave {count}.",
            "The answer has {n} numbers, but you gave {count}.",
            len(answer),
            count=len(given),
        )
    if sorted(given) == sorted(answer):
        return msg("Those are the right numbers, in the wrong order.")
    index = next(i for i, right in enumerate(answer) if given[i] != right)
    return msg(
        "Your {number}, at index {index}, is the first number that is wrong.",
        number=given[index],
        index=index,
    )
