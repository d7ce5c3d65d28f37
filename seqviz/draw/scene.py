"""A picture with a timeline. The page, the notebook and the exports all draw this one form."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from seqviz.draw.inset import Inset
from seqviz.draw.layout import DESK, PROJECTOR, Block, Column, Layout, Panel, arrange, best_fit
from seqviz.draw.screen import NARROW, Screen
from seqviz.draw.svg import Node, path
from seqviz.messages import LANGUAGE_TAGS, Message, code_in, msg

# Draws a panel for a screen: one for all steps, or by step those in sight.
Drawing = Callable[[Screen], Panel | Mapping[int, Panel] | None]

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
    counterpart: str = ""  # a switch leads to the step that has the same one, or else to the last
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
    drawings: list[tuple[Drawing, ...]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    details: dict[str, Message] = field(default_factory=dict)  # what pointing at a cell says
    detail_lines: int = 1
    opens_on: int = 0
    switches: Sequence[Mapping[str, Message]] = ()  # each has a name for each of its positions
    notes: Sequence[Message] = ()  # true of every step, such as what was cut
    insets: list[Inset] = field(default_factory=list)
    apart: Collection[str] = ()  # panels that are shown only by the steps that name them
    is_story: bool = False  # every stage is listed, whatever the switches say, and one line of code
    is_quiz: bool = False  # the second step is a solution, which only the projector view reaches

    def add_step(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def add(self, *stacked: Drawing | None) -> None:
        """Panels that stay one above the other."""
        if drawings := tuple(drawing for drawing in stacked if drawing):
            self.drawings.append(drawings)

    def break_line(self) -> None:
        self.drawings.append(())

    def columns(self, screen: Screen) -> list[tuple[Column, ...]]:
        """For each step, the panels that are drawn for it."""
        drawn = [[drawing(screen) for drawing in stack] for stack in self.drawings]

        def at(step: int) -> Iterator[Column]:
            for stack in drawn:
                own = (each.get(step) if isinstance(each, Mapping) else each for each in stack)
                if (panels := tuple(filter(None, own))) or not stack:
                    yield panels

        return [tuple(at(step)) for step in range(len(self.steps))]

    def layout(self, columns: Sequence[Column], close_up: tuple[str, ...], kind: str) -> Layout:
        """A still shows all panels, and a desk does if they fit. Others show the `close_up`."""
        usual = [p.name for column in columns for p in column if p.name not in self.apart]
        if kind in ("desk", "still") and set(close_up).isdisjoint(self.apart):
            whole = best_fit(columns, DESK, [OVERVIEW, *usual] if self.apart else ())
            if kind == "still" or not close_up or whole.scale(DESK) >= 1:
                return whole
        names = [OVERVIEW, *(close_up or usual)]
        if kind == "phone":
            return arrange(columns, NARROW, names)
        return best_fit(columns, PROJECTOR if kind == "projector" else DESK, names)

    def picture(self, screen: Screen) -> dict[str, object]:
        """Each block once, each layout of them once, and by step the layout for each screen."""
        kinds = ("phone",) if screen.is_narrow else ("desk", "projector")
        names: dict[Block, str] = {}
        found: dict[object, int] = {}
        layouts: list[Layout] = []
        steps = []
        for step, columns in zip(self.steps, self.columns(screen), strict=True):
            names |= {b: p.name for column in columns for p in column for b in p.blocks}
            for kind in kinds:
                close_up = step.panels
                if (columns, close_up, kind) not in found:
                    layout = self.layout(columns, close_up, kind)
                    layouts += [layout] * (layout not in layouts)
                    found[columns, close_up, kind] = layouts.index(layout)
                steps.append((kind, found[columns, close_up, kind]))

        def chosen(kind: str) -> list[int]:
            own = [n for each, n in steps if each == kind]
            # On a desk a quiz stays at its question, and must keep no room for the solution.
            return own[:1] * len(own) if self.is_quiz and kind == "desk" else own

        used = {b: n for n, b in enumerate(dict.fromkeys(b for e in layouts for b in e.places))}
        return {
            "blocks": [[names[block], block.node.markup(screen.language)] for block in used],
            "layouts": [
                {
                    "size": [round(layout.width), round(layout.height)],
                    "places": [
                        [used[b], round(x), round(y)] for b, (x, y) in layout.places.items()
                    ],
                }
                for layout in layouts
            ],
            "steps": {kind: chosen(kind) for kind in kinds},
        }

    def payload(self, language: str, is_narrow: bool | None = None) -> dict[str, object]:
        """Everything the player needs, as JSON values. An export is drawn for both widths."""
        widths = (False, True) if is_narrow is None else (is_narrow,)
        lines = list(self.code)
        return {
            "language": LANGUAGE_TAGS[language],
            "title": self.title.text(language),
            "patterns": hatching().markup(language),
            "pictures": {
                "narrow" if own else "wide": self.picture(Screen(own, language)) for own in widths
            },
            "steps": [
                {
                    "name": step.name,
                    "stage": step.stage.text(language),
                    "caption": step.caption.html(language),
                    "question": step.question.html(language) if step.question else None,
                    "line": lines.index(step.line) if step.line in self.code else None,
                    "detail": step.detail,
                    "positions": step.positions,
                    "counterpart": step.counterpart,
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

    def as_json(self, language: str, is_narrow: bool | None = None) -> str:
        payload = self.payload(language, is_narrow)
        return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))


def still(caption: Message, *drawings: Drawing | None) -> Scene:
    """A scene of one step."""
    scene = Scene(caption)
    scene.add_step(Step("figure", caption, caption))
    for drawing in drawings:
        scene.add(drawing)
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
        for name, style in (("hatch", "hatch"), ("wrong-hatch", "hatch harmed"))
    ]
    return Node("defs", children=patterns)
