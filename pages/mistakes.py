"""Why this error, or this wrong number?"""

from typing import Any

import streamlit as st

from seqviz.batch import InputError
from seqviz.draw.window import choose_window
from seqviz.hosting.memory_budget import read_in_budget
from seqviz.lessons.audit.script import THREE_LINES
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.mistakes import build
from seqviz.lessons.mistakes.batch_size import batch_size_scene
from seqviz.lessons.mistakes.catalogue import MISTAKES, SYMPTOMS, with_symptom
from seqviz.lessons.mistakes.claims import CLAIMS, evidence
from seqviz.lessons.mistakes.diagnosis import diagnose
from seqviz.lessons.mistakes.review import Review, device_in, review
from seqviz.lessons.mistakes.scene import TITLE, review_scene
from seqviz.lessons.mistakes.typed import read_array
from seqviz.messages import Message, msg
from seqviz.tensors.torch_error import TorchError
from seqviz.ui import widgets
from seqviz.ui.prose import Tone, aside, heading, notice, printed, say, show_error, source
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


def changing_score() -> None:
    say(
        msg(
            "A sequence must get the same answer in a batch as it gets alone. If it does not, "
            "some layer reads the padding, whose amount depends on the other rows: an RNN without "
            "packing, a convolution, a mean, attention without a mask, `BatchNorm`, or the loss. "
            "Nothing raises an error."
        )
    )
    page.figure(batch_size_scene())
    heading(msg("Find the line in your own model"))
    say(
        msg(
            "`samples` are a few items of your data set, of unequal length. The report names each "
            "line where padding reaches the answer, with its cause and a fix."
        )
    )
    source(THREE_LINES)
    aside(
        msg(
            "If the model is sound, look at the scoring: call `model.eval()`, and divide by all "
            "the tokens instead of averaging the batches' means."
        )
    )
    page.link_to("audit", msg("See the audit find leaks in three models"))
    page.exercises()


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
    if diagnosis.is_sure:
        notice(msg("Cause: {cause}", cause=diagnosis.causes[0].what))
        notice(msg("Fix: {fix}", fix=diagnosis.causes[0].fix), tone="good")
    else:
        say(
            msg(
                "This message can have several causes. Here is what fits, of those that come from "
                "batching."
            )
        )
        if not diagnosis.has_frames:
            aside(msg("Paste the whole traceback to narrow it down."))
        for cause in diagnosis.causes:
            notice(
                msg("Possible cause: {cause}", cause=cause.what), msg("Fix: {fix}", fix=cause.fix)
            )
    if len(diagnosis.causes) == 1 and (key := diagnosis.causes[0].mistake):
        heading(MISTAKES[key].title)
        show_mistake(key)


def pasted(name: Message, text: str) -> list[Any]:
    try:
        if is_quick(text):
            return read_array(text)
        page.take_turn()
        return read_in_budget(read_array, text)
    except InputError as error:
        raise InputError(msg("{box}: {problem}", box=name, problem=error.message)) from error


def say_what_was_checked(result: Review) -> None:
    flags = f"batch_first={settings.call_batch_first}, enforce_sorted={settings.enforce_sorted}"
    pad = result.padding_value
    if pad is None:
        notice(
            msg(
                "Only the shapes were checked. Give the pad value, to compare the lengths with "
                "the padding."
            )
        )
    elif not result.findings and not result.has_padding:
        notice(
            msg(
                "With `{flags}` the shapes fit, and no row ends in {pad}. If this batch has "
                "padding, it is another value, and it is being packed.",
                flags=flags,
                pad=pad,
            )
        )
    elif not result.findings:
        fine = msg("Nothing is wrong with this call, provided that it has `{flags}`.", flags=flags)
        notice(fine, tone="good")
    if pad is not None and settings.call_pad is None:
        aside(msg("No pad value was given, and {pad} looks like it.", pad=pad))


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
    device = device_in(settings.lengths)
    result = review(
        pasted(tensor, settings.tensor),
        pasted(lengths, settings.lengths),
        batch_first=settings.call_batch_first,
        enforce_sorted=settings.enforce_sorted,
        padding_value=settings.call_pad,
        lengths_device=device,
    )
    cost = 3 if len(result.shape) > 2 else 1  # a frame's stripes take the bytes of several cells
    widths = [len(row) for row in result.grid]
    first_wrong = next((b for each in result.findings for b in each.rows if b < len(widths)), None)
    window = choose_window(widths, cost, settings.rows, settings.steps, around=first_wrong)
    lesson = Lesson(result, review_scene(result, window), result.correction or "", window)
    page.play(lesson)
    for finding in result.findings:
        is_error = finding.severity == "error"
        verdict = msg("Error:") if is_error else msg("Suspect:")
        tone: Tone = "error" if is_error else "warning"
        notice(verdict, finding.cause_message, finding.fix_message, tone=tone)
    say_what_was_checked(result)
    heading(msg("What torch makes of it"))
    printed(result.packed)
    if device != "cpu":
        aside(msg("The `meta` device stands in for `{device}` here.", device=device))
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
    "score": (msg("My score changes with the batch size"), changing_score),
    "browse": (msg("Browse"), browse),
    "error": (msg("Paste an error"), explain_error),
    "call": (msg("Check my call"), check_call),
    "claims": (msg("Old tutorials"), old_claims),
}
# A link to one mistake names no tab, and neither does a link of format 1 to the catalogue.
default = "browse" if settings.mistake or settings.v == 1 else None
way, tab = widgets.tabs("mistakes", {key: name for key, (name, _) in WAYS.items()}, default=default)
with tab, st.container(gap="xsmall"):
    try:
        WAYS[way][1]()
    except InputError as error:
        show_error(error)
