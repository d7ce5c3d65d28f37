"""Have I understood?"""

import streamlit as st

from seqviz.batch import InputError
from seqviz.draw.shapes import listed
from seqviz.lessons.practice import build
from seqviz.lessons.practice.asking import KINDS, question
from seqviz.lessons.practice.grading import grade
from seqviz.lessons.practice.scene import TITLE
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.prose import aside, notice, show_error
from seqviz.ui.shell import open_page
from seqviz.ui.state import choose, tr

LAST_QUESTION = 999_999

page = open_page(TITLE)
settings = page.settings
topic = widgets.known_key("topic", KINDS)
with widgets.row():
    widgets.select("topic", msg("Topic"), {None: msg("Every topic in turn"), **KINDS}, width=300)
    widgets.number("question", msg("Question"), inline=True)
    with controls.more():
        widgets.number("quiz", msg("Question set"))

asked = question(settings.quiz, settings.question, topic)
name = f"{settings.quiz}_{settings.question}_{asked.kind}"
picture = controls.picture()
with st.form("answer", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
    label = tr(msg("Your answer"))
    typed = st.text_input(
        label, key=f"answer_{name}", placeholder=tr(asked.hint), width=340, max_chars=200
    )
    st.form_submit_button(tr(msg("Check my answer")), type="primary")
    if st.form_submit_button(tr(msg("Show the answer"))):
        st.session_state["given_up"] = name
    following = {"question": settings.question % LAST_QUESTION + 1}
    st.form_submit_button(tr(msg("Next question")), on_click=choose, kwargs=following)

verdict = None
with st.container(gap="xsmall"):
    try:
        verdict = grade(asked, typed) if typed.strip() else None
    except InputError as error:
        show_error(error)
    is_right = verdict is not None and verdict.correct
    solved = is_right or st.session_state.get("given_up") == name
    if is_right:
        notice(msg("Right."), asked.explanation, tone="good")
    elif solved:
        answer = msg("torch says `{answer}`.", answer=listed(asked.answer, len(asked.answer)))
        notice(answer, asked.explanation)
    elif verdict:
        notice(verdict.diagnosis, tone="warning")
        aside(
            msg(
                "Red marks where your answer goes wrong. Any bold cells are the ones that the "
                "right answer comes from."
            )
        )

lesson = build(page.settings, verdict, solved=solved)
with picture:
    page.play(lesson)
if solved:
    page.finish(lesson)
