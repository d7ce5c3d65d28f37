"""The server's end of web/address.js: the browser's edits come in, and the settings go back."""

from collections.abc import Mapping
from dataclasses import asdict
from secrets import token_hex
from typing import Any

import streamlit as st

from seqviz.messages import LANGUAGE_TAGS
from seqviz.reading.limits import MAX_PASTED_BYTES
from seqviz.settings.table import DEFAULTS, FRESH_INPUT, GUESSED
from seqviz.ui import links, touch
from seqviz.ui.components import component
from seqviz.ui.source import UPLOAD_IS_GONE, is_other_input, unpin_reading, upload
from seqviz.ui.state import Session, language, session, update

Written = Mapping[str, str | None]


def receive() -> None:
    """Start from the link on a visitor's first run; after that, follow the browser."""
    if "session" not in st.session_state:
        query = st.query_params.to_dict()
        told = {"hide": query.get("hide") == "1"}
        st.session_state["session"] = Session(token_hex(8), *links.from_query(query), told=told)
        unpin_reading()
    # Streamlit sends the request again with every run, so an interrupted run loses nothing.
    request, own = st.session_state.get("address", {}).get("request"), session()
    with own.lock:  # the run that this one interrupted may still be here
        if not request or request["number"] <= own.answered:
            return
        own.told, restoring, edits = request["told"], request["restoring"], request["edits"]
        touch.forget_refusal(unless_among=[edit["number"] for edit in edits])
        if restoring or edits:
            own.complaints = []
        if restoring and restoring["number"] > own.answered:
            own.settings = DEFAULTS
            _apply(restoring["settings"])
            own.answered = restoring["number"]
        for edit in edits:
            if edit["number"] > own.answered:
                _make(edit)
                own.answered = edit["number"]
        own.answered = request["number"]


def _make(edit: Mapping[str, Any]) -> None:
    if row := edit.get("row"):
        touch.rewrite_row(edit["number"], row)
    text = edit["changes"].get("seqs")
    if text is not None and is_other_input(session().settings.seqs, text):
        update(**GUESSED)
    _apply(edit["changes"])


def _apply(written: Written) -> None:
    own = session()
    values, complaints = links.read_values(written, is_typed=True)
    update(**values)
    own.complaints += complaints
    own.upload = written.get("upload", own.upload)
    if own.upload and not upload():
        own.upload = None
        own.complaints.append(UPLOAD_IS_GONE)
        update(**FRESH_INPUT)


def reply(path: str, query: Mapping[str, str]) -> None:
    """Last in a run, so that the browser knows that the page is drawn."""
    own = session()
    data = {
        "session": own.token,
        "answered": own.answered,
        "revision": own.revision,
        "path": path,
        "language": LANGUAGE_TAGS[language()],
        "mostBytes": MAX_PASTED_BYTES,
        "settings": links.written(asdict(own.settings)) | {"upload": own.upload},
        "query": "" if own.settings == DEFAULTS else links.encode(query),
    }
    component("address")(key="address", data=data, on_request_change=lambda: None)
