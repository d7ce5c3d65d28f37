"""The app run without a browser, and what it put on the page."""

import html
import json
import re
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from scripts.serving import ROOT


def visit(page, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update(query)
    if page != "walkthrough":
        app.switch_page(f"pages/{page}.py")
    # A first run searches every installed package for components, which takes longer than the app.
    with patch("importlib.metadata.distributions", list):
        return ran(app)


def ran(element):
    app = element.run()
    assert not app.exception, [*app.exception[0].stack_trace, app.exception[0].message]
    return app


def typed(app, **changes):
    """What the browser sends when a text box or the picture changes settings."""
    request = {"edit": address(app)["answered"] + 1, "restoring": None, "changes": changes}
    app.session_state["address"] = {"request": request}
    return ran(app)


def address(app):
    return components(app, "address")[0]


def prose(app):
    bodies = [element.proto.body for element in app.get("html")]
    return as_text(" ".join(b for b in bodies if "seqviz-" in b[:30]))


def alerts(app):
    return [as_text(e.proto.body) for e in app.get("html") if 'role="alert"' in e.proto.body]


def components(app, name):
    found = [each.proto for each in app.get("bidi_component")]
    return [json.loads(each.json)[0] for each in found if each.component_name == f"seqviz_{name}"]


def player(app):
    return components(app, "player")[0]


def scene(app):
    return json.loads(player(app)["scene"])


def listings(app):
    return [as_text(listing["html"]) for listing in components(app, "listing")]


def as_text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def captions(app):
    return " ".join(step["caption"] for step in scene(app)["steps"])
