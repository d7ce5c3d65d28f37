"""Why this error, or this wrong number?"""

from typing import Any

import streamlit as st

from seqviz.batch import InputError
from seqviz.draw.window import choose_window
from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.torch_error import TorchError
from seqviz.lessons.mistakes import build
from seqviz.lessons.mistakes.catalogue import MISTAKES, SYMPTOMS, with_symptom
from seqviz.lessons.mistakes.claims import CLAIMS, evidence
from seqviz.lessons.mistakes.diagnosis import diagnose
from seqviz.lessons.mistakes.review import review
from seqviz.lessons.mistakes.scene import TITLE, review_scene
from seqviz.messages import Message, msg
from seqviz.reading.printed.arrays import read_array
from seqviz.ui import widgets
from seqviz.ui.prose import Tone, aside, heading, notice, printed, say, show_error, source
from seqviz.ui.room import read_in_budget
from seqviz.ui.shell import open_page
from seqviz.ui.source import is_quick
from seqviz.ui.state import tr

LONG_PASTE = 2_000

page = open_page(TITLE)
settings = page.settings


def show_mistake(key: str) -> None:
    lesson = build(settings.changed(mistake=key))
    outcome = lesson.result
    page.play(lesson)
    if isinstance(outcome.wrong, TorchError):
        notice(tone="error", torch_error=outcome.wrong)
    if outcome.mistake.stand_in:
        notice(outcome.mistake.stand_in)
    if outcome.mistake.uses_rnn:
        aside(
            msg("This RNN computes `h = 10 * h + x`, so its state spells the digits it has read.")
        )
    page.finish(lesson)


def browse() -> None:
    mistake = MISTAKES[widgets.known_key("mistake", MISTAKES) or next(iter(MISTAKES))]
    with widgets.row():
        # Choosing a symptom chooses its first mistake.
        firsts = {with_symptom(key)[0].key: name for key, name in SYMPTOMS.items()}
        related = {each.key: each.title for each in with_symptom(mistake.symptom)}
        widgets.select("mistake", msg("Symptom"), firsts, next(iter(related)), width=400)
        widgets.select("mistake", msg("Mistake"), related, mistake.key, width=400)
    show_mistake(mistake.key)


def explain_error() -> None:
    example = "RuntimeError: `lengths` array must be sorted in decreasing order…"
    widgets.text_box("error", msg("An error message or a whole traceback"), 130, example)
    if not settings.error.strip():
        return
    diagnosis = diagnose(settings.error)
    if diagnosis is None:
        notice(
            msg(
                "This is not an error that seqviz knows. If it comes from packing, try “Check my "
                "call” with your tensor and lengths."
            ),
            tone="warning",
        )
        return
    notice(msg("Cause: {cause}", cause=diagnosis.cause))
    notice(msg("Fix: {fix}", fix=diagnosis.fix), tone="good")
    if diagnosis.mistake:
        heading(MISTAKES[diagnosis.mistake].title)
        show_mistake(diagnosis.mistake)


def pasted(name: Message, text: str) -> list[Any]:
    try:
        if is_quick(text):
            return read_array(text)
        page.take_turn()
        return read_in_budget(read_array, text)
    except InputError as error:
        raise InputError(msg("{box}: {problem}", box=name, problem=error.message)) from error


def check_call() -> None:
    tensor, lengths = msg("The padded tensor"), msg("The lengths")
    left, middle, right = st.columns([5, 3, 3])
    with left:
        widgets.text_box("tensor", tensor, 140)
    with middle:
        widgets.text_box("lengths", lengths, 140)
    with right, st.container(gap="xsmall"):
        widgets.toggle("call_batch_first", "batch_first")
        widgets.toggle("enforce_sorted", "enforce_sorted")
        widgets.number("call_pad", msg("Pad value"), empty=msg("unknown"))
    if len(settings.tensor) + len(settings.lengths) > LONG_PASTE:
        page.take_turn()
    result = review(
        pasted(tensor, settings.tensor),
        pasted(lengths, settings.lengths),
        batch_first=settings.call_batch_first,
        enforce_sorted=settings.enforce_sorted,
        padding_value=settings.call_pad,
    )
    cost = 3 if len(result.shape) > 2 else 1  # a frame's stripes take the bytes of several cells
    window = choose_window([len(row) for row in result.grid], cost, settings.rows, settings.steps)
    lesson = Lesson(result, review_scene(result, window), result.correction or "", window)
    page.play(lesson)
    for finding in result.findings:
        is_error = finding.severity == "error"
        verdict = msg("Error:") if is_error else msg("Suspect:")
        tone: Tone = "error" if is_error else "warning"
        notice(verdict, finding.cause_message, finding.fix_message, tone=tone)
    if not result.findings:
        flags = f"batch_first={settings.call_batch_first}, enforce_sorted={settings.enforce_sorted}"
        fine = msg("Nothing is wrong with this call, provided that it has `{flags}`.", flags=flags)
        notice(fine, tone="good")
    heading(msg("What torch makes of it"))
    printed(result.packed)
    if result.correction:
        page.finish(lesson, title=msg("The corrected call"))


def old_claims() -> None:
    for key, claim in CLAIMS.items():
        verdict = msg("Still true: {claim}", claim=claim.claim)
        if not claim.holds:
            verdict = msg("Not so: {claim}", claim=claim.claim)
        with st.expander(
            tr(verdict), icon=":material/check:" if claim.holds else ":material/close:"
        ):
            say(claim.today)
            if shown := evidence(key):
                source(shown.script)
                printed(f"{shown.output}{shown.torch_error.shortened if shown.torch_error else ''}")


WAYS = {
    "browse": (msg("Browse"), browse),
    "error": (msg("Paste an error"), explain_error),
    "call": (msg("Check my call"), check_call),
    "claims": (msg("Old tutorials"), old_claims),
}
way, tab = widgets.tabs("mistakes", {key: name for key, (name, _) in WAYS.items()})
with tab, st.container(gap="xsmall"):
    try:
        WAYS[way][1]()
    except InputError as error:
        show_error(error)
