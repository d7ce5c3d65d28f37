"""How the input was read: its first rows with what was taken, and the other readings that fit."""

from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

import streamlit as st

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.decision import PREVIEW_ROWS, Choice, Preview
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.settings.examples import is_example
from seqviz.settings.table import reading_settings
from seqviz.ui import overrides, widgets
from seqviz.ui.prose import aside, say, source
from seqviz.ui.rewriting import TypedRows
from seqviz.ui.source import LONG_TEXT, read_if_quick, upload_name
from seqviz.ui.state import current, session, tr
from seqviz.ui.summary import call, summary

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

MOST_COLUMNS = 24
SHOWN_LENGTHS = 8
_FOLD = "preview_fold"
_NO_PAGE = ""  # unlike None, which says that the visitor closed it
_WITHOUT_INPUT = ("mistakes", "practice")


def is_shown(found: Reading | InputError, page: str) -> bool:
    text = current().seqs
    if page in _WITHOUT_INPUT:
        return False
    if isinstance(found, InputError):
        return any(getattr(found, name, None) for name in ("preview", "sheets"))
    if upload_name():
        return True
    is_plain = found.resolved.format == "lines" or (
        not found.preview and len(text) <= LONG_TEXT and TypedRows.of(text, found)
    )
    return not is_example(text) and bool(found.rivals or not is_plain)


def show(found: Reading | InputError, page: str) -> None:
    if isinstance(found, InputError):
        fold = st.container(border=True)
    else:
        # A mask leaves nothing to guess, and “As given” shows the batch better.
        fold = _fold(page, opens="attention_mask" not in found.pasted)
        if not st.session_state[_FOLD]:
            return
    with fold, st.container(key="preview", gap="xsmall"):
        with st.container(key="preview_halves", horizontal=True):
            with st.container(gap="xsmall"):
                if isinstance(found, Reading):
                    say(summary(found))
                elif question := getattr(found, "question", None):
                    say(question)
                if preview := _preview(found):
                    _table(preview)
            with st.container(
                key="overrides", horizontal=True, vertical_alignment="bottom", gap="xsmall"
            ):
                overrides.particular(found)
                if isinstance(found, Reading):
                    source(call(found.resolved, upload_name()), key="read_call")
        if isinstance(found, Reading) and found.remarks:
            aside(*found.remarks)
        _side_by_side(found)


def _fold(page: str, opens: bool) -> "DeltaGenerator":
    """Open on the page where the input was given, so that on the next the picture comes first."""
    state = st.session_state
    given = session().upload or hash(current().seqs)
    was_closed = state.get("preview_page", page) is None
    if state.get("preview_of") != given and (session().upload or not was_closed):
        state.update(preview_of=given, preview_page=page if opens else _NO_PAGE)
    state[_FOLD] = state["preview_page"] == page
    return st.expander(
        tr(msg("How the input was read")),
        key=_FOLD,
        on_change=lambda: state.update(preview_page=page if state[_FOLD] else None),
    )


def _preview(found: Reading | InputError) -> Preview | None:
    """Where no cells were left out, the sequences themselves."""
    if isinstance(found, InputError) or found.preview:
        return getattr(found, "preview", None)
    if found.sequences is None:
        return Preview([], [found.length_array[: MOST_COLUMNS + 1].tolist()], lambda *_: True)
    count = min(PREVIEW_ROWS, len(found.sequences))
    rows = [found.sequences.row(n, MOST_COLUMNS + 1) for n in range(count)]
    return Preview([], rows, lambda *_: True)


def _table(preview: Preview) -> None:
    width = max(map(len, preview.rows), default=0)
    places = list(range(min(width, MOST_COLUMNS)))
    if preview.names and preview.rows:  # a column that was taken is never out of sight
        taken = [n for n, (_, is_taken) in enumerate(preview.rows[0]) if is_taken]
        places = sorted({*places, *taken[:MOST_COLUMNS]})

    def row(cells: list[tuple[str, bool]]) -> str:
        shown = [_cell(*cells[n]) for n in places if n < len(cells)]
        rest = "<td>…</td>" * (len(shown) < len(cells))
        return f"<tr>{''.join(shown) or '<td>[]</td>'}{rest}</tr>"

    names = [escape(preview.names[n][:80]) for n in places if preview.names]
    head = "".join(f'<th scope="col">{name}</th>' for name in names)
    body = "".join(map(row, preview.rows))
    label = escape(tr(msg("The first rows, with what was taken marked")))
    st.html(
        f'<div class="seqviz-rows" role="region" tabindex="0" aria-label="{label}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _cell(text: str, is_taken: bool) -> str:
    inner = escape(text)
    return f'<td class="taken"><mark>{inner}</mark></td>' if is_taken else f"<td>{inner}</td>"


def _side_by_side(found: Reading | InputError) -> None:
    choices = found.rivals[:2] if isinstance(found, Reading) else getattr(found, "choices", ())
    if not choices:
        return
    with st.container(key="readings", horizontal=True):
        if isinstance(found, Reading):
            with st.container(border=True, gap="xxsmall"):
                say(msg("As it is read now"))
                aside(_lengths(found))
        for number, choice in enumerate(choices):
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                _offer(choice, number)


def _offer(choice: Choice, number: int) -> None:
    with st.container(gap="xxsmall"):
        say(msg("It could be: {reading}", reading=choice.label))
        if reading := read_if_quick(replace(current().options, **choice.options)):
            aside(_lengths(reading))
    asked = reading_settings(Options(**choice.options))
    changes = {name: value for name, value in asked.items() if value is not None}
    widgets.button(f"choice_{number}", msg("Read it this way"), changes)


def _lengths(reading: Reading) -> Message:
    lengths = reading.length_array
    first = ", ".join(map(str, lengths[:SHOWN_LENGTHS])) + ", …" * (len(lengths) > SHOWN_LENGTHS)
    return msg("Sequences: {n:,}. Lengths: {first}", n=len(lengths), first=first)
