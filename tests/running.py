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


def request(app, edits=(), restoring=None, **told):
    """What the browser sends. Each edit has `changes`, and perhaps a `row`."""
    first = address(app)["answered"] + 1
    numbered = [{"number": first + 1 + n, "changes": {}} | edit for n, edit in enumerate(edits)]
    base = restoring and {"number": first, "settings": restoring}
    sent = {"number": first + len(edits), "restoring": base, "edits": numbered, "told": told}
    app.session_state["address"] = {"request": sent}
    return ran(app)


def typed(app, **changes):
    """Changes settings as a control does: each value is text, as a link writes it."""
    return request(app, [{"changes": changes}])


def pressed(app, label, index=0):
    """Presses a button of ours or of Streamlit's."""
    if ours := [each for each in components(app, "button") if each["label"] == label]:
        return typed(app, **ours[index]["changes"])
    return ran([button for button in app.button if button.label == label][index].click())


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
