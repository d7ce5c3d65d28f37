"""A scene outside the app: a still SVG, or HTML that carries its own player."""

import json
import re
from functools import cache
from html import escape
from numbers import Integral
from pathlib import Path
from uuid import uuid4

from seqviz.batch import InputError
from seqviz.draw.linking import linked
from seqviz.draw.scene import Scene, hatching
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import listed
from seqviz.draw.svg import Node, clean, rect
from seqviz.messages import LANGUAGE_TAGS, code_in, msg

Start = tuple[str | None, bool]  # the name of the step to open, and whether answers are hidden

MOST_NAMED_STEPS = 30
SPARE_WIDTH = 16  # of a still: a font that stands in for Arial can be wider
_PLAYER = Path(__file__).parent / "player"
_STILL_THEME = {
    "font": "Helvetica, Arial, sans-serif",
    "ink": "#1c2330",
    "muted": "#575c66",
    "paper": "#ffffff",
    "wrong": "#c12139",
    "gradient": "#8438c0",
}
_PAGE_STYLE = (
    ":root{color-scheme:light dark}"
    "body{max-width:1080px;margin:0 auto;padding:16px;font-family:system-ui,sans-serif;"
    "color:light-dark(#1c2330,#eceff4);background:light-dark(#fff,#11151c)}"
    "h1{font-size:1.5rem;margin:0 0 12px}details{margin-top:16px}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere}"
)


def _read(*names: str) -> str:
    return "\n".join((_PLAYER / name).read_text("utf-8") for name in names)


@cache
def player_style() -> str:
    return _read("scene.css", "network.css", "player.css")


def step_index(scene: Scene, step: int | str) -> int:
    """Of a step's name, or of its number as the player's counter shows it; -1 is the last."""
    stops = [index for index, each in enumerate(scene.steps) if not each.is_passing]
    names = [scene.steps[index].name for index in stops]
    if isinstance(step, str) and step in names:
        return stops[names.index(step)]
    if isinstance(step, Integral) and 0 < abs(number := int(step)) <= len(stops):
        return stops[number - 1 if number > 0 else number]
    raise InputError(
        msg(
            "There is no step `{given}`. Steps count from 1 to {n}, as in the player, and are "
            "named {names}.",
            given=repr(step),
            n=len(stops),
            names=listed(names, MOST_NAMED_STEPS),
        )
    )


def to_svg(scene: Scene, language: str = "en", step: int = -1) -> str:
    """The whole picture at one step."""
    columns = scene.columns(Screen(language=language))[step]
    layout = scene.layout(columns, scene.steps[step].panels, "still")
    width = layout.width + SPARE_WIDTH
    paper = rect(0, 0, width, layout.height)
    paper.attributes["fill"] = _STILL_THEME["paper"]
    style = re.sub(r"/\*.*?\*/", "", _read("scene.css", "network.css"))
    style = re.sub(r"var\(--(\w+)\)", lambda name: _STILL_THEME[name[1]], style)
    children = [Node("title", text=scene.title), Node("style", text=style), hatching(), paper]
    for block, (x, y) in layout.places.items():
        children.append(Node("g", {"transform": f"translate({x:g} {y:g})"}, [block.node]))
    frame: dict[str, object] = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"0 0 {width:g} {layout.height:g}",
        "width": width,
        "height": layout.height,
    }
    root = Node("svg", frame, children, style="seqviz-scene")
    return root.markup(language, step % len(scene.steps))


def script_value(value: object) -> str:
    # With no "<" left, nothing in the data can close the script element.
    return json.dumps(value).replace("<", "\\u003c")


def to_fragment(
    payload: str,
    language: str = "en",
    *,
    owns_keys: bool = False,
    start: Start = (None, False),
    fallback: str = "",
) -> str:
    """`payload` is `Scene.as_json`. A shadow root and a private scope keep figures apart.

    `fallback` is HTML that shows only where scripts do not run.
    """
    name = f"seqviz-{uuid4().hex}"
    page = {"ownsKeys": owns_keys, "start": {"step": start[0], "hide": start[1]}}
    unseen = msg("This figure needs JavaScript. In a notebook, trust it or run the cell again.")
    arguments = ", ".join(
        map(script_value, (f"#{name}", player_style(), json.loads(payload), page))
    )
    return f"""<div id="{name}" data-lm-suppress-shortcuts>{fallback}{unseen.html(language)}</div>
<script>{linked(_PLAYER / "embed.js")}.embed({arguments});</script>"""


def to_html(
    payload: str, language: str = "en", code: str = "", start: Start = (None, False)
) -> str:
    """One file that needs no server and no network."""
    title = clean(json.loads(payload)["title"])
    code = code_in(code, language)
    summary = msg("The PyTorch code").html(language)
    listing = f"<details><summary>{summary}</summary><pre>{escape(code)}</pre></details>"
    return f"""<!doctype html>
<html lang="{LANGUAGE_TAGS[language]}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{_PAGE_STYLE}</style>
</head>
<body><main>
<h1>{title}</h1>
{to_fragment(payload, language, owns_keys=True, start=start)}
{listing if code else ""}
</main></body>
</html>
"""
