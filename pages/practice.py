"""Have I understood?"""

import streamlit as st

from seqviz.batch import InputError
from seqviz.lessons.practice import build, build_ungraded
from seqviz.lessons.practice.asking import KINDS, question
from seqviz.lessons.practice.grading import grade
from seqviz.lessons.practice.scene import NOT_YET, RIGHT, TITLE, solution_text
from seqviz.lessons.practice.tally import name_of
from seqviz.messages import msg
from seqviz.ui import answer, controls, widgets
from seqviz.ui.prose import aside, notice, show_error
from seqviz.ui.shell import open_page

page = open_page(TITLE)
widgets.known_key("topic", KINDS)
widgets.known_key("again", KINDS)
with widgets.row():
    widgets.select("topic", msg("Topic"), {None: msg("Every topic in turn"), **KINDS}, width=300)
    widgets.number("question", msg("Question"), inline=True)
    with controls.more():
        widgets.number("quiz", msg("Question set"))

settings, tally = page.settings, answer.receive()
name, shown = name_of(settings), answer.on_show(tally, settings)
asked, solved = question(*name), name in shown.solved
picture = controls.picture()
answer.form(asked, settings, tally, is_solved=solved)

verdict = None
with st.container(gap="xsmall"):
    try:
        verdict = grade(asked, shown.typed[name]) if name in shown.typed else None
    except InputError as error:
        show_error(error)
    if verdict and verdict.correct:
        notice(RIGHT, verdict.diagnosis, tone="good")
    elif verdict:
        notice(NOT_YET, verdict.diagnosis, tone="warning")
    if solved and not (verdict and verdict.correct):
        notice(solution_text(asked))
    if settings.again:
        aside(msg("This topic is back because it was missed."))
    if tally.first_tries:
        aside(tally.summary)

lesson = build(settings, verdict, solved=solved)
with picture:
    page.play(lesson, exported=lambda: build_ungraded(settings))
if solved:
    page.finish(lesson)
else:
    page.exercises()
