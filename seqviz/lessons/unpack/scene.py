"""Packed output goes back into rows, and three candidates for the last state are compared."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property, partial

from torch import Tensor

from seqviz.draw.fitting import Track
from seqviz.draw.layout import Panel
from seqviz.draw.marks import text_mark
from seqviz.draw.scene import Scene, Step, still
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, listed, panel, shape, ticks
from seqviz.draw.svg import Spans
from seqviz.draw.table import flat, table
from seqviz.draw.timeline import Timeline, View, still_view
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, key, pass_name, quoted
from seqviz.figures.unrolled.contents import short_percent
from seqviz.lessons.unpack.run import Unpacking
from seqviz.messages import Message, msg, verbatim
from seqviz.networks.recurrent import differs
from seqviz.networks.reviewer import knows, opinion

CELLS_PER_TOKEN = 8
TITLE = msg("Unpack: get your rows, and the right last state, back")
LAST = ("unpacked", "last")
WORDS = Track("words", (14, 14), (1, 1))


class Stage(IntEnum):
    OUTPUT = auto()
    COLUMNS = auto()
    ORDER = auto()
    LAST = auto()
    WRONG = auto()


def _index(result: Unpacking, b: object, t: object) -> str:
    return f"{b}, {t}" if result.batch_first else f"{t}, {b}"


def _details(result: Unpacking, tokens: Tokens) -> dict[str, Message]:
    packing, details = result.packing, {}
    for b in tokens.window.rows:
        for t in tokens.window.steps:
            if tokens.is_real(b, t):
                details[key(b, t)] = msg(
                    "The output for {token}: `output.data[{index}]` ↔ `unpacked[{where}]`",
                    token=quoted(packing.batch, b, t),
                    index=packing.index(b, t),
                    where=_index(result, b, t),
                )
            else:
                details[key(b, t)] = msg(
                    "`unpacked[{where}]` is `padding_value`; the network never computed it.",
                    where=_index(result, b, t),
                )
    return details


def _gather_caption(result: Unpacking) -> Message:
    where = _index(result, "b", "length - 1")
    if result.architecture.bidirectional:
        return msg(
            "`unpacked[{where}]` matches `h_n` only in its forward half: the reverse pass ends "
            "at t = 0.",
            where=where,
        )
    return msg(
        "Each sequence's last state stands at its own last token, `unpacked[{where}]`, and "
        "`h_n[-1]` holds exactly these.",
        where=where,
    )


def _column_caption(result: Unpacking) -> Message:
    where, size = _index(result, ":", -1), result.packing.batch.size
    short = sum(length < result.rows.shape[1] for length in result.packing.batch.lengths)
    if not short:
        return msg(
            "`unpacked[{where}]` holds no padding here, but only because every row is full.",
            where=where,
        )
    return msg(
        "`unpacked[{where}]` is the classic mistake: for {n} of the {size} rows it is padding.",
        n=short,
        where=where,
        size=size,
    )


def unpack_scene(result: Unpacking, window: Window, code: Mapping[str, str]) -> Scene:
    packing, tokens = result.packing, Tokens(result.packing.batch, window)
    scene = Scene(TITLE, code, details=_details(result, tokens))
    timeline, panels = Timeline[Stage](scene), _Panels(result, tokens)

    caption = msg(
        "The output is packed like the input: {count} rows, one per real token, in time order.",
        count=packing.offsets[-1],
    )
    timeline.add(Stage.OUTPUT, Step("output", msg("Output"), caption, "run"))
    caption = msg(
        "`batch_sizes`, {sizes}, cuts it into columns again, and {value:g} fills any gaps.",
        sizes=listed(packing.batch_sizes, 16),
        value=result.value,
    )
    timeline.add(Stage.COLUMNS, Step("columns", msg("Columns"), caption, "unpack"))
    caption = msg(
        "`unsorted_indices`, {rank}, restores the original order: the result is {shape}.",
        rank=listed(packing.rank),
        shape=panels.shape,
    )
    question, answer = (
        msg("In what order do the rows come back?"),
        [listed(packing.rank), panels.shape],
    )
    close_up = ("sorted", "unpacked")
    step = Step("order", msg("Order"), caption, "unpack", close_up, question, answer=answer)
    scene.opens_on = timeline.add(Stage.ORDER, step)
    stage, question = msg("Last state"), msg("Which cell holds each sequence's last state?")
    answer = ["len - 1", "length - 1"]
    step = Step("last", stage, _gather_caption(result), "last", LAST, question, answer=answer)
    timeline.add(Stage.LAST, step)
    question, caption = msg("What does the last time step hold?"), _column_caption(result)
    marks = [] if result.architecture.bidirectional else ["wrong"]
    step = Step(
        "wrong", stage, caption, "wrong", LAST, question, answer=[caption], answer_marks=marks
    )
    timeline.add(Stage.WRONG, step)

    scene.add(overview(window))
    timeline.draw(panels.output)
    timeline.draw(panels.sorted, lambda stage: stage >= Stage.COLUMNS or None)
    timeline.draw(panels.unpacked, lambda stage: stage >= Stage.ORDER or None)
    timeline.draw(panels.last, lambda stage: stage if stage >= Stage.LAST else None)
    return scene


@dataclass(frozen=True)
class _Panels:
    result: Unpacking
    tokens: Tokens

    @property
    def shape(self) -> str:
        return shape("BTH" if self.result.batch_first else "TBH", self.result.unpacked.shape)

    @cached_property
    def _shown(self) -> list[list[float]]:
        """Of each state: how positive the reviewer finds it, or else unit 0."""
        rows, head = self.result.rows, self.result.head
        return (head(rows).sigmoid() if head else rows)[..., 0].tolist()

    def cell(self, b: int, t: int, spans: Spans = (), source: str = "") -> Cell:
        if not self.tokens.is_real(b, t):
            return self.tokens.state(b, t, self.result.value, spans)
        value = self._shown[b][t]
        if self.result.head:
            cell = self.tokens.cell(b, t, spans, source, short_percent(value))
            return replace(cell, heat=2 * value - 1)
        return self.tokens.state(b, t, value, spans, source)

    def output(self, view: View[Stage]) -> Panel:
        size = shape("NH", self.result.output.data.shape)
        note = msg("{shape}, unit 0 shown", shape=size)
        if self.result.head:
            note = msg("{shape}, shown as how positive each is", shape=size)
        runs = self.tokens.runs(self.result.packing, self.cell)
        return panel(view.screen, "output", "output.data", note, flat(view.screen, runs))

    def sorted(self, view: View[Stage]) -> Panel:
        cell, result = partial(self.cell, source="output"), self.result
        grid = self.tokens.grid(view, cell, result.packing.order, batch_first=result.batch_first)
        return panel(view.screen, "sorted", msg("sorted"), "", grid.block())

    def unpacked(self, view: View[Stage]) -> Panel:
        tokens, result = self.tokens, self.result

        def cell(b: int, t: int) -> Cell:
            ends = {Stage.LAST: tokens.batch.lengths[b] - 1, Stage.WRONG: result.rows.shape[1] - 1}
            return self.cell(b, t, view.when("lit", lambda stage: ends.get(stage) == t), "sorted")

        grid = tokens.grid(
            view, cell, batch_first=result.batch_first, is_editable=True, above=[WORDS]
        )
        for b, t in tokens.places() if tokens.batch.tokens else ():
            word = tokens.text(b, t)
            is_unknown = bool(result.head) and not knows(word)
            grid.put(b, t, text_mark(word, "tick word" + " unknown" * is_unknown), WORDS.name)
        return panel(view.screen, "unpacked", "unpacked", self.shape, grid.block())

    def last(self, view: View[Stage]) -> Panel:
        result, tokens, rows = self.result, self.tokens, self.tokens.window.rows
        ends = [length - 1 for length in tokens.batch.lengths]
        candidates = {
            "h_n": (result.final, ends),
            f"[{_index(result, 'b', 'len - 1')}]": (result.at_length, ends),
        }
        if view.state == Stage.WRONG:
            last = [result.rows.shape[1] - 1] * len(ends)
            candidates[f"[{_index(result, ':', -1)}]"] = (result.last_column, last)
        units = range(0, result.final.shape[1], result.architecture.hidden)  # one of each direction

        def cell(values: Tensor, b: int, t: int, unit: int) -> Cell:
            text = tokens.state(b, t, float(values[b, unit])).text
            if result.head and tokens.is_real(b, t):
                text = view.screen.say(opinion(float(result.head(values[b]).sigmoid())))
            is_wrong = bool(differs(values, result.final)[b, unit])
            style = ("" if tokens.is_real(b, t) else "pad") + " wrong" * is_wrong
            return Cell(text, b, style, "" if unit else key(b, t), source="unpacked")

        cells = [
            [cell(values, b, at[b], unit) for values, at in candidates.values() for unit in units]
            for b in rows
        ]
        names = [name if not unit else "" for name in candidates for unit in units]
        note = msg("from `h_n`, or from `unpacked`")
        if result.architecture.bidirectional:
            note = msg("forward, then reverse, in each pair")
        drawn = table(view.screen, cells, [f"b={b}" for b in rows], names)
        return panel(view.screen, "last", msg("Last state"), note, drawn)


def h_n_figure(result: Unpacking, window: Window) -> Scene:
    """Which row of `h_n` is which layer and direction, and which cells of the output it equals."""
    architecture, lengths = result.architecture, result.packing.batch.lengths
    tokens = Tokens(result.packing.batch, window)
    directions, hidden = architecture.directions, architecture.hidden
    scene = still(
        msg(
            "Row `layer * directions + direction` of `h_n` is that pass's last state. Only the "
            "top layer appears in the output, at the outlined cells (unit 0 shown)."
        )
    )
    for row in range(architecture.passes):
        layer, direction = divmod(row, directions)
        on_top = layer == architecture.layers - 1 and result.is_in_output(row)
        cells = []
        for b in window.rows:
            end = 0 if direction else lengths[b] - 1
            own = f"{direction} {key(b, end)}" if on_top else f"h_n {row} {b}"
            cells.append(
                [Cell(tokens.number(float(result.h_n[row, b, 0])), b, "lit" * on_top, own)]
            )
            units = (f", {hidden}:" if direction else f", :{hidden}") if directions == 2 else ""
            scene.details[own] = (
                verbatim(f"h_n[{row}, {b}] == unpacked[{_index(result, b, end)}{units}]", code=True)
                if on_top
                else msg("`h_n[{row}, {b}]` is not in the output.", row=row, b=b)
            )
        scene.add(partial(_row_of_h_n, row, pass_name(layer, direction), cells, window))
    if architecture.passes > 1:
        scene.break_line()

    def half(direction: int, screen: Screen) -> Panel:
        values = result.rows[..., direction * hidden].tolist()

        def cell(b: int, t: int) -> Cell:
            is_end = t == (0 if direction else lengths[b] - 1)
            style = "lit" if is_end else "dim" if tokens.is_real(b, t) else "pad"
            text = tokens.state(b, t, values[b][t]).text
            return Cell(text, b, style, f"{direction} {key(b, t)}" if is_end else "")

        drawn = tokens.grid(still_view(screen), cell, batch_first=result.batch_first).block()
        part = (f"{hidden}:" if direction else f":{hidden}") if directions == 2 else ":"
        name = pass_name(architecture.layers - 1, direction)
        return panel(screen, f"half{direction}", f"unpacked[..., {part}]", name, drawn)

    for direction in range(directions):
        scene.add(partial(half, direction))
    return scene


def _row_of_h_n(
    row: int, name: Message, cells: list[list[Cell]], window: Window, screen: Screen
) -> Panel:
    drawn = table(screen, cells, ticks("b", window.rows))
    return panel(screen, f"h_n{row}", f"h_n[{row}]", name, drawn)
