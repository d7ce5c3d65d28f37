"""Whether this process is a server that many visitors share."""

import sys

import streamlit as st

from seqviz.hosting.tuning import start_hosting


def is_shared_server() -> bool:
    """Not started by the `seqviz` command, and visited by a browser, which `AppTest` is not."""
    return "--local" not in sys.argv and st.context.url is not None


def tune_if_hosted() -> None:
    if is_shared_server():
        start_hosting()
