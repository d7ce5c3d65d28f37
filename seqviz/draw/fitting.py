"""Fits a grid's marks to a screen: the font, the size of each column, and the way time runs.

Words come first. Where room runs out the font shrinks, then numbers go, and then the grid turns or
wraps.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from seqviz.draw.marks import Box, Mark
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import FONT, SMALL_FONT
from seqviz.messages import Message

Lane = int
Column = Hashable
Place = tuple[Lane, str, Column]
Extent = tuple[float, float]  # a start and a size
Sizes = tuple[float, float]  # the least, and the usual
# "free": across on a wide screen and down on a phone. "across" keeps a tensor's axes, and wraps.
Direction = Literal["free", "across", "down"]

HEAD, FOOT = -1, -2  # two lanes of one track, "", before and after the sequences
NAME = "name"  # the column before all others, which each wrapped band repeats
HEAD_HEIGHT, CAPTION_HEIGHT, BAND_GAP = 15, 17, 8
NARROWEST_STEP, WIDEST_LEVELLED = 20, 66
FONTS = range(FONT, SMALL_FONT - 1, -1)


@dataclass(frozen=True)
class Track:
    """A strip that each lane may use, such as its tokens. An unused one takes no room."""

    name: str
    height: Sizes = (20, 26)
    gap: Sizes = (2, 3)  # between it and the next
    caption: str | Message = ""


@dataclass(frozen=True)
class Spacing:
    lane_gap: Sizes = (3, 3)
    step_gap: float = 3
    foot: Sizes = (20, 26)
    widest_step: float = 0  # steps share any spare room, up to this
    width: float | None = None  # the room to stay within if words allow; the screen's otherwise
    height: float | None = None


@dataclass
class Arrangement:
    """Where everything is. A lane's boxes are relative to the lane, which can change places."""

    font: int
    is_down: bool = False
    is_flipped: bool = False
    along: dict[object, Extent] = field(default_factory=dict)  # by column, or (column, track)
    across: dict[tuple[Lane, str], Extent] = field(default_factory=dict)
    thickness: dict[Lane, float] = field(default_factory=dict)
    lane_gap: float = 0
    stacked: Collection[Column] = ()
    band: dict[Column, int] = field(default_factory=dict)  # of a wrapped grid
    length: float = 0

    @property
    def breadth(self) -> float:
        return sum(self.thickness.values()) + self.lane_gap * (len(self.thickness) - 1)

    @property
    def bands(self) -> int:
        return max(self.band.values(), default=0) + 1

    @property
    def size(self) -> tuple[float, float]:
        if self.is_down:
            return self.breadth, self.length
        return self.length, self.bands * (self.breadth + BAND_GAP) - BAND_GAP

    def offsets(self, order: Iterable[Lane]) -> dict[Lane, float]:
        offsets, reached = {}, 0.0
        for lane in (HEAD, *order, FOOT):
            if lane in self.thickness:
                offsets[lane] = reached
                reached += self.thickness[lane] + self.lane_gap
        return offsets

    def box(self, lane: Lane, track: str, column: Column, band: int | None = None) -> Box:
        if not self.is_down:
            (x, width), (y, height) = self.along[column], self.across[lane, track]
            if band := self.band.get(column) if band is None else band:
                y += band * (self.breadth + BAND_GAP)
            return Box(x, y, width, height, self.font)
        if column in self.stacked and (column, track) in self.along:
            y, height = self.along[column, track]
            return Box(0, y, self.thickness[lane], height, self.font, True, self.is_flipped, True)
        (y, height), (x, width) = self.along[column], self.across[lane, track]
        return Box(x, y, width, height, self.font, True, self.is_flipped)


def _between(sizes: Sizes, ease: float) -> float:
    return round(sizes[0] + ease * (sizes[1] - sizes[0]))


def _need(marks: Iterable[Mark], font: int, is_lean: bool) -> float:
    return max(
        (m.least if is_lean and m.least is not None else m.em * font + m.room for m in marks),
        default=0,
    )


def _levelled(widths: Mapping[Column, float], spare: float, most: float) -> dict[Column, float]:
    """The narrowest grow first, as water rises, until `spare` is used up."""
    rising, level = sorted(widths.values()), most
    for n in range(1, len(rising) + 1):
        reached = (spare + sum(rising[:n])) / n
        if n == len(rising) or reached <= rising[n]:
            level = min(most, reached)
            break
    return {column: max(width, int(level)) for column, width in widths.items()}


@dataclass(frozen=True)
class Fitting:
    screen: Screen
    marks: Mapping[Place, Sequence[Mark]]
    lanes: Sequence[Lane]
    tracks: Sequence[Track]
    columns: Sequence[Column]
    steps: Collection[Column]  # the columns that are time steps
    spacing: Spacing
    gaps: Mapping[Column, float]  # before a column, where that is not the usual one
    captions: Mapping[Column, Mark]  # above a column, whichever way time runs
    names_across: Mapping[Place, Mark]  # of tracks, in the column of names
    names_down: Mapping[Place, Mark]  # and where time runs down, at their heads
    top_down: float  # room above a grid in which time runs down
    is_flipped: bool

    def best(self, direction: Direction) -> Arrangement:
        tried = []
        for arrangement in self._candidates(direction):
            if arrangement.size[0] <= self.screen.width + 0.5:
                return arrangement
            tried.append(arrangement)
        return min(tried, key=lambda each: each.size[0])  # its frame scrolls

    def _candidates(self, direction: Direction) -> Iterator[Arrangement]:
        is_narrow = self.screen.is_narrow
        if direction == "across" or (direction == "free" and not is_narrow):
            for font in FONTS:
                if sum(self._widths(font, False).values()) + self._all_gaps <= self._wanted_width:
                    yield self._across(font, False)
            yield self._across(SMALL_FONT, False)
            yield self._across(SMALL_FONT, True)
        if direction == "across":
            yield self._across(SMALL_FONT + is_narrow, False, wraps=True)
            return
        for font in FONTS:
            yield self._down(font, False)
        yield self._down(SMALL_FONT, True)
        yield self._down(SMALL_FONT, False, stacks=True)
        yield self._down(SMALL_FONT, True, stacks=True)

    @property
    def _wanted_width(self) -> float:
        return min(self.spacing.width or self.screen.width, self.screen.width)

    def _ease(self, least: float, usual: float) -> float:
        """How far from their least towards their usual sizes the heights can be."""
        room = self.screen.height if self.screen.is_narrow else self.spacing.height
        room = self.screen.height if room is None else room
        return max(0, min(1, (room - least) / (usual - least))) if usual > least else 1

    def _gap(self, column: Column) -> float:
        return self.gaps.get(column, self.spacing.step_gap if column in self.steps else 6)

    # Time runs across.

    @cached_property
    def _by_column(self) -> dict[Column, list[Mark]]:
        found: dict[Column, list[Mark]] = defaultdict(list)
        for (_, _, column), marks in self.marks.items():
            found[column] += marks
        for (_, _, column), mark in self.names_across.items():
            found[column].append(mark)
        for column, mark in self.captions.items():
            found[column].append(mark)
        return {c: found[c] for c in self.columns if c in found or c in self.steps}

    @cached_property
    def _all_gaps(self) -> float:
        return sum(map(self._gap, list(self._by_column)[1:]))

    def _widths(self, font: int, is_lean: bool) -> dict[Column, float]:
        return {
            column: round(max(_need(marks, font, is_lean), NARROWEST_STEP * (column in self.steps)))
            for column, marks in self._by_column.items()
        }

    def _across(self, font: int, is_lean: bool, *, wraps: bool = False) -> Arrangement:
        widths = self._widths(font, is_lean)
        of_steps = {column: width for column, width in widths.items() if column in self.steps}
        spare = self._wanted_width - sum(widths.values()) - self._all_gaps
        if of_steps and spare > 0:
            widest = max(self.spacing.widest_step, min(max(of_steps.values()), WIDEST_LEVELLED))
            widths |= _levelled(of_steps, spare, widest)

        made, x = Arrangement(font), 0.0
        for column, width in widths.items():
            x += self._gap(column) if made.along else 0
            if wraps and x + width > self.screen.width:
                x = widths[NAME] + self.spacing.step_gap if NAME in widths else 0
                made.band[column] = made.bands
            elif wraps:
                made.band[column] = made.bands - 1
            made.along[column] = (x, width)
            x += width
            made.length = max(made.length, x)

        least, usual = (self._set_heights(made, ease) for ease in (0, 1))
        self._set_heights(made, self._ease(least, usual))
        return made

    @cached_property
    def _used(self) -> dict[Lane, list[Track]]:
        used = {(lane, track) for lane, track, _ in self.marks}
        tracks = {lane: [t for t in self.tracks if (lane, t.name) in used] for lane in self.lanes}
        tracks = {lane: own or list(self.tracks[:1]) for lane, own in tracks.items()}
        head = {HEAD: [Track("", (HEAD_HEIGHT, HEAD_HEIGHT))]} if (HEAD, "") in used else {}
        foot = {FOOT: [Track("", self.spacing.foot)]} if (FOOT, "") in used else {}
        return head | tracks | foot

    def _set_heights(self, made: Arrangement, ease: float) -> float:
        made.lane_gap = _between(self.spacing.lane_gap, ease)
        head = {HEAD: [Track("", (HEAD_HEIGHT, HEAD_HEIGHT))]} if self.captions else {}
        for lane, tracks in (head | self._used).items():
            y = 0.0
            for track in tracks:
                made.across[lane, track.name] = (y, _between(track.height, ease))
                made.thickness[lane] = y + _between(track.height, ease)
                y = made.thickness[lane] + _between(track.gap, ease)
        return made.size[1]

    # Time runs down.

    def _down(self, font: int, is_lean: bool, *, stacks: bool = False) -> Arrangement:
        columns = [c for c in self.columns if c in self._tracks_in or c in self.steps]
        stacked = {column for column in columns if stacks or column not in self.steps}
        made = Arrangement(font, True, self.is_flipped, stacked=stacked)
        side_by_side: dict[tuple[Lane, str], list[Mark]] = defaultdict(list)
        whole: dict[Lane, list[Mark]] = defaultdict(list)
        for (lane, track, column), marks in self.marks.items():
            if column in stacked and lane not in (HEAD, FOOT):
                whole[lane] += marks
            else:
                side_by_side[lane, track] += marks
        for (lane, track, _), mark in self.names_down.items():
            side_by_side[lane, track].append(mark)
        widths = {key: round(_need(marks, font, is_lean)) for key, marks in side_by_side.items()}
        least = {lane: round(_need(marks, font, is_lean)) for lane, marks in whole.items()}

        self._set_widths(made, widths, least, 0, 0)
        if (spare := self._wanted_width - made.breadth) > 0:
            tight = made.breadth
            self._set_widths(made, widths, least, 1, 0)
            ease = min(1, spare / (made.breadth - tight or 1))
            self._set_widths(made, widths, least, ease * 0.8, 0)
            extra = (self._wanted_width - made.breadth) // len(self.lanes)
            self._set_widths(made, widths, least, ease * 0.8, max(0, extra))
        lowest, usual = (self._set_rows(made, columns, ease) for ease in (0, 1))
        self._set_rows(made, columns, self._ease(lowest, usual))
        return made

    @cached_property
    def _tracks_in(self) -> dict[Column, list[Track]]:
        used = {(column, track) for _, track, column in self.marks}
        tracks = self.tracks[::-1] if self.is_flipped else self.tracks
        return {column: [t for t in tracks if (column, t.name) in used] for column, _ in used}

    def _set_widths(
        self,
        made: Arrangement,
        widths: Mapping[tuple[Lane, str], float],
        least: Mapping[Lane, float],
        ease: float,
        extra: float,
    ) -> None:
        made.lane_gap = _between((3, max(3, self.spacing.lane_gap[1])), ease)
        for lane, tracks in self._used.items():
            own = [t for t in tracks if widths.get((lane, t.name))]
            gaps = [_between((min(t.gap[0], 3), t.gap[1]), ease) for t in own[:-1]]
            total = sum(widths[lane, t.name] for t in own)
            # A lane that is no sequence, and a grid that takes no spare room, stay as they are.
            grown = min(extra, self.spacing.widest_step / 2) if lane in self.lanes else 0
            made.thickness[lane] = max(total + sum(gaps) + grown, least.get(lane, 0))
            made.across |= {(lane, track.name): (0, made.thickness[lane]) for track in tracks}
            x, scale = 0.0, (made.thickness[lane] - sum(gaps)) / (total or 1)
            for track, gap in zip(own, [*gaps, 0], strict=False):
                width = widths[lane, track.name] * scale
                start = made.thickness[lane] - x - width if self.is_flipped else x
                made.across[lane, track.name] = (round(start, 1), round(width, 1))
                x += width + gap
            made.across |= {(lane, t.name): (0, 0) for t in tracks if own and t not in own}

    def _set_rows(self, made: Arrangement, columns: Sequence[Column], ease: float) -> float:
        y = self.top_down
        for column in columns:
            y += CAPTION_HEIGHT * (column in self.captions)
            tracks = self._tracks_in.get(column) or self.tracks[:1]
            # A track that is tall where time runs across, such as a chart, is wide here instead.
            heights = [min(_between(track.height, ease), 30) for track in tracks]
            top = y
            if column == NAME:
                heights = [HEAD_HEIGHT] * len(tracks)
            if column in made.stacked:
                for track, height in zip(tracks, heights, strict=True):
                    made.along[column, track.name] = (y, height)
                    y += height + 2
                y -= 2
            else:
                y += max(heights)
            made.along[column] = (top, y - top)
            made.length = y
            y += self.spacing.step_gap
        return made.length
