"""The browser code in web/, mounted as Streamlit components."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

# Streamlit would import pandas to look for tables in a dict, and a cold first picture would wait.
_UNWRAP = "export default (given) => render({ ...given, data: given.data[0] });"


@cache
def web_file(name: str) -> str:
    return (Path(__file__).parent / "web" / name).read_text("utf-8")


def component(name: str, *, js_before: str = "", css: str | None = None) -> Callable[..., object]:
    """With `css` it gets a shadow root. Without, app.css styles it.

    A text box must do without: Streamlit's shortcuts would take keys typed in a shadow root.
    """
    own = web_file(f"{name}.js").replace("export default function", "function render", 1)
    js = web_file("shared.js") + js_before + own + _UNWRAP
    mount = st.components.v2.component(f"seqviz_{name}", js=js, css=css, isolate_styles=bool(css))
    return lambda data=None, **options: mount(data=[data], **options)
