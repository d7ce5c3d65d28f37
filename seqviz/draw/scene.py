"""A picture with a timeline. The page, the notebook and the exports all draw this one form."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from seqviz.draw.inset import Inset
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
from seqviz.messages import LANGUAGE_TAGS, Message, code_in, msg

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
    "close": msg("Close"),
    "reveal": msg("Reveal"),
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
    positions: tuple[str, ...] = ()  # of the scene's switches
    twin: str = ""  # a switch leads to the step with the same `twin`, or else to the last
    opens: str = ""  # the key of a part whose inset is open, and plays its beats
    is_passing: bool = False  # stepping never stops here; on its way, it runs through as motion
    guesses: Sequence[tuple[Message, Message]] = ()  # answers to the caption, each with its reply
    choices: Sequence[tuple[Message, str]] = ()  # answers that lead to the step of that name
    link: tuple[Message, str] | None = None  # to another page; an export leaves it out
    # What would give `question` away: texts, and CSS classes of marks such as "wrong". A test
    # holds that none is in sight while the question is up, and that revealing shows one.
    answer: Sequence[str | Message] = ()
    answer_marks: Sequence[str] = ()


@dataclass
class Scene:
    title: Message
    code: Mapping[str, str] = field(default_factory=dict)
    columns: list[Column] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    details: dict[str, Message] = field(default_factory=dict)  # what pointing at a cell says
    detail_lines: int = 1
    opens_on: int = 0
    switches: Sequence[Mapping[str, Message]] = ()  # each has a name for each of its positions
    notes: Sequence[Message] = ()  # true of every step, such as what was cut
    insets: list[Inset] = field(default_factory=list)
    # Each draws a narrow panel in place of the one of its name, and is called only for a phone.
    for_phone: list[Callable[[], Panel]] = field(default_factory=list)
    apart: Collection[str] = ()  # panels that are shown only by the steps that name them
    is_story: bool = False  # every stage is listed, whatever the switches say, and one line of code
    is_quiz: bool = False  # the second step is a solution, which only the projector view reaches

    def add_step(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def add(self, *stacked: Panel | None) -> None:
        if panels := tuple(panel for panel in stacked if panel):
            self.columns.append(panels)

    def break_line(self) -> None:
        self.columns.append(())

    def blocks(self, narrow: Sequence[Panel] = ()) -> list[tuple[str, Block]]:
        panels = [panel for column in self.columns for panel in column]
        panels += narrow
        return [(p.name, block) for p in panels for block in (p.heading, *p.blocks)]

    def payload(self, language: str, for_phones: bool = True) -> dict[str, object]:
        """Everything the player needs, as JSON values."""
        narrow = [draw() for draw in self.for_phone if for_phones]
        blocks = self.blocks(narrow)
        layouts, chosen = self._layouts({panel.name: panel for panel in narrow})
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
                    "positions": step.positions,
                    "twin": step.twin,
                    "opens": step.opens,
                    "choices": [(name.text(language), to) for name, to in step.choices],
                    "link": step.link and (step.link[0].text(language), step.link[1]),
                    "isPassing": step.is_passing,
                    "guesses": [[each.html(language) for each in pair] for pair in step.guesses],
                }
                for step in self.steps
            ],
            "switches": [
                [(position, name.text(language)) for position, name in switch.items()]
                for switch in self.switches
            ],
            "notes": " ".join(note.html(language) for note in self.notes),
            "insets": [inset.payload(language) for inset in self.insets],
            "isStory": self.is_story,
            "isQuiz": self.is_quiz,
            "opensOn": self.opens_on,
            "code": [code_in(line, language) for line in self.code.values()],
            "details": {key: detail.html(language) for key, detail in self.details.items()},
            "detailLines": self.detail_lines,
            "words": {key: word.text(language) for key, word in _PLAYER_WORDS.items()},
        }

    def as_json(self, language: str, for_phones: bool = True) -> str:
        return json.dumps(
            self.payload(language, for_phones), ensure_ascii=False, separators=(",", ":")
        )

    @cached_property
    def _whole(self) -> Layout:
        return best_fit(self.columns, DESK, self._names(()))

    def _names(self, panels: tuple[str, ...]) -> tuple[str, ...]:
        if panels or not self.apart:
            return (*panels, OVERVIEW) if panels else ()
        return (
            OVERVIEW,
            *(p.name for column in self.columns for p in column if p.name not in self.apart),
        )

    def on_a_desk(self, panels: tuple[str, ...], least_scale: float = COMFORTABLE_SCALE) -> Layout:
        """The whole picture if it fits, and else a close-up of `panels`."""
        if set(panels).isdisjoint(self.apart) and self._whole.scale(DESK) >= least_scale:
            return self._whole
        return best_fit(self.columns, DESK, self._names(panels))

    def _layouts(
        self, narrow: Mapping[str, Panel]
    ) -> tuple[list[Layout], dict[tuple[str, ...], dict[str, int]]]:
        """All layouts, and for each close-up the one to use on each kind of screen."""
        layouts = [self._whole]
        on_phone = [tuple(narrow.get(p.name, p) for p in column) for column in self.columns]

        def kept(layout: Layout) -> int:
            layouts.append(layout)
            return len(layouts) - 1

        chosen = {}
        for panels in dict.fromkeys(step.panels for step in self.steps):
            names = self._names(panels)
            chosen[panels] = {
                "desk": 0 if (desk := self.on_a_desk(panels)) is self._whole else kept(desk),
                "projector": kept(best_fit(self.columns, PROJECTOR, names)),
                "phone": kept(arrange(on_phone, PHONE_WIDTH, names)),
            }
            if self.is_quiz:  # or the page would keep room for the solution
                chosen[panels]["desk"] = chosen[self.steps[0].panels]["desk"]
        return layouts, chosen


def still(caption: Message, *panels: Panel | None) -> Scene:
    """A scene of one step."""
    scene = Scene(caption)
    scene.add_step(Step("figure", caption, caption))
    for panel in panels:
        scene.add(panel)
    return scene


def hatching() -> Node:
    """For padding, and for padding that has got into a result."""
    tile = {
        "width": 6,
        "height": 6,
        "patternUnits": "userSpaceOnUse",
        "patternTransform": "rotate(45)",
    }
    patterns = [
        Node("pattern", {"id": f"seqviz-{name}", **tile}, [path("M3 0V6", style)])
        for name, style in (("hatch", "hatch"), ("wrong-hatch", "hatch astray"))
    ]
    return Node("defs", children=patterns)
