"""The browser code in web/, mounted as Streamlit components."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

from seqviz.draw.linking import linked

_WEB = Path(__file__).parent / "web"


@cache
def web_file(name: str) -> str:
    return (_WEB / name).read_text("utf-8")


@cache
def streamlit_selectors() -> dict[str, str]:
    """The table in web/streamlit.js."""
    return dict(re.findall(r'^  (\w+): "(.*)",$', web_file("streamlit.js"), re.MULTILINE))


@cache
def page_style() -> str:
    style = re.sub(r"/\*.*?\*/", "", web_file("app.css") + web_file("controls.css"), flags=re.S)
    return re.sub(r":--(\w+)", lambda name: streamlit_selectors()[name[1]], style)


@cache
def _script(name: str) -> str:
    return f"""const {{ render }} = {linked(_WEB / f"{name}.js")};
export default (given) => render({{ ...given, data: given.data[0] }});"""


def component(name: str, *, css: str | None = None) -> Callable[..., object]:
    """The module's `render`. With `css` it gets a shadow root. Without, `page_style` styles it.

    A text box must do without: Streamlit's shortcuts would take keys typed in a shadow root.
    """
    mount = st.components.v2.component(
        f"seqviz_{Path(name).name}", js=_script(name), css=css, isolate_styles=bool(css)
    )
    # Streamlit would import pandas to look for tables in a dict, and a cold start would wait.
    return lambda data=None, **options: mount(data=[data], **options)
