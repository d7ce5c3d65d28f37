"""The browser code in web/, mounted as Streamlit components."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st


@cache
def web_file(name: str) -> str:
    return (Path(__file__).parent / "web" / name).read_text("utf-8")


def component(name: str, *, js_before: str = "", css: str = "") -> Callable[..., object]:
    return st.components.v2.component(
        f"seqviz_{name}", js=js_before + web_file(f"{name}.js"), css=css or web_file(f"{name}.css")
    )
