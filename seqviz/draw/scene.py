"""A picture with a timeline. The page, the notebook and the exports all draw this one form."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from seqviz.draw.layout import (
    COMFORTABLE_SCALE,
    DESK,
    PHONE_WIDTH,
    PROJECTOR,
    Block,
    Column,
    Layout,
    Panel,
    arrange,
    best_fit,
)
from seqviz.draw.svg import Node, group, path
from seqviz.messages import LANGUAGE_TAGS, Message, msg

OVERVIEW = "overview"  # the name of a panel that stays in every close-up

_PLAYER_WORDS = {
    "previous": msg("Previous step"),
    "next": msg("Next step"),
    "play": msg("Play"),
    "pause": msg("Pause"),
    "step": msg("Step"),
    "hint": msg("Point at a cell, tap it, or Tab to it and use ↑ ↓, for its details."),
    "projector": msg("Projector view"),
    "hide": msg("Hide answers"),
    "reveal": msg("Reveal"),
    "question": msg("What happens next?"),
    "link": msg("Copy link"),
    "copied": msg("Link copied."),
    "copy_by_hand": msg("Copy this link:"),
    "export": msg("Export"),
    "svg": msg("This step as SVG"),
    "png": msg("This step as PNG"),
    "html": msg("The lesson as HTML"),
    "python": msg("The code as .py"),
}


@dataclass(frozen=True)
class Step:
    name: str  # goes into links for good, such as "pack.1"
    stage: Message
    caption: Message
    line: str = ""  # the key of the line of code that does it
    panels: tuple[str, ...] = ()  # what a close-up shows; empty means everything
    question: Message | None = None  # asked in place of the caption while answers are hidden
    detail: str = ""  # the key of the detail shown while nothing is pointed at


@dataclass
class Scene:
    title: Message
    code: Mapping[str, str] = field(default_factory=dict)
    columns: list[Column] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    details: dict[str, Message] = field(default_factory=dict)  # what pointing at a cell says
    detail_lines: int = 1
    opens_on: int = 0

    def add_step(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def add(self, *stacked: Panel | None) -> None:
        if panels := tuple(panel for panel in stacked if panel):
            self.columns.append(panels)

    def break_line(self) -> None:
        self.columns.append(())

    def blocks(self) -> list[tuple[str, Block]]:
        panels = [panel for column in self.columns for panel in column]
        return [(p.name, block) for p in panels for block in (p.heading, *p.blocks)]

    def payload(self, language: str) -> dict[str, object]:
        """Everything the player needs, as JSON values."""
        blocks = self.blocks()
        layouts, chosen = self._layouts()
        drawn = [Node("g", {"data-panel": name}, [block.node]) for name, block in blocks]
        lines = list(self.code)
        return {
            "language": LANGUAGE_TAGS[language],
            "title": self.title.text(language),
            "svg": group([hatching(), *drawn]).markup(language),
            "layouts": [
                {
                    "size": [layout.width, layout.height],
                    "places": [layout.places.get(block) for _, block in blocks],
                }
                for layout in layouts
            ],
            "steps": [
                {
                    "name": step.name,
                    "stage": step.stage.text(language),
                    "caption": step.caption.html(language),
                    "question": step.question.html(language) if step.question else None,
                    "line": lines.index(step.line) if step.line in self.code else None,
                    "layout": chosen[step.panels],
                    "detail": step.detail,
                }
                for step in self.steps
            ],
            "opensOn": self.opens_on,
            "code": list(self.code.values()),
            "details": {key: detail.html(language) for key, detail in self.details.items()},
            "detailLines": self.detail_lines,
            "words": {key: word.text(language) for key, word in _PLAYER_WORDS.items()},
        }

    def as_json(self, language: str) -> str:
        return json.dumps(self.payload(language), ensure_ascii=False, separators=(",", ":"))

    def _layouts(self) -> tuple[list[Layout], dict[tuple[str, ...], dict[str, int]]]:
        """All layouts, and for each close-up the one to use on each kind of screen."""
        layouts = [best_fit(self.columns, DESK)]
        fits_whole = layouts[0].scale(DESK) >= COMFORTABLE_SCALE

        def kept(layout: Layout) -> int:
            layouts.append(layout)
            return len(layouts) - 1

        chosen = {}
        for panels in dict.fromkeys(step.panels for step in self.steps):
            names = (*panels, OVERVIEW) if panels else ()
            chosen[panels] = {
                "desk": 0 if fits_whole else kept(best_fit(self.columns, DESK, names)),
                "projector": kept(best_fit(self.columns, PROJECTOR, names)),
                "phone": kept(arrange(self.columns, PHONE_WIDTH, names)),
            }
        return layouts, chosen


def still(caption: Message, *panels: Panel | None) -> Scene:
    """A scene of one step."""
    scene = Scene(caption)
    scene.add_step(Step("figure", caption, caption))
    for panel in panels:
        scene.add(panel)
    return scene


def hatching() -> Node:
    tile: dict[str, object] = {
        "id": "seqviz-hatch",
        "width": 6,
        "height": 6,
        "patternUnits": "userSpaceOnUse",
        "patternTransform": "rotate(45)",
    }
    return Node("defs", children=[Node("pattern", tile, [path("M3 0V6", "hatch")])])
