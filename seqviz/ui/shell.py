"""The frame around every page: navigation, the shared input, the address and error messages."""

import threading
from collections.abc import Callable
from contextlib import ExitStack

import streamlit as st

from seqviz.batch import InputError
from seqviz.lessons.common.settings import DEFAULTS, Settings
from seqviz.lessons.mistakes.diagnosis import looks_like_error
from seqviz.messages import Message, msg
from seqviz.ui import links, sidebar
from seqviz.ui.components import component, web_file
from seqviz.ui.contents import HOME, PAGES, SECTIONS
from seqviz.ui.page import PageContext
from seqviz.ui.prose import aside, heading, notice, show_error
from seqviz.ui.scheduling import light_run, prepare_process
from seqviz.ui.source import unpin_reading, upload_name
from seqviz.ui.state import begin_session, choose, complaints, current, tr, update

_run = threading.local()


def open_page(title: Message | Callable[[Settings], Message]) -> PageContext:
    """Every page starts here."""
    page: PageContext | None = getattr(_run, "page", None)
    if page is None:
        # A deep link to a cold server runs the page's file without app.py.
        run_app()
        st.stop()
    heading(title if isinstance(title, Message) else title(page.settings), level=1)
    for complaint in complaints():
        notice(complaint, tone="warning")
    if page.path != "mistakes":
        _offer_diagnosis(page)
    return page


def run_app() -> None:
    prepare_process()
    with light_run():
        _draw()


def _draw() -> None:
    if begin_session():
        unpin_reading()
    pages = {
        key: st.Page(f"pages/{key}.py", title=tr(name), url_path=key, default=key == HOME)
        for key, name in PAGES.items()
    }
    opened = st.navigation(list(pages.values()), position="hidden")
    key = opened.url_path or HOME
    st.set_page_config(f"{opened.title} · seqviz", web_file("icon.svg"), layout="wide")
    st.logo(web_file("logo.svg"), icon_image=web_file("icon.svg"))
    st.html(f"<style>{web_file('app.css')}</style>")
    if st.session_state.get("page", key) != key:
        choose(tab=st.session_state.pop("opening_tab", None))
    st.session_state["page"] = key

    with st.sidebar:
        contents = st.empty()
        reading = sidebar.input_panel()
    with ExitStack() as held:
        page = PageContext(key, pages, reading, held)
        if (chosen := st.session_state.pop("chosen_page", key)) != key and chosen in pages:
            st.switch_page(pages[chosen], query_params=page.query(chosen))
        with contents:
            _contents(page)
        with st.sidebar:
            sidebar.language_switch()
        _run.page = page
        try:
            opened.run()
        except InputError as error:
            show_error(error)
        finally:
            _run.page = None
        with st.sidebar:
            _write_address(page)  # last, because the browser redraws the app for it


def _contents(page: PageContext) -> None:
    """One component, because a dozen `st.page_link`s slow every run in the browser."""

    def chosen() -> None:
        st.session_state["chosen_page"] = st.session_state["contents"].get("chosen")

    sections = [
        (tr(section), [(key, tr(name)) for key, name in pages.items()])
        for section, pages in SECTIONS
    ]
    query = links.encode(page.query(""))
    data = {"sections": sections, "current": page.path, "home": HOME, "query": query}
    component("contents")(key="contents", data=data, on_chosen_change=chosen)


def _write_address(page: PageContext) -> None:
    found = st.query_params.to_dict()
    settings = current()
    if settings == DEFAULTS and not found.keys() - set(links.PLAYER_PARAMETERS):
        return
    query = page.query(page.path)
    if "seqs" not in query:
        if found.get("seqs") == settings.seqs and not upload_name():
            return  # a long link that someone made by hand still reloads
        aside(msg("This input is too long for the address, so a reload will not keep it."))
    query |= {name: found[name] for name in links.PLAYER_PARAMETERS if name in found}
    if query != found:
        st.query_params.from_dict(query)


def _offer_diagnosis(page: PageContext) -> None:
    text = current().seqs
    if upload_name() or not looks_like_error(text):
        st.session_state["last_sequences"] = text
        return
    notice(msg("That looks like an error message rather than sequences."))
    if st.button(tr(msg("Explain this error")), type="primary"):
        update(error=text, seqs=st.session_state.get("last_sequences", DEFAULTS.seqs))
        st.session_state["opening_tab"] = "error"
        st.switch_page(page.pages["mistakes"])
