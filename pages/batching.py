"""How much of my data set is padding, and what should I do about it?"""

from collections.abc import Hashable
from functools import partial
from zlib import crc32

import streamlit as st

from seqviz.lessons.batching import Comparison, compare
from seqviz.lessons.distribution import Distribution, Generated, describe, truncate
from seqviz.lessons.strategies import Integers
from seqviz.lessons.timing import time_packing
from seqviz.messages import joined, msg, verbatim
from seqviz.reading import Reading
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart, download
from seqviz.ui.prose import aside, notice, say
from seqviz.ui.shell import open_page
from seqviz.ui.state import language
from seqviz.ui.work import on_request, remembered
from seqviz.views.length_charts import histogram, timing_chart
from seqviz.views.plan_code import LENGTHS_FILE, lengths_file, plan_code
from seqviz.views.scenes.epoch import NAMES, TITLE, epoch_scene
from seqviz.views.tables import comparison_table, csv_bytes

A_DATA_SET = 20  # fewer sequences are a batch, and say little about batching
HEAVY_COUNT = 20_000
SOURCES = {"mine": msg("My data"), "text": msg("Text-like"), "speech": msg("Speech-like")}
TOPICS = {
    "lengths": msg("Lengths"),
    "table": msg("Table"),
    "timing": msg("Is packing faster here?"),
}

visit = open_page(TITLE)
settings = visit.settings


def lesson(data: Generated | Integers) -> None:
    if (data.count if isinstance(data, Generated) else len(data)) > HEAVY_COUNT:
        visit.take_turn()
    lengths = data.lengths() if isinstance(data, Generated) else data
    identity = (len(lengths), crc32(lengths.data), settings.plan_size, settings.seed)
    plans = partial(
        compare,
        batch_size=settings.plan_size,
        max_cells=settings.max_cells,
        pool_batches=settings.pool_batches,
        seed=settings.seed,
    )
    distribution, comparison = remembered(
        "batching",
        (identity, settings.max_cells, settings.pool_batches),
        lambda: (describe(lengths), plans(lengths)),
    )
    origin = msg("Sequences in your data: {n:,}.", n=len(lengths))
    if isinstance(data, Generated):
        origin = msg("{n:,} lengths generated from seed {seed}.", n=data.count, seed=data.seed)
    aside(origin, msg("Each band is one batch from across the epoch; hatching is padding."))
    visit.play(epoch_scene(comparison))

    with controls.results():
        for remark in (*comparison.failures.values(), *comparison.recommendation.caveats):
            notice(remark, tone="warning")
        topic, tab = widgets.tabs("batching", TOPICS)
        with tab:
            if topic == "lengths":
                show_lengths(lengths, distribution)
            elif topic == "table":
                show_table(comparison)
            else:
                show_timing(lengths, identity)
    show_code(comparison, data)


def show_lengths(lengths: Integers, distribution: Distribution) -> None:
    usual = max(1, distribution.percentiles[95])
    widgets.number("cutoff", msg("Truncate at"), empty=str(usual), inline=True)
    cut = truncate(lengths, settings.cutoff or usual)
    say(
        msg(
            "Truncating at {limit:,} shortens {share:.1%} of the sequences ({n:,}) and loses "
            "{lost:.1%} of all tokens. Padding everything to that length leaves {padding:.1%} "
            "padding.",
            limit=cut.limit,
            share=cut.sequences_share,
            n=cut.sequences_cut,
            lost=cut.cells_share,
            padding=cut.padding_share,
        )
    )
    chart(histogram(distribution, cut.limit, language()), msg("A histogram of the lengths"))
    marks = [verbatim(f"p{p} = {n:,}") for p, n in distribution.percentiles.items()]
    marks.append(msg("longest = {n:,}", n=distribution.longest))
    if distribution.beyond:
        marks.append(msg("{n:,} beyond the chart", n=distribution.beyond))
    aside(joined(marks))


def show_table(comparison: Comparison) -> None:
    frame = comparison_table(comparison, language())
    st.dataframe(frame, hide_index=True)
    aside(
        msg(
            "The largest batch, in padded cells, is the one that runs out of memory. “Meet "
            "again” is the share of batch-mates that are together again in the next epoch: the "
            "lower, the better shuffled. `budget` has `max_cells={cells}`.",
            cells=comparison.max_cells,
        )
    )
    download("table", msg("The table as CSV"), "seqviz_batching.csv", csv_bytes, frame)


def show_timing(lengths: Integers, identity: Hashable) -> None:
    say(msg("Packing saves cells, which is not the same as saving time. So measure it."))
    with widgets.row():
        widgets.segments("timed_cell", msg("Cell"), {"LSTM": "LSTM", "GRU": "GRU"})
        widgets.number("timed_hidden", msg("Hidden size"), inline=True)
    timing = on_request(
        msg("Time both"),
        (identity, settings.timed_cell, settings.timed_hidden),
        lambda bar: time_packing(
            lengths,
            cell=settings.timed_cell,
            batch_size=settings.plan_size,
            hidden_size=settings.timed_hidden,
            seed=settings.seed,
            progress=bar,
        ),
    )
    if timing:
        say(timing.verdict)
        chart(timing_chart(timing, language()), msg("Padded and packed timings"))
        method = msg(
            "Medians of {rounds} interleaved rounds, with the 10th to 90th percentile, on "
            "batches of {rows} × up to {steps} steps with {share:.0%} padding.",
            rounds=timing.training.rounds,
            rows=timing.rows,
            steps=timing.steps,
            share=timing.padding_share,
        )
        aside(method, timing.hardware, *timing.notes)


def show_code(comparison: Comparison, data: Generated | Integers) -> None:
    names = {key: NAMES[key] for key in comparison.figures}
    strategy = comparison.recommendation.strategy
    if settings.strategy and settings.strategy in names:
        strategy = settings.strategy
    code = plan_code(comparison, strategy, data)

    def choices() -> None:
        with widgets.row():
            widgets.segments("strategy", msg("Strategy"), names, strategy)
            if code.needs_file and not isinstance(data, Generated):
                download("lengths", verbatim(LENGTHS_FILE), LENGTHS_FILE, lengths_file, data)

    visit.finish(code.script, choices)


has_data = isinstance(visit.input, Reading) and len(visit.input.length_array) >= A_DATA_SET
kind = settings.source or ("mine" if has_data else "text")
with widgets.row():
    widgets.segments("source", msg("Data set"), SOURCES, kind)
    widgets.number("plan_size", "batch_size", inline=True)
    with controls.more():
        widgets.number("max_cells", "max_cells", empty=msg("Automatic"))
        widgets.number("pool_batches", "pool_batches")
        widgets.number("size", msg("Sequences to generate"))
        controls.seed()
lesson(
    visit.reading.length_array if kind == "mine" else Generated(kind, settings.size, settings.seed)
)
