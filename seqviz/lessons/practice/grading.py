"""Read a typed answer forgivingly, and say what a wrong one misunderstands."""

import re
import unicodedata
from dataclasses import dataclass

from seqviz.batch import InputError
from seqviz.lessons.practice.questions import Cells, Numbers, Question
from seqviz.messages import Message, msg, msg_n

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
    wrong_positions: Numbers  # in `given` or the answer, whichever is longer
    right_cells: Cells  # where to look for the right answer
    wrong_cells: Cells  # what the learner chose instead


def read_numbers(typed: str) -> Numbers:
    if len(typed) <= MAX_CHARACTERS:
        # NFKC turns full-width digits, commas and brackets into plain ones.
        text = unicodedata.normalize("NFKC", typed).replace("−", "-")
        text = NAME.sub(" ", TIMES.sub(" ", DTYPE.sub(" ", text)))
        words = [
            WHOLE_NUMBER.fullmatch(word) for word in PUNCTUATION.split(text) if word.strip(".")
        ]
        if words and all(words):
            return tuple(int(word[1]) for word in words if word)
    raise InputError(msg("Type whole numbers, separated by spaces or commas."))


def grade(question: Question, typed: str) -> Verdict:
    given = read_numbers(typed)
    answer, meant = question.answer, _from_the_start(given, question.axis_sizes)
    positions = range(max(len(meant), len(answer)))
    wrong = tuple(i for i in positions if meant[i : i + 1] != answer[i : i + 1])
    if not wrong:
        return Verdict(True, msg("Correct."), given, (), _evidence(question, tuple(positions)), ())

    diagnosis = dict(question.confusions).get(meant) or _describe(meant, answer, wrong)
    if not question.choices:
        return Verdict(False, diagnosis, given, wrong, _evidence(question, wrong), ())
    # One slip shifts everything after it, so light only the first: what belongs there, and what
    # was put there.
    choices, first = dict(question.choices), wrong[0]
    right = _evidence(question, (first,))
    chosen = choices.get(meant) or choices.get(meant[first : first + 1], ())
    return Verdict(
        False, diagnosis, given, wrong, right, tuple(c for c in chosen if c not in right)
    )


def _from_the_start(given: Numbers, sizes: Numbers) -> Numbers:
    """Negative indices as Python reads them."""
    if len(given) != len(sizes):
        return given
    return tuple(i + size if -size <= i < 0 else i for i, size in zip(given, sizes, strict=True))


def _evidence(question: Question, positions: Numbers) -> Cells:
    groups = (cells for i, cells in enumerate(question.evidence) if i in positions)
    return tuple(dict.fromkeys(cell for cells in groups for cell in cells))


def _describe(given: Numbers, answer: Numbers, wrong: Numbers) -> Message:
    if len(given) != len(answer):
        return msg_n(
            "The answer has {n} number, but you gave {count}.",
            "The answer has {n} numbers, but you gave {count}.",
            len(answer),
            count=len(given),
        )
    if sorted(given) == sorted(answer):
        return msg("Those are the right numbers, in the wrong order.")
    if len(wrong) == len(answer):
        return msg("That is not it.")
    return msg_n(
        "{n} of the {count} numbers is wrong.",
        "{n} of the {count} numbers are wrong.",
        len(wrong),
        count=len(answer),
    )
