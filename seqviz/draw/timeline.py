"""A scene's steps, each with the state that its panels are drawn from."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Drawing, Scene, Step
from seqviz.draw.screen import Screen
from seqviz.draw.svg import END, Node, Spans, group

State = TypeVar("State")
Look = TypeVar("Look", bound=Hashable)


@dataclass(frozen=True)
class View(Generic[State]):
    """One drawing of a panel: its screen, and by step, the states at which it is in sight."""

    screen: Screen
    states: Mapping[int, State]

    @property
    def state(self) -> State:
        """The first. It stands for all of them in whatever chose this view."""
        return next(iter(self.states.values()))

    def when(self, name: str, test: Callable[[State], object]) -> Spans:
        """The CSS class `name` in each state that passes `test`."""
        return self._spans(name, map(test, self.states.values()))

    def only(self, test: Callable[[State], object]) -> Spans:
        return self.when("gone", lambda state: not test(state))

    def once(self, test: Callable[[State], object]) -> Spans:
        """Until then, a cell is a faint slot and anything else is unseen."""
        return self.when("future", lambda state: not test(state))

    def looks(self, look: Callable[[State], Look | None]) -> list[tuple[Look, Spans]]:
        """Each different look, with the spans that show it in the states that have it."""
        looks = [look(state) for state in self.states.values()]
        return [
            (each, self._spans("gone", [other != each for other in looks]))
            for each in dict.fromkeys(looks)
            if each is not None
        ]

    def showing(self, look: Callable[[State], Look | None], draw: Callable[[Look], Node]) -> Node:
        return group([group([draw(each)], spans=spans) for each, spans in self.looks(look)])

    def moving(self, node: Node, name: str, value: Callable[[State], str]) -> Node:
        """Gives `node` a "transform" or a "d" for each state. The player moves between them."""
        changes: list[tuple[int, str]] = []
        for step, state in self.states.items():
            own = value(state)
            if not changes or own != changes[-1][1]:
                changes.append((step, own))
        node.attributes[name] = changes[0][1]
        node.changes = (name, changes[1:]) if changes[1:] else None
        return node

    def _spans(self, name: str, flags: Iterable[object]) -> Spans:
        spans, start = [], None
        for step, flag in zip(self.states, flags, strict=True):
            if flag and start is None:
                start = step
            elif not flag and start is not None:
                spans.append((name, start, step))
                start = None
        return tuple(spans) if start is None else (*spans, (name, start, END))


def still_view(screen: Screen) -> View[None]:
    """For a panel that does not change with the step."""
    return View(screen, {0: None})


@dataclass
class Timeline(Generic[State]):
    scene: Scene
    states: dict[int, State] = field(default_factory=dict)  # by step

    def add(self, state: State, step: Step) -> int:
        """Gives the step's place in the scene."""
        at = self.scene.add_step(step)
        self.states[at] = state
        return at

    def draw(
        self,
        draw: Callable[[View[State]], Panel | None],
        view: Callable[[State], Hashable | None] = lambda _: True,
    ) -> None:
        self.scene.add(self.drawing(draw, view))

    def drawing(
        self,
        draw: Callable[[View[State]], Panel | None],
        view: Callable[[State], Hashable | None] = lambda _: True,
    ) -> Drawing:
        """A panel that is drawn once for each value of `view`, and is absent where that is None.

        Within a view the player switches classes. Between two, it swaps the drawing, and each cell
        glides from where its key stood before.
        """

        def panels(screen: Screen) -> dict[int, Panel]:
            views: dict[Hashable, dict[int, State]] = {}
            for step, state in self.states.items():
                if (own := view(state)) is not None:
                    views.setdefault(own, {})[step] = state
            drawn = [(draw(View(screen, states)), states) for states in views.values()]
            return {step: panel for panel, states in drawn if panel for step in states}

        return panels
