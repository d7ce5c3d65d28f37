"""The frame around every page: navigation, the shared input, the address and error messages."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

import streamlit as st

from seqviz.batch import InputError
from seqviz.hosting.queue import in_line
from seqviz.lessons.mistakes.diagnosis import looks_like_error
from seqviz.messages import LANGUAGE_TAGS, LANGUAGES, Message, msg
from seqviz.settings.examples import note_for
from seqviz.settings.table import DEFAULTS, Settings
from seqviz.ui import address, links, preview, sidebar, touch, upload, widgets
from seqviz.ui.components import component, page_style, web_file
from seqviz.ui.contents import HOME, PAGES, SECTIONS, url_path
from seqviz.ui.hosting import tune_if_hosted
from seqviz.ui.page import PageContext
from seqviz.ui.prose import aside, heading, notice, show_error
from seqviz.ui.source import upload_name
from seqviz.ui.state import current, language, session, tr

_run = threading.local()


def open_page(title: Message | Callable[[Settings], Message]) -> PageContext:
    """Every page starts here."""
    page: PageContext | None = getattr(_run, "page", None)
    if page is None:
        # A deep link to a cold server runs the page's file without app.py.
        run_app()
        st.stop()
    heading(title if isinstance(title, Message) else title(page.settings), level=1)
    for complaint in session().complaints:
        notice(complaint, tone="warning")
    if refusal := touch.refusal_from_elsewhere(url_path(page.path)):
        notice(msg("Your edit in the picture was not made."), refusal, tone="warning")
    if not upload_name() and (note := note_for(page.settings.seqs, page.path)):
        with st.container(key="tutorial"):
            notice(note)
    if page.path != "mistakes":
        _offer_diagnosis()
    upload.show_refusal()
    if preview.is_shown(page.input, page.path):
        preview.show(page.input, page.path)
    return page


@in_line()
def run_app() -> None:
    tune_if_hosted()
    address.receive()
    pages = {
        key: st.Page(f"pages/{key}.py", title=tr(name), url_path=key, default=key == HOME)
        for key, name in PAGES.items()
    }
    opened = st.navigation(list(pages.values()), position="hidden")
    key, own = opened.url_path or HOME, session()
    own.page, own.arrivals = key, own.arrivals + (key != own.page)
    st.set_page_config(f"{opened.title} · seqviz", web_file("icon.svg"), layout="wide")
    st.logo(web_file("logo.svg"), icon_image=web_file("icon.svg"))
    st.html(f"<style>{page_style()}</style>")
    address_place = st.container(key="address_place")

    with st.sidebar:
        contents = st.container()
        reading = sidebar.input_panel(key)
    with ExitStack() as held:
        page = PageContext(key, reading, held)
        with contents:
            _contents(page)
        _run.page = page
        try:
            opened.run()
        except InputError as error:
            show_error(error)
        except Exception:
            _reply(page, address_place)  # the text box must go on working
            raise
        finally:
            _run.page = None
    _reply(page, address_place)


def _reply(page: PageContext, place: AbstractContextManager[object]) -> None:
    query = page.query(page.path)
    if "seqs" not in query and not upload_name():
        with st.sidebar:
            aside(msg("This input is too long for the address, so only this tab keeps it."))
    with place:
        address.reply(url_path(page.path), query)


def _contents(page: PageContext) -> None:
    """With the languages, one component: each of Streamlit's widgets slows the first picture."""
    sections = [
        (tr(section), [(url_path(key), tr(name)) for key, name in pages.items()])
        for section, pages in SECTIONS
    ]
    query = links.encode(page.query(""))
    data: dict[str, object] = {"sections": sections, "current": url_path(page.path), "query": query}
    data["languages"] = [
        (key, LANGUAGE_TAGS[key], name) for key, name in LANGUAGES.items() if key != language()
    ]
    component("contents", css=web_file("contents.css"))(key="contents", data=data)


def _offer_diagnosis() -> None:
    text = current().seqs
    if upload_name() or not looks_like_error(text):
        st.session_state["last_sequences"] = text
        return
    notice(msg("That looks like an error message rather than sequences."))
    before = st.session_state.get("last_sequences", DEFAULTS.seqs)
    changes = {"error": text, "tab": "error", "seqs": before}
    widgets.button("explain", msg("Explain this error"), changes, page="mistakes", is_primary=True)
