"""How much of my data set is padding, and what should I do about it?"""

from collections.abc import Hashable
from zlib import crc32

import streamlit as st

from seqviz.batch import InputError
from seqviz.draw.tables import csv_bytes
from seqviz.lessons.batching import A_DATA_SET, SOURCE_NAMES, Batching, build
from seqviz.lessons.batching.charts import histogram, timing_chart
from seqviz.lessons.batching.distribution import Distribution, Generated, truncate
from seqviz.lessons.batching.run import Comparison
from seqviz.lessons.batching.scene import NAMES, TITLE
from seqviz.lessons.batching.script import LENGTHS_FILE, lengths_file
from seqviz.lessons.batching.table import comparison_table
from seqviz.lessons.batching.timing import time_packing
from seqviz.lessons.lesson import Lesson
from seqviz.messages import joined, msg, verbatim
from seqviz.settings.examples import is_example
from seqviz.settings.table import defaults_of
from seqviz.tools.plan_batches.strategies import Integers
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart, download
from seqviz.ui.prose import aside, notice, say, show_error
from seqviz.ui.shell import open_page
from seqviz.ui.slow_jobs import on_request, remembered
from seqviz.ui.source import upload_name
from seqviz.ui.state import language

HEAVY_COUNT = 20_000
TOPICS = {
    "lengths": msg("Lengths"),
    "table": msg("Table"),
    "timing": msg("Is packing faster here?"),
}

page = open_page(TITLE)
settings = page.settings


def show(data: Generated | Integers) -> None:
    if (data.count if isinstance(data, Generated) else len(data)) > HEAVY_COUNT:
        page.take_turn()
    lengths = data.lengths() if isinstance(data, Generated) else data
    identity = (len(lengths), crc32(lengths.data), settings.plan_size, settings.seed)
    inputs = (
        identity,
        isinstance(data, Generated),
        settings.max_cells,
        settings.pool_batches,
        settings.strategy,
    )
    lesson = remembered("batching", inputs, lambda: build(data, settings))
    distribution, comparison = lesson.result.distribution, lesson.result.comparison
    origin = msg("Sequences in your data: {n:,}.", n=len(lengths))
    if isinstance(data, Generated):
        origin = msg(
            "Not your data: {n:,} lengths generated from seed {seed}.", n=data.count, seed=data.seed
        )
    elif len(lengths) < A_DATA_SET:
        notice(
            msg("So few sequences say little about batching. Give more, or choose a generated set.")
        )
    aside(origin, msg("Each band is one batch from across the epoch; hatching is padding."))
    page.play(lesson)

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
    show_code(lesson, data)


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
    st.dataframe(frame, hide_index=True, placeholder="–")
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


def show_code(lesson: Lesson[Batching], data: Generated | Integers) -> None:
    names = {key: NAMES[key] for key in lesson.result.comparison.figures}

    def choices() -> None:
        with widgets.row():
            widgets.segments("strategy", msg("Strategy"), names, lesson.result.strategy)
            if lesson.result.needs_file and not isinstance(data, Generated):
                download("lengths", verbatim(LENGTHS_FILE), LENGTHS_FILE, lengths_file, data)

    page.finish(lesson, choices)


# Until the visitor gives data, the opening choice is a generated set: an example is only a batch.
is_untouched = is_example(settings.seqs) or settings.seqs == defaults_of(settings.v).seqs
has_data = upload_name() or not is_untouched
kind = settings.source or ("mine" if has_data else "text")
with widgets.row():
    widgets.segments("source", msg("Data set"), SOURCE_NAMES, kind)
    widgets.number("plan_size", "batch_size", inline=True)
    with controls.more():
        widgets.number("max_cells", "max_cells", empty=msg("Automatic"))
        widgets.number("pool_batches", "pool_batches")
        widgets.number("size", msg("Sequences to generate"))
        controls.seed()
if kind != "mine" and isinstance(page.input, InputError):
    show_error(page.input)
show(page.reading.length_array if kind == "mine" else Generated(kind, settings.size, settings.seed))
