"""What the site holds: each page of the app, under each of its main choices."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from seqviz.batch import Batch, InputError
from seqviz.lessons import audit, batching, dataloader, masks, practice
from seqviz.lessons.batching.distribution import Generated
from seqviz.lessons.batching.script import LENGTHS_FILE, lengths_file
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.lessons.practice.asking import KINDS
from seqviz.messages import Message, joined, msg
from seqviz.networks.recurrent import CELL_NAMES
from seqviz.reading import read
from seqviz.reading.result import Reading
from seqviz.settings.table import Settings
from seqviz.ui import links
from seqviz.ui.contents import HOME, PAGES
from seqviz.ui.source import pick_rows

_UNGRADED = msg("Nothing is graded here. Decide on your answer; the next step shows torch's.")
_GRADED = msg("Click your answer, or step on to see torch's.")

# A static page has no controls, so each value of its main setting is a page of its own.
CHOICES: dict[str, tuple[str, Mapping[str, Message]]] = {
    "why_pack": ("cell", CELL_NAMES),
    "lstm": ("cell", CELL_NAMES),
    "masks": ("case", masks.CASE_NAMES),
    "dataloader": ("collate", dataloader.COLLATE_NAMES),
    "batching": ("source", batching.SOURCE_NAMES),
    "mistakes": ("mistake", {key: each.title for key, each in MISTAKES.items()}),
    "audit": ("model", audit.MODEL_NAMES),
    "practice": ("topic", KINDS),
}


@dataclass(frozen=True)
class Course:
    settings: Settings
    reading: Reading
    batch: Batch
    remarks: list[Message]  # on which part of the input the batch is

    @classmethod
    def of(cls, link: str = "", text: str | None = None, file: Path | None = None) -> "Course":
        """`link` is one from the app, or only its query. A text or a file replaces its input."""
        query = urlsplit(link).query if "://" in link else link.lstrip("?")
        settings, complaints = links.from_query(dict(parse_qsl(query, keep_blank_values=True)))
        if complaints:
            raise InputError(joined(complaints, " "))
        settings = settings if text is None else settings.changed(seqs=text)
        reading = read(file or settings.seqs, **vars(settings.options))
        picked = pick_rows(reading, settings, is_file=file is not None)
        remarks = []
        if len(picked.rows) < picked.total or picked.is_cut:
            said = msg(
                "This batch is sequences {first:,} to {last:,} of {total:,}, up to step {steps:,}.",
                first=picked.rows[0],
                last=picked.rows[-1],
                total=picked.total,
                steps=min(picked.max_steps, int(reading.length_array[picked.rows].max())),
            )
            remarks.append(said)
        if reading.sequences is None:
            remarks.append(msg("Only lengths are known, so the tokens drawn are stand-ins."))
        return cls(settings, reading, reading.batch(picked.rows, picked.max_steps), remarks)

    @cached_property
    def has_data_set(self) -> bool:
        return len(self.reading.length_array) >= batching.A_DATA_SET


@dataclass(frozen=True)
class Leaf:
    """One page of the site, in no language yet."""

    page: str
    file: str
    choices: Mapping[str, Message]  # its siblings and itself, by file
    lesson: Lesson[object] | InputError
    remarks: list[Message] = field(default_factory=list)
    files: Mapping[str, bytes] = field(default_factory=dict)  # what its script reads
    batch: Batch | None = None  # where it draws the course's batch, and not data of its own


def file_of(page: str) -> str:
    return "index.html" if page == HOME else f"{page}.html"


def leaves(course: Course) -> Iterator[Leaf]:
    for page in PAGES:
        setting, names = CHOICES.get(page, ("", {}))
        keys = [key for key in names if key != "mine" or course.has_data_set]
        if not keys:
            yield _leaf(course, course.settings, page, file_of(page), {})
            continue
        chosen = getattr(course.settings, setting)
        usual = chosen if chosen in keys else keys[0]
        files = {key: file_of(page if key == usual else f"{page}-{key}") for key in keys}
        choices = {file: names[key] for key, file in files.items()}
        for key, file in files.items():
            yield _leaf(course, course.settings.changed(**{setting: key}), page, file, choices)


def _leaf(
    course: Course, settings: Settings, page: str, file: str, choices: Mapping[str, Message]
) -> Leaf:
    try:
        if page == "batching":
            return Leaf(page, file, choices, *_batching(course, settings))
        if page == "practice":
            asked = practice.build_ungraded(settings, takes_clicks=True)
            remark = _GRADED if asked.result.clicks == "one" else _UNGRADED
            return Leaf(page, file, choices, asked, [remark])
        build = import_module(f"seqviz.lessons.{page}").build
        if "batch" in inspect.signature(build).parameters:
            lesson = build(course.batch, settings)
            weights = {path.name: path.read_bytes() for path in lesson.files}
            return Leaf(page, file, choices, lesson, course.remarks, weights, course.batch)
        return Leaf(page, file, choices, build(settings))
    except InputError as error:
        return Leaf(page, file, choices, error)


def _batching(
    course: Course, settings: Settings
) -> tuple[Lesson[object], list[Message], dict[str, bytes]]:
    legend = msg("Each band is one batch from across the epoch; hatching is padding.")
    if settings.source != "mine":
        data = Generated(str(settings.source), settings.size, settings.seed)
        origin = msg("{n:,} lengths generated from seed {seed}.", n=data.count, seed=data.seed)
        return batching.build(data, settings), [origin, legend], {}
    lengths = course.reading.length_array
    lesson = batching.build(lengths, settings)
    files = {LENGTHS_FILE: lengths_file(lengths)} if lesson.result.needs_file else {}
    return lesson, [msg("Sequences in your data: {n:,}.", n=len(lengths)), legend], files
