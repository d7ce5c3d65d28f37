"""Everything a visitor can choose. This one table bounds the widgets and the links alike.

A field's name is its URL parameter, and a link leaves defaults out. So names and keys stay as they
are, and a default changes only with a new link format.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from seqviz.batch import MAX_INTEGER, MAX_ROWS, MAX_STEPS
from seqviz.messages import LANGUAGES
from seqviz.networks.recurrent import CELL_NAMES, SENTIMENT, Architecture
from seqviz.reading.options import FORMATS, UNITS, Options
from seqviz.settings.examples import DEFAULT_TEXT
from seqviz.settings.fields import Choice, Flag, Kind, Range, Real, Text, Whole
from seqviz.tools.plan_batches.strategies import STRATEGIES

T = TypeVar("T")

LINK_FORMAT = 3
COLLATES = ("default", "fixed", "longest", "sorted", "packed", "along", "tags", "concatenated")
CASES = ("mean", "max", "conv", "attention", "loss")
_FILL = Real(-1e9, 1e9)
_KEY = Text(60)  # checked by the page that knows the keys
_NAMES = Text(4_000)  # of columns, with tabs between them
_PASTE = Text(100_000)


def _setting(default: T, kind: Kind, page: str | None = None) -> T:
    """With `page`, only that page's links carry the setting."""
    return field(default=default, metadata={"kind": kind, "page": page})


@dataclass(frozen=True)
class Settings:
    v: int = _setting(LINK_FORMAT, Whole(1, LINK_FORMAT))  # the format of the link that was opened
    lang: str | None = _setting(None, Choice(LANGUAGES))  # None follows the browser
    tab: str | None = _setting(None, _KEY)

    # The input, and how it is read; None lets the reader guess.
    seqs: str = _setting(DEFAULT_TEXT, Text(1_000_000))
    format: str | None = _setting(None, Choice(FORMATS))
    column: str | None = _setting(None, _NAMES)
    group_by: str | None = _setting(None, _NAMES)  # empty for no grouping
    sheet: str | None = _setting(None, Text(200))
    header: bool | None = _setting(None, Flag())
    unit: str | None = _setting(None, Choice(UNITS))
    layout: str | None = _setting(None, Choice(("batch_first", "time_major")))
    pad_id: float | None = _setting(None, Real(1 - MAX_INTEGER, MAX_INTEGER - 1))
    frame_rate: float | None = _setting(None, Real(0.001, 1_000_000))

    # The batch picked from a data set, and the part of a large batch that is drawn.
    first: int = _setting(0, Whole(0, 999_999))
    count: int | None = _setting(None, Whole(1, MAX_ROWS))
    rows: tuple[int, int] | None = _setting(None, Range(MAX_ROWS))
    steps: tuple[int, int] | None = _setting(None, Range(MAX_STEPS))

    batch_first: bool = _setting(True, Flag())
    padding_value: float | None = _setting(None, _FILL)  # None is the batch's own pad id
    padding_side: str = _setting("right", Choice(("right", "left")))
    fill: float = _setting(0, _FILL)  # pad_packed_sequence's padding_value
    total_length: int | None = _setting(None, Whole(1, MAX_STEPS))

    cell: str = _setting(SENTIMENT, Choice(CELL_NAMES))
    embedding: int = _setting(7, Whole(1, 32))
    hidden: int = _setting(5, Whole(1, 32))
    layers: int = _setting(1, Whole(1, 3))
    bidirectional: bool = _setting(False, Flag())
    h0: bool = _setting(False, Flag())
    zero_pad: bool = _setting(False, Flag())
    seed: int = _setting(0, Whole(0, 999_999))

    follow: int | None = _setting(None, Whole(0, MAX_ROWS - 1), "why_pack")  # None: the shortest
    gather: bool = _setting(False, Flag(), "why_pack")

    raw_ids: bool = _setting(False, Flag(), "lstm")  # ids go in as floats, with no embedding
    at_b: int = _setting(0, Whole(0, MAX_ROWS - 1), "lstm")
    at_t: int = _setting(2, Whole(0, MAX_STEPS - 1), "lstm")
    at_unit: int = _setting(0, Whole(0, 31), "lstm")
    at_pass: int = _setting(0, Whole(0, 5), "lstm")  # a row of h_n

    case: str = _setting("attention", Choice(CASES), "masks")
    open_row: int | None = _setting(None, Whole(0, MAX_ROWS - 1), "masks")  # None: by its harm
    stride: int = _setting(1, Whole(1, 3), "masks")

    row_length: int | None = _setting(None, Whole(1, MAX_STEPS), "concatenate")

    collate: str = _setting("longest", Choice(COLLATES), "dataloader")
    batch_size: int = _setting(2, Whole(1, MAX_ROWS), "dataloader")
    shuffle: bool = _setting(False, Flag(), "dataloader")
    drop_last: bool = _setting(False, Flag(), "dataloader")
    fixed_length: int = _setting(4, Whole(1, 128), "dataloader")
    time_last: bool = _setting(False, Flag(), "dataloader")

    source: str | None = _setting(None, Choice(("mine", "text", "speech")), "batching")
    size: int = _setting(5_000, Whole(10, 1_000_000), "batching")
    plan_size: int = _setting(32, Whole(1, 1_024), "batching")
    max_cells: int | None = _setting(None, Whole(1, 10**12), "batching")
    pool_batches: int = _setting(100, Whole(1, 10_000), "batching")
    cutoff: int | None = _setting(None, Whole(1, 10**12), "batching")
    strategy: str | None = _setting(None, Choice(("global", *STRATEGIES)), "batching")
    timed_cell: str = _setting("LSTM", Choice(("LSTM", "GRU")), "batching")
    timed_hidden: int = _setting(64, Whole(1, 256), "batching")

    mistake: str | None = _setting(None, _KEY, "mistakes")
    error: str = _setting("", _PASTE, "mistakes")
    tensor: str = _setting("[[4, 5, 0],\n [7, 0, 0],\n [1, 2, 3]]", _PASTE, "mistakes")
    lengths: str = _setting("[2, 2, 2]", _PASTE, "mistakes")
    call_batch_first: bool = _setting(True, Flag(), "mistakes")
    enforce_sorted: bool = _setting(False, Flag(), "mistakes")
    call_pad: float | None = _setting(0, _FILL, "mistakes")

    model: str = _setting("tagger", Choice(("tagger", "cnn", "encoder")), "audit")

    quiz: int = _setting(1, Whole(0, 999_999), "practice")
    question: int = _setting(1, Whole(1, 999_999), "practice")
    topic: str | None = _setting(None, _KEY, "practice")
    again: str | None = _setting(None, _KEY, "practice")  # a missed topic, asked after `question`

    def changed(self, **changes: Any) -> "Settings":
        """Other text would redraw an old link's weights anyway, so it moves to today's format."""
        if changes.get("seqs", self.seqs) != self.seqs:
            changes = {"v": LINK_FORMAT, **changes}
        if changes.keys() & {"quiz", "question", "topic"}:
            changes = {"again": None, **changes}
        differing = {name for name, value in changes.items() if value != getattr(self, name)}
        if differing & {"sheet", "header"}:  # the columns get other names
            changes = {"column": None, "group_by": None, **changes}
        if ("column" in differing and self.format == "rows") or (
            "group_by" in differing and self.format in ("rows", "sequence")
        ):
            changes = {"format": None, **changes}
        return replace(self, **changes)

    @property
    def options(self) -> Options:
        batch_first = None if self.layout is None else self.layout == "batch_first"
        return Options(
            self.format,
            self.column and self.column.split("\t"),
            self.header,
            self.unit,
            batch_first,
            self.pad_id,
            self.frame_rate,
            self.group_by and self.group_by.split("\t"),
            self.sheet,
        )

    @property
    def architecture(self) -> Architecture:
        """As asked for. `choose_network` says what can run on a batch."""
        return Architecture(
            self.cell,
            self.embedding,
            self.hidden,
            self.layers,
            self.bidirectional,
            self.h0,
            self.zero_pad,
            self.seed,
            one_stream=self.v == 1,
        )

    @property
    def has_trained_networks(self) -> bool:
        """Links of earlier formats keep the numbers of the untrained ones."""
        return self.v >= 3

    @property
    def plain_lstm(self) -> Architecture:
        """For the pages that offer only its sizes and its seed."""
        return Architecture(
            "lstm", self.embedding, self.hidden, seed=self.seed, one_stream=self.v == 1
        )


def reading_settings(options: Options) -> dict[str, object]:
    """The inverse of `Settings.options`."""
    layouts = {None: None, True: "batch_first", False: "time_major"}
    return {
        "format": options.format,
        "column": _names(options.column),
        "group_by": _names(options.group_by),
        "sheet": _names(options.sheet),
        "header": options.header,
        "unit": options.unit,
        "layout": layouts[options.batch_first],
        "pad_id": options.padding_value,
        "frame_rate": options.frame_rate,
    }


def _names(option: Any) -> str | None:
    each = option if isinstance(option, tuple) else [option]
    return None if option is None else "\t".join(map(str, each))


DEFAULTS = Settings()
# Where an earlier link format's defaults differ from today's.
OLD_DEFAULTS: dict[int, dict[str, Any]] = {
    1: {
        "seqs": "the cat sat\nYes\nwe like hot green tea\ndogs bark",
        "hidden": 3,
        "at_t": 1,
        "case": "mean",
        "cell": "lstm",
    },
    2: {"seqs": "the cat sat\nYes\nwe like green tea", "cell": "lstm"},
}


def defaults_of(link_format: int) -> Settings:
    return replace(DEFAULTS, v=link_format, **OLD_DEFAULTS.get(link_format, {}))


KINDS: dict[str, Kind] = {each.name: each.metadata["kind"] for each in fields(Settings)}
PAGE_OF: dict[str, str | None] = {each.name: each.metadata["page"] for each in fields(Settings)}
# What is guessed afresh for other text. A unit, such as a tokenizer, is meant for any text.
GUESSED = {name: None for name in reading_settings(Options()) if name != "unit"}
# What a new data set starts from: choices made for the last one would not fit it.
FRESH_INPUT = reading_settings(Options()) | {
    name: getattr(DEFAULTS, name)
    for name in ("first", "count", "rows", "steps", "follow", "total_length", "source", "cutoff")
}
