"""The server's end of web/answer.js: a learner's tries come in, and go into their tally."""

from secrets import token_hex
from typing import Any

import streamlit as st

from seqviz.lessons.practice.asking import KINDS
from seqviz.lessons.practice.grading import MAX_CHARACTERS
from seqviz.lessons.practice.questions import Question
from seqviz.lessons.practice.tally import Tally, name_of
from seqviz.messages import msg
from seqviz.settings.table import Settings
from seqviz.ui.components import component
from seqviz.ui.slow_jobs import remembered
from seqviz.ui.state import is_hiding_answers, session, tr

MOST_TRIES = 200  # that the tab keeps, and grades again after a reload


def receive() -> Tally:
    tally: Tally = st.session_state.setdefault("tally", Tally())
    with session().lock:  # the run that this one interrupted may still be here
        return _added(tally, _tries())


def on_show(tally: Tally, settings: Settings) -> Tally:
    """The tries that the page may show. With answers hidden, a question opens unanswered."""
    visit = _visit(settings)
    if not is_hiding_answers():
        return tally
    return _added(Tally(), [each for each in _tries() if each.get("visit") == visit])


def _tries() -> list[dict[str, Any]]:
    tries: list[dict[str, Any]] = session().told.get("tries", [])
    return tries[-MOST_TRIES:]


def _added(tally: Tally, tries: list[dict[str, Any]]) -> Tally:
    for each in tries:
        quiz, number, kind = each["name"]
        if each["number"] > tally.count and kind in KINDS:
            tally.add((quiz, number, kind), each["typed"])
            tally.count = each["number"]
    return tally


def _visit(settings: Settings) -> str:
    """A new name each time that a question is opened, or answers are hidden."""
    occasion = name_of(settings), session().arrivals, is_hiding_answers()
    return remembered("visit", occasion, lambda: token_hex(4))


def form(question: Question, settings: Settings, tally: Tally, *, is_solved: bool) -> None:
    """Not `st.form`: a click in the picture must write into the box, and typing cause no run."""
    words = {
        "label": question.hint,
        "check": msg("Check my answer"),
        "show": msg("Show the answer"),
        "next": msg("Next question"),
    }
    data = {
        "name": name_of(settings),
        "clicks": question.clicks,
        "choices": len(question.choices),
        "isTyped": not question.options,
        "isSolved": is_solved,
        "isHiding": is_hiding_answers(),
        "visit": _visit(settings),
        "following": tally.following(settings),
        "answered": tally.count,
        "longest": MAX_CHARACTERS,
        "mostTries": MOST_TRIES,
        "words": {name: tr(word) for name, word in words.items()},
    }
    component("answer")(key="answer", data=data)
