"""The server's end of web/answer.js: a learner's tries come in, and go into their tally."""

import streamlit as st

from seqviz.lessons.practice.asking import KINDS
from seqviz.lessons.practice.grading import MAX_CHARACTERS
from seqviz.lessons.practice.questions import Question
from seqviz.lessons.practice.tally import Tally, name_of
from seqviz.messages import msg
from seqviz.settings.table import Settings
from seqviz.ui.components import component
from seqviz.ui.state import session, tr

MOST_TRIES = 200  # that the tab keeps, and grades again after a reload


def receive() -> Tally:
    tally: Tally = st.session_state.setdefault("tally", Tally())
    with session().lock:  # the run that this one interrupted may still be here
        for each in (st.session_state.get("answer", {}).get("tries") or [])[-MOST_TRIES:]:
            quiz, number, kind = each["name"]
            if each["number"] > tally.count and kind in KINDS:
                tally.add((quiz, number, kind), each["typed"])
                tally.count = each["number"]
    return tally


def form(question: Question, settings: Settings, tally: Tally) -> None:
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
        "isSolved": name_of(settings) in tally.solved,
        "following": tally.following(settings),
        "answered": tally.count,
        "longest": MAX_CHARACTERS,
        "mostTries": MOST_TRIES,
        "words": {name: tr(word) for name, word in words.items()},
    }
    component("answer")(key="answer", data=data, on_tries_change=lambda: None)
