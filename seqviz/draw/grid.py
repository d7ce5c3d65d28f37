"""A lane for each sequence and a column for each step. A lesson says only what stands where."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Generic

from seqviz.draw.fitting import (
    CAPTION_HEIGHT,
    FOOT,
    HEAD,
    NAME,
    Arrangement,
    Column,
    Direction,
    Fitting,
    Lane,
    Place,
    Spacing,
    Track,
)
from seqviz.draw.layout import Block
from seqviz.draw.marks import Box, Mark, cell_mark, spilling_mark, text_mark
from seqviz.draw.shapes import SMALL_FONT, Cell, colour
from seqviz.draw.svg import Node, Spans, group, label, path, text_width
from seqviz.draw.timeline import State, View
from seqviz.draw.touch import NEW_ROW_ROOM, new_row_place, touchable_rows
from seqviz.messages import Message

TOKENS = "tokens"
ONE_TRACK = (Track(TOKENS),)
BAND_MARGIN = 3

BoxAt = Callable[[str, Column], Box]  # by track and column, within one lane
# What a band covers: some lanes or all, and some columns or all.
Region = tuple[Sequence[Lane] | None, Sequence[Column] | None]


class Grid(Generic[State]):
    """Collects marks by (lane, track, column); `block` then fits them to the screen.

    `steps` are the columns of time, between the columns `before` and `after`. Tracks are listed
    from the top. Where time runs down, they go from the left, or with `flips` from the right.
    """

    def __init__(
        self,
        view: View[State],
        lanes: Sequence[Lane],
        steps: Sequence[Column],
        tracks: Sequence[Track] = ONE_TRACK,
        *,
        before: Sequence[Column] = (),
        after: Sequence[Column] = (),
        time: Direction = "free",
        spacing: Spacing = Spacing(),  # noqa: B008
        order: Callable[[State], Sequence[Lane]] | None = None,
        flips: bool = False,
        lanes_are_sequences: bool = True,
    ) -> None:
        self.view, self.lanes, self.steps, self.tracks = view, lanes, steps, tracks
        self._columns = [NAME, *before, *steps, *after]
        self._time, self._spacing, self._flips = time, spacing, flips
        self._order = order or (lambda _: lanes)
        self._is_coloured = lanes_are_sequences
        self._marks: dict[Place, list[Mark]] = {}
        self._gaps: dict[Column, float] = {}
        self._captions: dict[Column, tuple[str, str, Spans, bool]] = {}
        self._foot_name: tuple[str, Spans] | None = None
        self._under: dict[Lane, list[Callable[[BoxAt], Iterable[Node]]]] = {}
        self._over: dict[Lane, list[Callable[[BoxAt], Iterable[Node]]]] = {}
        self._band: Callable[[State], Region | None] | None = None
        self._editable: tuple[Sequence[int], int | None] | None = None

    # What stands where.

    def put(self, lane: Lane, column: Column, mark: Mark, track: str = TOKENS) -> None:
        self._marks.setdefault((lane, track, column), []).append(mark)

    def cell(self, lane: Lane, column: Column, cell: Cell | None, track: str = TOKENS) -> None:
        if cell:
            self.put(lane, column, cell_mark(cell), track)

    def show(
        self, lane: Lane, column: Column, look: Callable[[State], Cell | None], track: str = TOKENS
    ) -> None:
        """A cell that changes with the state."""
        for cell, spans in self.view.looks(look):
            self.cell(lane, column, replace(cell, spans=cell.spans + spans), track)

    def write(
        self,
        lane: Lane,
        column: Column,
        look: Callable[[State], tuple[str | Message, str] | None],
        track: str = TOKENS,
        *,
        is_optional: bool = False,
    ) -> None:
        """A text and its style, which change with the state."""
        for (text, style), spans in self.view.looks(look):
            mark = text_mark(self.view.screen.say(text), style, spans, is_optional=is_optional)
            self.put(lane, column, mark, track)

    def verdict(
        self,
        lane: Lane,
        column: Column,
        is_wrong: Callable[[State], bool | None],
        track: str = TOKENS,
    ) -> None:
        """✗ or ✓; None is no verdict yet."""
        looks = {True: ("✗", "verdict bad"), False: ("✓", "verdict"), None: None}
        self.write(lane, column, lambda state: looks[is_wrong(state)], track)

    def name(self, lane: Lane, text: str, track: str = TOKENS, spans: Spans = ()) -> None:
        """It moves with its lane."""

        def draw(box: Box) -> Node:
            return box.label(text, "name middle" if box.is_down else "name end", spans)

        self.put(lane, NAME, Mark(draw, 0, text_width(text, 13) + 3), track)

    def name_lanes(self, track: str = TOKENS, spans: Spans = ()) -> None:
        for b in self.lanes:
            self.name(b, f"b={b}", track, spans)

    def number_steps(self, axis: str = "t") -> None:
        def tick(step: Column) -> Mark:
            named = f"{axis}={step}" if axis and step == self.steps[0] else str(step)
            return Mark(
                lambda box: box.label(str(step) if box.is_down else named, "tick"),
                room=text_width(str(step), SMALL_FONT) + 1,
            )

        for step in self.steps:
            self.put(HEAD, step, tick(step), "")
        self.put(HEAD, NAME, Mark(lambda box: box.label(axis * box.is_down, "tick")), "")

    def caption(
        self,
        column: Column,
        text: str | Message,
        style: str = "tick",
        spans: Spans = (),
        *,
        spills: bool = False,
    ) -> None:
        """Above a column. One that `spills` may run on over the next ones."""
        self._captions[column] = (self.view.screen.say(text), style, spans, spills)

    def total(self, step: Column, mark: Mark) -> None:
        """After the last lane."""
        self.put(FOOT, step, mark, "")

    def name_totals(self, text: str | Message, spans: Spans = ()) -> None:
        self._foot_name = (self.view.screen.say(text), spans)

    def gap_before(self, column: Column, gap: float) -> None:
        self._gaps[column] = gap

    def under(self, lane: Lane, draw: Callable[[BoxAt], Iterable[Node]]) -> None:
        """Whatever joins a lane's boxes, such as wires."""
        self._under.setdefault(lane, []).append(draw)

    def over(self, lane: Lane, draw: Callable[[BoxAt], Iterable[Node]]) -> None:
        self._over.setdefault(lane, []).append(draw)

    def band(self, region: Callable[[State], Region | None]) -> None:
        """Behind what the caption speaks of."""
        self._band = region

    def editable(self, lengths: Sequence[int], most: int | None = None) -> None:
        """The app lets a learner change the cells that have a `token`, up to `most` in a row."""
        self._editable = (lengths, most)

    # The drawing.

    def block(self) -> Block:
        names_across, names_down, legend = self._track_names()
        captions = {
            column: spilling_mark(text, f"{style} start", spans)
            if spills
            else text_mark(text, style, spans)
            for column, (text, style, spans, spills) in self._captions.items()
        }
        top = CAPTION_HEIGHT * bool(names_down or legend or self._foot_name)
        made = Fitting(
            self.view.screen,
            self._marks,
            self.lanes,
            self.tracks,
            self._columns,
            frozenset(self.steps),
            self._spacing,
            self._gaps,
            captions,
            names_across,
            names_down,
            top,
            self._flips,
        ).best(self._time)

        drawn: dict[Lane, list[Node]] = {lane: [] for lane in made.thickness}
        placed = [(place, mark) for place, marks in self._marks.items() for mark in marks]
        if not made.is_down:
            placed += [*names_across.items(), *(((HEAD, "", c), m) for c, m in captions.items())]
        for (lane, track, column), mark in placed:
            for band in range(made.bands) if column == NAME else (None,):
                drawn[lane].append(mark.draw(made.box(lane, track, column, band)))
        if made.is_down:
            for (lane, track, _), mark in names_down.items():
                x, width = made.across[lane, track]
                drawn[lane].append(mark.draw(Box(x, 0, width, CAPTION_HEIGHT - 3)))

        nodes = [self._draw_band(made)] if self._band else []
        nodes += [self._lane(made, lane, marks) for lane, marks in drawn.items()]
        nodes += self._captions_down(made, legend) if made.is_down else []
        return self._finished(made, nodes)

    def _track_names(self) -> tuple[dict[Place, Mark], dict[Place, Mark], str]:
        """For time running across; and for time running down, as headings or as one line."""
        say, used = self.view.screen.say, {(lane, track) for lane, track, _ in self._marks}
        named = [
            (lane, track.name, say(track.caption))
            for lane in self.lanes
            for track in self.tracks
            if track.caption and (lane, track.name) in used
        ]
        across: dict[Place, Mark] = {
            (lane, track, NAME): text_mark(text, "tick end")
            for lane, track, text in named
            if (lane, track, NAME) not in self._marks
        }
        if self._foot_name:
            text, spans = self._foot_name
            across[FOOT, "", NAME] = text_mark(text, "tick end", spans, is_optional=True)
        if len(self.lanes) == 1:
            return across, {(lane, t, NAME): text_mark(text) for lane, t, text in named}, ""
        texts = list(dict.fromkeys(text for _, _, text in named))
        return across, {}, " · ".join(texts[::-1] if self._flips else texts)

    def _captions_down(self, made: Arrangement, legend: str) -> list[Node]:
        left = made.offsets(self.lanes)[self.lanes[0]]
        nodes = [label(left, 11, legend, "tick start")] if legend else []
        if self._foot_name:
            nodes.append(
                label(made.size[0], 11, self._foot_name[0], "tick end", self._foot_name[1])
            )
        for column, (text, style, spans, _) in self._captions.items():
            if column in made.along:
                nodes.append(label(left, made.along[column][0] - 4, text, f"{style} start", spans))
        return nodes

    def _lane(self, made: Arrangement, lane: Lane, marks: list[Node]) -> Node:
        def box(track: str, column: Column) -> Box:
            return made.box(lane, track, column)

        def place(state: State) -> str:
            offset = made.offsets(self._order(state))[lane]
            return f"translate({offset:g} 0)" if made.is_down else f"translate(0 {offset:g})"

        under = [node for draw in self._under.get(lane, ()) for node in draw(box)]
        over = [node for draw in self._over.get(lane, ()) for node in draw(box)]
        node = self.view.moving(group([*under, *marks, *over]), "transform", place)
        if self._is_coloured and lane >= 0:
            node.attributes |= {"color": colour(lane), "data-lane": lane}
        return node

    def _draw_band(self, made: Arrangement) -> Node:
        assert self._band
        region, (width, height) = self._band, made.size

        def outline(state: State) -> str:
            lanes, columns = region(state) or (None, None)
            offsets = made.offsets(self._order(state))
            across = [(offsets[b], made.thickness[b]) for b in lanes or () if b in offsets]
            along = [made.along[column] for column in columns or () if column in made.along]
            xs, ys = (across, along) if made.is_down else (along, across)
            xs, ys = xs or [(0, width)], ys or [(0, height)]
            left, top = min(xs)[0], min(ys)[0]
            whole = Box(left, top, sum(max(xs)) - left, sum(max(ys)) - top)
            return whole.grown(BAND_MARGIN).outline()

        node = path("", "spot", self.view.when("unseen", lambda state: not region(state)))
        return self.view.moving(node, "d", outline)

    def _finished(self, made: Arrangement, nodes: list[Node]) -> Block:
        width, height = made.size
        if not self._editable:
            return Block(group(nodes), width, height)
        nodes.append(new_row_place(9, height + 9))
        lengths, most = self._editable
        gap = self._spacing.step_gap
        pitches = [made.along[step][1] + gap for step in self.steps]
        rows = touchable_rows(group(nodes), lengths, pitches, is_down=made.is_down, most=most)
        return Block(rows, width, height + NEW_ROW_ROOM)
